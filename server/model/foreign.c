#include "model/foreign.h"

#include "model/foreign_pass.h"
#include "model/passes.h"
#include "model/sandbox.h"
#include "model/shadertoy.h"
#include "model/shadertoy_json.h"
#include "model/source.h"
#include "model/webgl_tokens.h"

#include <ctype.h>
#include <string.h>

static bool is_json(const char *file) {
    char first = *source_skip_blanks(source_skip_mark(file));
    return first == '{' || first == '[';
}

/* Whether a comment starts like a header, be it with a typo, and not like a block of code that was commented out. */
static bool has_header(const char *file) {
    AUTO_FREE char *code = NULL;
    source_header header;
    json_decref(source_split(file, &code, &header));
    if (!header.text) return false;
    const char *key = source_skip_blanks(source_skip_blanks(header.text) + 1);
    if (*key == '"' || *key == '\'') return islower((unsigned char)key[1]);
    return source_word_length(key) && strchr(":\"", *source_skip_blanks(key + source_word_length(key)));
}

static bool writes_colour(const json_t *names) {
    return json_object_get(names, "gl_FragColor") || json_object_get(names, "gl_FragData");
}

/* Whether a comment or a directive may have swallowed the entry point. */
static bool lost_lines(const char *file) {
    return !strpbrk(file, "\r\n") && (strstr(file, "//") || strchr(file, '#')) &&
           (strstr(file, "mainImage") || strstr(file, "gl_FragColor"));
}

bool foreign_recognise(const char *file) {
    if (is_json(file)) return true;
    if (has_header(file)) return false;
    json_auto_t *names = webgl_count_names(file);
    return shadertoy_has_entry(names) || writes_colour(names) || lost_lines(file);
}

/* Code that was carried from one site to the other often speaks of both. What it defines decides. */
static fault *read_code(model *m) {
    json_auto_t *names = webgl_count_names(m->file);
    if (!writes_colour(names)) return shadertoy_read_bare(m, names);
    fault *f = sandbox_read(m, names);
    if (!f || !json_object_get(names, "mainImage")) return f;
    json_decref(f);
    return shadertoy_read_bare(m, names);
}

fault *foreign_parse(model *m) {
    fault *f = is_json(m->file) ? shadertoy_json_read(m) : read_code(m);
    if (!f) passes_finish(m);
    if (!f || is_json(m->file) || !lost_lines(m->file)) return f;
    json_decref(f);
    return source_lost_lines();
}

fault *foreign_place(const model *m, const model_pass *pass, fault *f) {
    const char *title = NULL;
    for (size_t slot = 0; slot < COUNT_OF(shadertoy_slots) && is_json(m->file); slot++)
        if (strcmp(pass->name, shadertoy_slots[slot].name) == 0) title = shadertoy_slots[slot].title;
    return foreign_pass_place(f, title);
}
