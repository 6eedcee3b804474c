/* Steps many small runs as one engine. Their states lie one behind the other in its buffers, and each dispatch covers
 * them all with the program that each has alone. */
#include "engine/state.h"
#include "model/params.h"

#include <string.h>
#include <sys/param.h>

size_t engine_most_members(const engine *e) { return e->kernels.members; }

static bool has_same_shape(const engine *a, const engine *b) {
    const model *m = a->model, *other = b->model;
    return a->run.count == b->run.count && m->file_size == other->file_size &&
           memcmp(m->file, other->file, m->file_size) == 0;
}

bool engine_keeps_step(const engine *a, const engine *b) {
    const model *m = a->model;
    if (a->step != b->step || a->measure_every != b->measure_every || a->max_pairs != b->max_pairs) return false;
    if (!has_same_shape(a, b)) return false;
    for (const model_pass *pass = m->passes; pass < m->passes + m->pass_count; pass++)
        if (params_resolve(pass->repeat, a->params) != params_resolve(pass->repeat, b->params)) return false;
    return true;
}

static void copy_particles(const engine *from, size_t from_slot, const engine *to, size_t to_slot) {
    size_t left = (size_t)from->model->words, before = 0;
    while (left) {
        size_t words = left >= 4 ? 4 : MIN(left, 2);
        glCopyNamedBufferSubData(from->states[from->now.particles], to->states[to->now.particles],
                                 (GLintptr)(4 * (before * from->run.capacity + words * from_slot)),
                                 (GLintptr)(4 * (before * to->run.capacity + words * to_slot)),
                                 (GLsizeiptr)(4 * words * from->run.count));
        before += words;
        left -= words;
    }
}

static void upload_settings(engine *troupe) {
    size_t count = troupe->member_count, params_bytes = (size_t)troupe->model->params_bytes;
    member_block blocks[MODEL_MAX_MEMBERS];
    AUTO_FREE char *params = memory_new(count * params_bytes + 1);
    for (uint32_t i = 0; i < count; i++) {
        blocks[i] = troupe->members[i]->run.own;
        params_pack(troupe->model, troupe->members[i]->params, params + i * params_bytes);
    }
    troupe->run.records_each = piece_most_steps(troupe);
    glNamedBufferSubData(troupe->uniforms[SHOAL_RUN], 0, offsetof(run_block, own), &troupe->run);
    glNamedBufferSubData(troupe->uniforms[SHOAL_RUN], offsetof(run_block, own), (GLsizeiptr)(count * sizeof *blocks),
                         blocks);
    glNamedBufferSubData(troupe->uniforms[SHOAL_PARAMS], 0, (GLsizeiptr)(count * params_bytes), params);
}

static fault *make_room(engine **troupe, const engine *first, size_t count) {
    if (*troupe && (*troupe)->room >= count && has_same_shape(*troupe, first)) return NULL;
    engine_destroy(troupe);
    engine_desc desc = {first->model, first->kernels.limits, first->run.count, .members = (uint32_t)count};
    fault *f = engine_create(&desc, troupe);
    if (f) engine_destroy(troupe);
    return f;
}

fault *engine_join(engine **troupe, engine *const *members, size_t count) {
    const engine *first = members[0];
    TRY(make_room(troupe, first, count));
    engine *e = *troupe;
    e->member_count = (uint32_t)count;
    e->step = first->step;
    e->measure_every = first->measure_every;
    /* The scan adds up the pairs of all. The margin covers the rounding of that sum. */
    e->max_pairs = 0.99F * first->max_pairs;
    e->max_steps = piece_most_steps(e);
    e->piece_steps = MAX(e->piece_steps, 1);
    json_decref(e->params);
    e->params = json_incref(first->params);
    storage_set_population(e, first->population);
    grid_forget(e);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    for (size_t i = 0; i < count; i++) {
        e->members[i] = members[i];
        copy_particles(members[i], 0, e, i * e->run.count);
    }
    upload_settings(e);
    gl_wait();
    return device_check();
}

void engine_part(engine *troupe) {
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    for (size_t i = 0; i < troupe->member_count; i++) {
        engine *member = troupe->members[i];
        copy_particles(troupe, i * troupe->run.count, member, 0);
        grid_forget(member);
        member->step = troupe->step;
        member->step_seconds = troupe->step_seconds / troupe->member_count;
    }
    gl_wait();
}
