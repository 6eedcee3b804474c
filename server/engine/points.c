/* Lets programs outside the engine read its state, and use its scan. */
#include "base/assets.h"
#include "engine/assemble.h"
#include "engine/state.h"

#include <math.h>
#include <string.h>

_Static_assert((int)SHOAL_BINDINGS <= ENGINE_FREE_BINDING, "other programs would replace the engine's buffers");
_Static_assert((int)SHOAL_TILE == ENGINE_SCAN_TILE, "other programs would scan too little or too much");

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

void engine_declare_scan(FILE *out, int starts_binding, int tiles_binding) {
    fprintf(out,
            "#undef SHOAL_STARTS\n#undef SHOAL_TILES\n#define SHOAL_STARTS %d\n#define SHOAL_TILES %d\n"
            "#define SHOAL_TILE %d\n%s",
            starts_binding, tiles_binding, SHOAL_TILE, assets_find("kernels/engine/", "starts.glsl")->data);
}

fault *engine_scan(engine *e, engine_scan_buffers buffers, uint32_t tiles) {
    _Static_assert(SHOAL_STARTS == SHOAL_COUNTS + 1 && SHOAL_TILES == SHOAL_COUNTS + 2, "they are bound together");
    kernel_call call = {.threads = tiles * e->kernels.at[KERNEL_SCAN].group};
    /* Without a budget of pairs, the scan never halts. */
    memcpy(&call.args.x, &(float){INFINITY}, sizeof call.args.x);
    storage_enter(e);
    glBindBuffersBase(GL_SHADER_STORAGE_BUFFER, SHOAL_COUNTS, 3,
                      (const GLuint[]){buffers.counts, buffers.starts, buffers.tiles});
    fault *f = piece_aside(e, KERNEL_SCAN, call);
    glBindBuffersBase(GL_SHADER_STORAGE_BUFFER, SHOAL_COUNTS, 3, e->bound + SHOAL_COUNTS);
    return f;
}
