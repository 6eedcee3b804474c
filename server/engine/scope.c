#include "engine/scope.h"

#include "model/foreign.h"
#include "model/functions.h"
#include "model/items.h"

#include <string.h>
#include <sys/param.h>

/* The uses that this kernel can't compile, each with the reason. */
static json_t *banned_in(const model *m, const kernel *k) {
    const model_pass *pass = k->pass;
    bool preparing = !pass && !(k->parts & (PART_BIRTH | PART_REDUCE)), any = m->listed;
    bool pixels = pass && pass->kind == PASS_PIXELS, compute = pass && pass->kind == PASS_COMPUTE;
    const struct {
        bool banned;
        const char *uses, *reason;
    } rules[] = {
        {m->hooks, "Vertex Surface", "is only for the draw hooks"},
        {m->images.count && !pixels, "gl_FragCoord", "is only for pixels passes"},
        {m->images.count && !k->fragment, "discard", "is only for 2D pixels passes, in the fragment stage"},
        {m->images.count && !k->fragment && !k->derivatives, "dFdx( dFdy( fwidth( dFdxFine( dFdyFine( fwidthFine(",
         "is only for 2D pixels passes, and on this device for the fragment stage"},
        {any && !compute,
         "shared barrier( gl_LocalInvocationID gl_LocalInvocationIndex gl_WorkGroupSize "
         "gl_WorkGroupID gl_GlobalInvocationID memoryBarrierShared( groupMemoryBarrier(",
         "is only for compute passes"},
        {any && !(k->parts & PART_LOOKUP), "load_particle(",
         "is only for passes, in a model with fields: not for init, prepare, births or measures"},
        {any && !(pass && pass->scatter >= 0), "scatter(", "needs a pass with \"scatter\""},
        {any && !(compute && pass->writes_particles), "store_particle(",
         "needs a compute pass with \"particles\" in its \"into\""},
        {any && !(compute && pass->target_count), "store_pixel(", "needs a compute pass with an image in its \"into\""},
        {m->arrays.count && !(pass && pass->writes_arrays), "new_arrays",
         "needs a compute pass with \"arrays\" in its \"into\""},
        {!(m->population && pass && pass->kind == PASS_PARTICLES), "die(",
         "is only for the particles passes of a model with \"population\""},
        {preparing, "images arrays living(", "can't be read in prepare, which runs ahead of the steps"},
    };
    json_t *banned = json_object();
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        for (const char *use = rules[i].uses; rules[i].banned && *use; use += strspn(use, " ")) {
            size_t length = strcspn(use, " ");
            json_object_setn_new(banned, use, length, json_string(rules[i].reason));
            use += length;
        }
    }
    return banned;
}

/* GLSL that calls what the kernel calls. */
static char *roots_of(const model *m, const kernel *k) {
    if (k->pass) return functions_of_pass(k->pass);
    if (k->parts & PART_BIRTH) return memory_format("init() %s()", m->births ? m->births : "");
    if (!(k->parts & PART_REDUCE)) return memory_format("prepare()");
    char *roots;
    size_t size;
    FILE *out = memory_stream(&roots, &size);
    fprintf(out, "%s()", k->parts & PART_SUMS ? m->interact : "");
    ITEMS_EACH(measure, m->measures) fprintf(out, " %s", measure->expression);
    fclose(out);
    return roots;
}

json_t *scope_reach(const model *m, const kernel *k) {
    AUTO_FREE char *roots = roots_of(m, k);
    return outline_reach(m->outline, roots);
}

char *scope_code(const model *m, const kernel *k, json_t *reached) {
    json_auto_t *banned = banned_in(m, k);
    return outline_drop(m->outline, reached, banned);
}

/* A linker gives no line, but quotes a function's name. */
static int line_of_quoted(const model *m, const char *message) {
    const char *quote = strpbrk(message, "`\"");
    const char *end = quote ? quote + 1 + strcspn(quote + 1, "('\"") : NULL;
    const char *start = end;
    while (start && start > quote + 1 && start[-1] != ' ') start--;
    AUTO_FREE char *name = start ? memory_format("%.*s", (int)(end - start), start) : NULL;
    return name ? MAX(outline_line_of(m->outline, name), 1) : 1;
}

static const char *start_of_line(const char *code, int line) {
    for (const char *end; line > 1 && (end = strchr(code, '\n')); line--) code = end + 1;
    return code;
}

fault *scope_explain(const model *m, const kernel *k, fault *f) {
    if (m->foreign) return foreign_place(m, k->pass, f);
    json_auto_t *original = f, *banned = banned_in(m, k);
    json_t *diagnostic;
    size_t i;
    f = NULL;
    json_array_foreach(json_object_get(original, "diagnostics"), i, diagnostic) {
        int line = (int)json_number_at(diagnostic, "line");
        const char *start = start_of_line(m->code, line), *said = json_string_at(diagnostic, "message");
        const char *use = outline_find_use(start, strchrnul(start, '\n'), banned);
        AUTO_FREE char *word = use ? memory_format("%.*s", (int)strcspn(use, "("), use) : NULL;
        AUTO_FREE char *reason =
            word && strstr(said, word) ? memory_format("%s %s", word, json_string_at(banned, use)) : NULL;
        f = model_diagnostic(f, line > 1 ? line : line_of_quoted(m, said), reason ? reason : said);
    }
    return f;
}

fault *scope_explain_hooks(fault *f) {
    json_auto_t *original = f;
    json_t *diagnostic;
    size_t i;
    f = NULL;
    json_array_foreach(json_object_get(original, "diagnostics"), i, diagnostic) {
        AUTO_FREE char *message =
            memory_format("%s (the draw hooks use this, so it must be GLSL ES 3.00, and read only what hooks can)",
                          json_string_at(diagnostic, "message"));
        f = model_diagnostic(f, (int)json_number_at(diagnostic, "line"), message);
    }
    return f;
}
