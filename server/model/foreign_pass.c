#include "model/foreign_pass.h"

#include "model/header.h"
#include "model/webgl_tokens.h"

fault *foreign_pass_header(model *m, const char *description, json_t *images) {
    json_object_set_new(images, FOREIGN_PICTURE, json_pack("{ss}", "precision", "byte"));
    m->foreign = true;
    m->header = json_pack("{sss[ii]sfsOs{ss}}", "description", description, "size", 800, 450, "dt", 1.0 / 60, "images",
                          images, "view", "image", FOREIGN_PICTURE);
    json_auto_t *f = header_read(m);
    return f ? model_diagnostic(NULL, 1, fault_message(f)) : NULL;
}

int foreign_pass_image(const model *m, const char *name) {
    const model_item *image = model_find(&m->images, name);
    return image ? (int)(image - m->images.at) : -1;
}

model_pass *foreign_pass_add(model *m, const char *name, pass_time when, const char *code) {
    model_pass *pass = &m->passes[m->pass_count++];
    *pass = (model_pass){.kind = PASS_PIXELS,
                         .when = when,
                         .name = name,
                         .targets = {foreign_pass_image(m, name)},
                         .target_count = 1,
                         .scatter = -1,
                         .code = memory_format("%s", code)};
    return pass;
}

fault *foreign_pass_place(fault *f, const char *title) {
    json_t *diagnostic;
    size_t index;
    json_array_foreach(json_object_get(f, "diagnostics"), index, diagnostic) {
        int line = (int)json_whole_at(diagnostic, "line");
        const char *place = title && line > WEBGL_COMMON_LINE && line < WEBGL_SITE_LINE ? "Common" : title;
        line = line < WEBGL_SITE_LINE ? line % WEBGL_COMMON_LINE : 1;
        AUTO_FREE char *message = webgl_restore_names(json_string_at(diagnostic, "message"));
        json_object_update_new(diagnostic, json_pack("{sissss*}", "line", line, "message", message, "pass", place));
        if (index) continue;
        json_object_update_new(
            f, fault_new(FAULT_bad_model, "%s%sline %d: %s", place ? place : "", place ? ", " : "", line, message));
    }
    return f;
}
