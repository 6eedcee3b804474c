#include "engine/generate.h"

#include "engine/rewrite.h"
#include "model/params.h"
#include "model/source.h"

#include <ctype.h>

#define EACH(item, items) for (const model_item *(item) = (items).at; (item) < (items).at + (items).count; (item)++)

static const char *const from_word[] = {[SCALAR_FLOAT] = "uintBitsToFloat", [SCALAR_INT] = "int", [SCALAR_UINT] = ""};
static const char *const to_word[] = {[SCALAR_FLOAT] = "floatBitsToUint", [SCALAR_INT] = "uint", [SCALAR_UINT] = ""};

/* The swizzle for one component; none for a scalar. */
static const char *component(const model_item *item, int index) {
    static const char swizzles[4][3] = {".x", ".y", ".z", ".w"};
    return item->type.components > 1 ? swizzles[index] : "";
}

static void put_member(FILE *out, const model_item *item) {
    fprintf(out, "%s %s", item->type.glsl, item->name);
    if (item->type.length) fprintf(out, "[%d]", item->type.length);
    fputs(";\n", out);
}

/* GLSL has no empty structs, so `first` is there to be the only member if need be. */
static void put_struct(FILE *out, const char *name, const char *first, const model_items *items) {
    fprintf(out, "struct %s {\n%s\n", name, first ? first : items->count ? "" : "uint shoal_nothing;");
    EACH(item, *items) put_member(out, item);
    fputs("};\n", out);
}

void generate_particle(FILE *out, const model *m) {
    put_struct(out, "Particle", "uint id;", &m->fields);
    fputs("Particle shoal_new_particle(uint id) { return Particle(id", out);
    EACH(field, m->fields) fprintf(out, ", %s(0)", field->type.glsl);
    fputs("); }\nParticle shoal_unpack(uint slot, ShoalWords w) {\nParticle p;\np.id = shoal_id(slot, w);\n", out);
    EACH(field, m->fields) {
        for (int c = 0; c < field->type.components; c++)
            fprintf(out, "p.%s%s = %s(w.at[%d]);\n", field->name, component(field, c), from_word[field->type.scalar],
                    field->offset + c);
    }
    fprintf(out, "return p;\n}\nShoalWords shoal_pack(Particle p) {\nShoalWords w;\n%s",
            m->neighbours ? "w.at[SHOAL_WORDS - 1] = p.id;\n" : "");
    EACH(field, m->fields) {
        for (int c = 0; c < field->type.components; c++)
            fprintf(out, "w.at[%d] = %s(p.%s%s);\n", field->offset + c, to_word[field->type.scalar], field->name,
                    component(field, c));
    }
    fputs("return w;\n}\n", out);
}

void generate_finite_checks(FILE *out, const model *m) {
    static const char *const to_vec4[] = {"", ", 0, 0, 0", ", 0, 0", ", 0", ""};
    const char *before = "float shoal_add_floats(Particle p) { return";
    EACH(field, m->fields) {
        for (int c = 0; field->type.scalar == SCALAR_FLOAT && c < field->type.components; c++, before = " +")
            fprintf(out, "%s p.%s%s", before, field->name, component(field, c));
    }
    fputs("; }\nvoid shoal_check_fields(Particle p) {\n", out);
    EACH(field, m->fields) {
        if (field->type.scalar == SCALAR_FLOAT)
            fprintf(out, "shoal_check_field(%du, p.id, vec4(p.%s%s));\n", (int)(field - m->fields.at), field->name,
                    to_vec4[field->type.components]);
    }
    fputs("}\n", out);
}

static void put_params(FILE *out, const model *m) {
    if (!m->params.count) return;
    fputs("layout(std140, binding = SHOAL_PARAMS) uniform ShoalParams {\n", out);
    EACH(param, m->params) {
        fprintf(out, "layout(offset = %d) ", param->offset);
        put_member(out, param);
        if (param->type.length)
            fprintf(out, "layout(offset = %d) int %s_count;\n", param->offset + PARAMS_SLOT * param->type.length,
                    param->name);
    }
    fputs("} params;\n", out);
}

static void put_sums(FILE *out, const model *m) {
    static const char *const identities[][3] = {
        [REDUCE_SUM] = {"0", "0", "0"},
        [REDUCE_MIN] = {"3.402823466e38", "0x7fffffff", "0xffffffffu"},
        [REDUCE_MAX] = {"-3.402823466e38", "0x80000000u", "0"},
    };
    put_struct(out, "Sums", NULL, &m->sums);
    fprintf(out, "Sums shoal_no_sums() {\nSums s;\n%s", m->sums.count ? "" : "s.shoal_nothing = 0u;\n");
    EACH(sum, m->sums)
        fprintf(out, "s.%s = %s(%s);\n", sum->name, sum->type.glsl, identities[sum->reduce][sum->type.scalar]);
    fputs("return s;\n}\nvoid shoal_combine(inout Sums a, Sums b) {\n", out);
    EACH(sum, m->sums) {
        const char *name = sum->name;
        if (sum->reduce == REDUCE_SUM) fprintf(out, "a.%s += b.%s;\n", name, name);
        else fprintf(out, "a.%s = %s(a.%s, b.%s);\n", name, sum->reduce == REDUCE_MIN ? "min" : "max", name, name);
    }
    fputs("}\n", out);
}

void generate_declarations(FILE *out, const model *m) {
    put_params(out, m);
    put_struct(out, "PerStep", NULL, &m->per_step);
    put_sums(out, m);
}

/* The loop's bound is hidden from the compiler: llvmpipe takes minutes over a large array's stores, once unrolled. */
static const char *put_each_element(FILE *out, const model_item *value) {
    if (!value->type.length) return "";
    fprintf(out, "for (uint i = shoal_run.two - 2u; i < %du; i++) ", value->type.length);
    return "[i]";
}

void generate_per_step(FILE *out, const model *m) {
    fputs("void shoal_clear_values() {\n", out);
    EACH(value, m->per_step) {
        const char *index = put_each_element(out, value);
        fprintf(out, "shoal_values.%s%s = %s(0);\n", value->name, index, value->type.glsl);
    }
    fputs("}\nvoid shoal_store_values(uint record) {\n", out);
    EACH(value, m->per_step) {
        const char *index = put_each_element(out, value);
        fprintf(out, "shoal_new_records[record].values.%s%s = shoal_values.%s%s;\n", value->name, index, value->name,
                index);
    }
    fputs("}\n", out);
}

void generate_code(FILE *out, const model *m, bool preparing, bool software) {
    const struct {
        const char *signature, *call;
    } hooks[HOOK_COUNT] = {
        [HOOK_INIT] = {"init(inout Particle shoal_p)", "init(shoal_p);"},
        [HOOK_PREPARE] = {"prepare()", preparing ? "prepare();" : ""},
        [HOOK_INTERACT] = {"interact(Particle shoal_p, Particle shoal_q, inout Sums shoal_s)",
                           "interact(shoal_p, shoal_q, shoal_s);"},
        [HOOK_UPDATE] = {"update(inout Particle shoal_p, Sums shoal_s)",
                         m->neighbours ? "update(shoal_p, shoal_s);" : "update(shoal_p);"},
    };
    /* In prepare, the records still hold an earlier piece's values, which must not leak into the result. */
    if (m->per_step.count)
        fprintf(out, "#define per_step %s\n", preparing ? "shoal_values" : "shoal_records[shoal_record].values");
    fputs("#line 1\n", out);
    AUTO_FREE char *bound =
        preparing && m->hooks[HOOK_PREPARE] ? rewrite_prepare(m->code, m->hooks[HOOK_PREPARE]) : NULL;
    if (software) rewrite_loops(out, bound ? bound : m->code);
    else fputs(bound ? bound : m->code, out);
    /* If a brace is still open, this is where the compiler notices. */
    fprintf(out, "#line %d\nvoid shoal_end_of_model() {}\n", source_last_line(m->code));
    /* A call that doesn't fit the user's function is reported on that function's line. */
    for (int i = 0; i < HOOK_COUNT; i++) {
        if (m->hooks[i]) fprintf(out, "#line %d\n", source_line_of(m->code, m->hooks[i]));
        fprintf(out, "void shoal_%s { %s }\n", hooks[i].signature, m->hooks[i] ? hooks[i].call : "");
    }
}

void generate_measures(FILE *out, const model *m) {
    fputs("#undef p\n#undef s\nvoid shoal_measure(Particle p, Sums s, out vec4 shoal_results[SHOAL_MEASURES]) {\n",
          out);
    EACH(measure, m->measures) {
        fprintf(out, "#line %d\nshoal_results[%d] = shoal_measure_%s_length(", measure->line,
                (int)(measure - m->measures.at), measure->length ? "with" : "without");
        for (const char *c = measure->expression; *c; c++) fputc(isprint((unsigned char)*c) ? *c : ' ', out);
        fputs(");\n", out);
    }
    fputs("}\n", out);
}
