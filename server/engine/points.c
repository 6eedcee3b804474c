/* Lets programs outside the engine read its state. */
#include "engine/assemble.h"
#include "engine/state.h"

_Static_assert((int)SHOAL_BINDINGS <= ENGINE_FREE_BINDING, "other programs would replace the engine's buffers");

void engine_declare_points(const engine *e, FILE *out) { assemble_points(out, &e->kernels); }

fault *engine_bind_points(engine *e, bool by_row) {
    storage_enter(e);
    textures_bind(e, NULL);
    if (e->model->position->kind == ITEM_IMAGE) return NULL;
    storage_bind(e, e->now.particles, e->now.particles);
    if (!by_row || e->indexed || !e->model->neighbours) return NULL;
    e->indexed = true;
    return piece_aside(e, KERNEL_INDEX, (kernel_call){.threads = e->run.count});
}

unsigned engine_texture(engine *e, const model_item *image) {
    size_t index = (size_t)(image - e->model->images.at);
    input_present(e, e->step);
    return e->textures[index].copies[e->now.images[index]];
}
