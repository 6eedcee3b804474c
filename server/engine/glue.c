#include "engine/glue.h"

#include "model/items.h"

#include <ctype.h>
#include <sys/param.h>

/* A call that doesn't fit the model's function is reported on that function's line. */
static void put_call(FILE *out, const model *m, const char *head, const char *lead, const char *function,
                     const char *arguments) {
    fprintf(out, "#line %d\n%s { %s%s(%s); }\n", MAX(outline_line_of(m->outline, function), 1), head, lead, function,
            arguments);
}

static void put_interact(FILE *out, const model *m, const char *function) {
    put_call(out, m, "void shoal_interact(Particle shoal_p, Particle shoal_q, inout Sums shoal_s)", "", function,
             "shoal_p, shoal_q, shoal_s");
}

static void put_pixels(FILE *out, const model *m, const model_pass *pass) {
    static const char *const arguments[MODEL_MAX_TARGETS] = {
        "shoal_at",
        "shoal_at, shoal_out[0], shoal_out[1]",
        "shoal_at, shoal_out[0], shoal_out[1], shoal_out[2]",
        "shoal_at, shoal_out[0], shoal_out[1], shoal_out[2], shoal_out[3]",
    };
    put_call(out, m, "void shoal_pixels(SHOAL_POINT shoal_at, out vec4 shoal_out[SHOAL_TARGETS])",
             pass->target_count == 1 ? "shoal_out[0] = " : "", pass->name, arguments[pass->target_count - 1]);
}

static void put_pass(FILE *out, const model *m, const model_pass *pass) {
    if (pass->interact) put_interact(out, m, pass->interact);
    switch (pass->kind) {
    case PASS_PARTICLES:
        put_call(out, m, "void shoal_update(inout Particle shoal_p, Sums shoal_s)", "", pass->name,
                 pass->interact ? "shoal_p, shoal_s" : "shoal_p");
        break;
    case PASS_STRANDS:
        put_call(out, m, "void shoal_follow(inout Particle shoal_p, inout Particle shoal_q)", "", pass->name,
                 "shoal_p, shoal_q");
        break;
    case PASS_COMPUTE: put_call(out, m, "void shoal_compute(uint shoal_at)", "", pass->name, "shoal_at"); break;
    case PASS_PIXELS: put_pixels(out, m, pass); break;
    }
}

static void put_measures(FILE *out, const model *m, const kernel *k) {
    if (k->parts & PART_SUMS) put_interact(out, m, m->interact);
    if (m->macros) fputs(m->macros, out);
    fputs("#undef p\n#undef s\nvoid shoal_measure(Particle p, Sums s, out vec4 shoal_results[SHOAL_MEASURES]) {\n",
          out);
    ITEMS_EACH(measure, m->measures) {
        fprintf(out, "#line %d\nshoal_results[%d] = shoal_measure_%s_length(", measure->line,
                (int)(measure - m->measures.at), measure->length ? "with" : "without");
        for (const char *c = measure->expression; *c; c++) fputc(isprint((unsigned char)*c) ? *c : ' ', out);
        fputs(");\n", out);
    }
    fputs("}\n", out);
}

void glue_write(FILE *out, const model *m, kernel_id id, const kernel *k) {
    if (k->pass) put_pass(out, m, k->pass);
    if (k->parts & PART_BIRTH) put_call(out, m, "void shoal_init(inout Particle shoal_p)", "", "init", "shoal_p");
    if (id == KERNEL_PREPARE) put_call(out, m, "void shoal_prepare()", "", "prepare", "");
    if (id == KERNEL_RENEW && m->births) put_call(out, m, "uint shoal_births()", "return ", m->births, "");
    else if (id == KERNEL_RENEW) fputs("uint shoal_births() { return 0u; }\n", out);
    if (id == KERNEL_MEASURE) put_measures(out, m, k);
}
