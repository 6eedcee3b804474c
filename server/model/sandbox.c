#include "model/sandbox.h"

#include "model/foreign_pass.h"

fault *sandbox_read(model *m, const json_t *names) {
    AUTO_FREE char *code = NULL;
    webgl_desc desc = {.version = 100, .site = "sandbox.glsl", .code = m->file, .entry = "main"};
    TRY(foreign_pass_place(webgl_translate(&desc, &code), NULL));
    json_auto_t *images = json_object();
    TRY(foreign_pass_header(m, "A GLSL Sandbox shader", images));
    /* Every sampler, by whatever name, is the frame before. */
    bool feeds_back = json_object_get(names, "sampler2D");
    model_pass *pass = foreign_pass_add(m, FOREIGN_PICTURE, feeds_back ? WHEN_STEP : WHEN_RENDER, code);
    if (feeds_back) pass->samplers[pass->sampler_count++] = (model_sampler){pass->targets[0], FILTER_NEAREST, false};
    /* The site's template declares the mouse, whether or not it is used. */
    if (json_whole_at(names, "mouse") > 1) m->inputs |= INPUT_POINTER;
    return NULL;
}
