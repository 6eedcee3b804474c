/* Turns a step into runs of kernels, and gives each the copies that it reads and writes. */
#include "engine/state.h"
#include "model/params.h"

#include <sys/param.h>

bool step_fuses(const model *m) {
    int others = 0;
    for (int i = 0; i < m->pass_count; i++) others += m->passes[i].when != WHEN_START;
    const model_pass *pass = &m->passes[MAX(m->pass_count - 1, 0)];
    return others == 1 && pass->kind == PASS_PARTICLES && !pass->interact && !pass->repeat && pass->scatter < 0 &&
           !pass->loads_particles && !m->population;
}

static uint8_t spare_image(const engine *e, int image) {
    return storage_spare(e->now.images[image], e->before_step.images[image]);
}

static copies targets_of(const engine *e, const model_pass *pass) {
    copies next = e->now;
    if (pass->writes_particles) next.particles = storage_spare(e->now.particles, e->before_step.particles);
    if (pass->writes_arrays) next.arrays = storage_spare(e->now.arrays, e->before_step.arrays);
    for (int i = 0; i < pass->target_count; i++) next.images[pass->targets[i]] = spare_image(e, pass->targets[i]);
    return next;
}

/* Fills the targets with the current values, where the pass may leave some unwritten. */
static fault *fill_targets(engine *e, const model_pass *pass, const copies *next) {
    if (pass->kind != PASS_COMPUTE && !pass->discards) return NULL;
    if (pass->writes_particles) TRY(piece_pass(e, KERNEL_KEEP, e->run.count, (kernel_args){0}));
    if (pass->writes_arrays) TRY(piece_pass(e, KERNEL_COPY, (uint32_t)(e->model->arrays_bytes / 16), (kernel_args){0}));
    for (const int *image = pass->targets; image < pass->targets + pass->target_count; image++) {
        kernel_call call =
            textures_bind_blit(e, *image, e->textures[*image].copies[next->images[*image]], SHOAL_BLIT_STORE);
        TRY(piece_pass(e, KERNEL_BLIT, call.threads, call.args));
    }
    return NULL;
}

static fault *take_splats(engine *e, const model_pass *pass) {
    int image = pass->scatter;
    uint8_t target = spare_image(e, image);
    uint32_t flags = SHOAL_BLIT_STORE | (pass->replaces ? SHOAL_BLIT_REPLACE : SHOAL_BLIT_ADD) |
                     (pass->when == WHEN_RENDER ? 0 : SHOAL_BLIT_CHECK);
    kernel_call call = textures_bind_blit(e, image, e->textures[image].copies[target], flags);
    e->now.images[image] = target;
    TRY(piece_pass(e, KERNEL_BLIT, call.threads, call.args));
    textures_written(e, image);
    return NULL;
}

static uint32_t count_threads(const engine *e, const model_pass *pass) {
    if (pass->kind == PASS_STRANDS) return e->run.strands;
    if (pass->kind == PASS_PIXELS) {
        const uint32_t *size = e->textures[pass->targets[0]].size;
        return roundup(size[0], 16U) * roundup(size[1], 8U) * size[2];
    }
    uint32_t threads = pass->threads ? (uint32_t)params_resolve(pass->threads, e->params) : e->run.count;
    return pass->group ? roundup(threads, pass->group) : threads;
}

/* An H100 streams half as fast again in place. On a GPU, all that can stop such a step is a bad value, which it keeps.
 */
static bool works_in_place(const engine *e, const model_pass *pass, kernel_args args) {
    return step_fuses(e->model) && pass->when == WHEN_STEP && args.y - args.x == 1 && !e->kernels.limits.software;
}

static fault *run_once(engine *e, const model_pass *pass, kernel_args args) {
    kernel_id id = KERNEL_PASSES + (int)(pass - e->model->passes);
    if (pass->interact) TRY(e->model->list_length ? lists_refresh(e) : grid_sort(e));
    bool stays = pass->may_stay && e->sorted && !e->moves[id];
    if (pass->kind == PASS_PARTICLES) args.w = stays ? 1 : e->lists.age;
    if (pass->loads_particles) TRY(grid_index(e));
    if (pass->precedes_sort && !stays) grid_start_counting(e);
    copies next = works_in_place(e, pass, args) ? e->now : targets_of(e, pass);
    if (pass->writes_particles || pass->loads_particles) storage_bind(e, e->now.particles, next.particles);
    if (pass->writes_arrays)
        glBindBuffersBase(GL_SHADER_STORAGE_BUFFER, SHOAL_ARRAYS, 2,
                          (const GLuint[]){e->arrays[e->now.arrays], e->arrays[next.arrays]});
    TRY(fill_targets(e, pass, &next));
    textures_bind(e, pass);
    textures_bind_targets(e, &e->kernels.at[id], &next);

    e->now = next;
    TRY(piece_pass(e, id, count_threads(e, pass), args));
    if (pass->interact && e->lists.crowded)
        TRY(piece_extend(e, id - KERNEL_PASSES + KERNEL_CROWDED, e->run.count, args));
    if (pass->writes_particles && !stays) {
        if (pass->kind != PASS_PARTICLES) e->lists.age = 0;
        e->binned = pass->precedes_sort;
        e->sorted = false;
    }
    for (int i = 0; i < pass->target_count; i++) textures_written(e, pass->targets[i]);
    return pass->scatter >= 0 ? take_splats(e, pass) : NULL;
}

fault *step_pass(engine *e, const model_pass *pass, uint32_t record, uint32_t end) {
    uint32_t repeats = pass->repeat ? (uint32_t)params_resolve(pass->repeat, e->params) : 1;
    kernel_args args = {.x = record, .y = end};
    if (pass->kind == PASS_PIXELS) {
        args.y = e->textures[pass->targets[0]].size[0];
        args.w = e->textures[pass->targets[0]].size[1];
    }
    for (; args.z < repeats; args.z++) TRY(run_once(e, pass, args));
    return NULL;
}

/* Removes the dead and adds the newborn. */
static fault *renew(engine *e) {
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, SHOAL_COUNTS, e->bound[SHOAL_DEATHS]);
    TRY(piece_pass(e, KERNEL_SCAN, (e->run.count / SHOAL_TILE + 1) * e->kernels.at[KERNEL_SCAN].group,
                   (kernel_args){0}));
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, SHOAL_COUNTS, e->bound[SHOAL_COUNTS]);

    uint8_t target = storage_spare(e->now.particles, e->before_step.particles);
    storage_bind(e, e->now.particles, target);
    textures_bind(e, NULL);
    e->now.particles = target;
    e->now.population ^= 1;
    grid_forget(e);
    return piece_pass(e, KERNEL_RENEW, e->run.count, (kernel_args){.x = e->offset});
}

fault *step_run(engine *e, uint32_t end) {
    const model *m = e->model;
    const model_pass *pass = m->passes, *last = m->passes + m->pass_count;
    e->before_step = e->now;
    for (; pass < last && pass->when != WHEN_RENDER; pass++)
        if (pass->when == WHEN_STEP) TRY(step_pass(e, pass, e->offset + m->foreign, end));
    if (m->population) TRY(renew(e));
    for (; pass < last; pass++) TRY(step_pass(e, pass, end, end + 1));
    return NULL;
}
