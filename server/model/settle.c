#include "model/settle.h"

#include "model/items.h"
#include "model/source.h"
#include "model/webgl.h"

#include <stdlib.h>
#include <string.h>

static void put_struct(FILE *out, const char *name, const char *first, const model_items *members) {
    fprintf(out, "struct %s { %s", name, first);
    ITEMS_EACH(member, *members) fprintf(out, "%s %s; ", member->type.glsl, member->name);
    fputs("};\n", out);
}

/* The engine's types, as far as a variable of one is to be zeroed. The caller frees the text. */
static char *engine_types(const model *m) {
    char *text;
    size_t size;
    FILE *out = memory_stream(&text, &size);
    put_struct(out, "Particle", "uint id; ", &m->fields);
    put_struct(out, "Sums", "", &m->sums);
    fputs("struct PerStep {}; struct Vertex {}; struct Surface {};\n", out);
    fclose(out);
    return text;
}

/* The preprocessor lines alone. The caller frees them. */
static char *directives_of(const char *code) {
    char *text;
    size_t size;
    FILE *out = memory_stream(&text, &size);
    for (const char *c = code; (c = strchr(c, '#')); c = source_directive_end(c))
        fprintf(out, "%.*s\n", (int)(source_directive_end(c) - c), c);
    fclose(out);
    return text;
}

fault *settle_code(model *m) {
    AUTO_FREE char *directives = directives_of(m->code);
    if (strstr(directives, "##") || strstr(directives, "GL_") || source_find_word(directives, "pragma") ||
        source_find_word(m->code, "__VERSION__"))
        return NULL;
    AUTO_FREE char *types = engine_types(m);
    AUTO_FREE char *original = m->code;
    m->code = NULL;
    m->macros = memory_format("%s", directives);
    return webgl_translate(&(webgl_desc){WEBGL_DESKTOP, .macros = types, .code = original}, &m->code);
}
