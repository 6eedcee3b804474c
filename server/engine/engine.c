/* Creating an engine, and changing what it runs. */
#include "engine/state.h"
#include "model/items.h"
#include "model/params.h"

#include <stdlib.h>
#include <sys/param.h>

fault *engine_check_model(model *m, const device_limits *limits) {
    AUTO_FREE kernel_set *set = memory_new(sizeof *set);
    return kernel_set_create(set, m, 1, limits);
}

fault *engine_create(const engine_desc *desc, engine **out) {
    engine *e = *out = memory_new(sizeof *e);
    e->model = model_retain(desc->model);
    e->run = (run_block){.own.seed = desc->seed, .two = 2, .size = {(float)desc->size[0], (float)desc->size[1]}};
    e->measure_every = desc->measure_every;
    e->members[0] = e;
    e->member_count = 1;
    e->room = MAX(desc->members, 1);
    e->history = memory_new(STATE_HISTORY * sizeof *e->history);
    TRY(kernel_set_create(&e->kernels, e->model, desc->count, &desc->limits));
    TRY(textures_create(e));
    TRY(storage_create(e, e->model->fields.count ? desc->count : 0, textures_bytes(e)));
    for (int i = 0; i < STATE_PIECES; i++) glCreateQueries(GL_TIMESTAMP, STATE_MARKS, e->pieces[i].marks);
    halt_clear(e);
    return device_check();
}

void engine_destroy(engine **destroyed) {
    engine *e = *destroyed;
    *destroyed = NULL;
    if (!e) return;
    for (piece *p = e->pieces; p < e->pieces + STATE_PIECES; p++) {
        glDeleteQueries(STATE_MARKS, p->marks);
        free(p->launches);
    }
    storage_destroy(e);
    textures_destroy(e);
    kernel_set_destroy(&e->kernels);
    model_release(&e->model);
    json_decref(e->params);
    free(e->history);
    free(e);
}

void engine_upload_run(engine *e) {
    glNamedBufferSubData(e->uniforms[SHOAL_RUN], 0, sizeof e->run, &e->run);
    /* What a step costs is no longer known. */
    e->piece_steps = 1;
    e->max_steps = piece_most_steps(e);
}

void engine_recycle(engine *e, uint32_t seed) {
    e->run.own.seed = seed;
    e->step = 0;
    e->input = (input){0};
}

fault *engine_configure(engine *e, json_t *settings) {
    const model *m = e->model;
    json_t *params = json_object_get(settings, "params");
    TRY(textures_configure(e, params));
    json_decref(e->params);
    e->params = json_copy(params);
    AUTO_FREE void *block = memory_new((size_t)m->params_bytes);
    params_pack(m, params, block);
    glNamedBufferSubData(e->uniforms[SHOAL_PARAMS], 0, m->params_bytes, block);
    if (m->neighbours) grid_set_radius(e, params_resolve(m->radius, params));
    float max_pairs = (float)json_number_at(settings, "max_pairs");
    if (max_pairs != e->max_pairs) grid_forget(e); /* Sorting is what checks the budget. */
    e->max_pairs = max_pairs;

    double dt = json_number_at(settings, "dt");
    if (dt != e->run.own.exact_dt) {
        e->run.own.origin_time = engine_time(e);
        e->run.own.origin_step = (double)e->step;
        e->run.own.exact_dt = dt;
        e->run.own.dt = (float)dt;
    }
    input_configure(e, settings);
    engine_upload_run(e);
    return NULL;
}

void engine_set_living(engine *e, size_t living) {
    storage_set_population(e, (population){(uint32_t)living, (uint32_t)living});
}

fault *engine_clear(engine *e) {
    e->step = e->samples = 0;
    e->run.own.origin_step = e->run.own.origin_time = 0;
    TRY(textures_clear(e));
    if (e->model->arrays.count) gl_clear(e->arrays[e->now.arrays]);
    engine_set_living(e, MIN(e->model->start, e->run.count));
    input_restart(e);
    engine_upload_run(e);
    return NULL;
}

/* Runs a kernel over the particles, in place. */
static fault *add_particle_pass(engine *e, kernel_id id, uint32_t argument) {
    if (!e->run.count) return NULL;
    storage_bind(e, e->now.particles, e->now.particles);
    textures_bind(e, NULL);
    return piece_pass(e, id, e->run.count, (kernel_args){.x = argument});
}

fault *engine_init_particles(engine *e, bool keep_ids) {
    grid_forget(e);
    TRY(piece_begin(e, 0));
    TRY(add_particle_pass(e, KERNEL_INIT, keep_ids));
    return piece_finish(e, NULL);
}

/* Runs the passes of one time outside a step. An image's init gives way to values from the host. */
static fault *run_passes(engine *e, pass_time when) {
    const model *m = e->model;
    bool begun = false;
    for (const model_pass *pass = m->passes; pass < m->passes + m->pass_count; pass++) {
        if (pass->when != when || (when == WHEN_START && e->textures[pass->targets[0]].given)) continue;
        if (!begun) TRY(piece_begin(e, 0));
        begun = true;
        TRY(step_pass(e, pass, 0, 1));
    }
    return begun ? piece_finish(e, NULL) : NULL;
}

fault *engine_reset(engine *e) {
    json_auto_t *images_fault = run_passes(e, e->model->foreign ? WHEN_STEP : WHEN_START);
    for (int i = 0; i < e->model->images.count; i++) e->textures[i].given = false;
    /* The particles start in any case, so that they can be downloaded. */
    json_auto_t *particles_fault = e->run.count ? engine_init_particles(e, false) : NULL;
    return json_incref(images_fault ? images_fault : particles_fault);
}

fault *engine_render(engine *e) { return run_passes(e, WHEN_RENDER); }

fault *engine_verify(engine *e) {
    const model *m = e->model;
    TRY(piece_begin(e, 0));
    TRY(add_particle_pass(e, KERNEL_CHECK, 0));
    ITEMS_EACH(image, m->images) {
        if (m->foreign || image->image.rendered) continue;
        kernel_call call = textures_bind_blit(e, (int)(image - m->images.at), 0, SHOAL_BLIT_CHECK);
        TRY(piece_pass(e, KERNEL_BLIT, call.threads, call.args));
    }
    return piece_finish(e, NULL);
}

bool engine_samples(const engine *e, const model_item *image) {
    const model *m = e->model;
    if (!m->foreign) return true;
    for (int i = 0; i < m->pass_count; i++) {
        uint32_t units = gl_sampled_units(e->kernels.at[KERNEL_PASSES + i].program);
        for (int unit = 0; unit < m->passes[i].sampler_count; unit++)
            if ((units >> unit & 1) && m->passes[i].samplers[unit].image == image - m->images.at) return true;
    }
    return false;
}

uint64_t engine_step(const engine *e) { return e->step; }

double engine_time_at(const engine *e, uint64_t step) {
    return e->run.own.origin_time + ((double)step - e->run.own.origin_step) * e->run.own.exact_dt;
}

double engine_time(const engine *e) { return engine_time_at(e, e->step); }

double engine_step_seconds(const engine *e) { return e->step_seconds; }

size_t engine_bytes(const engine *e) { return e->buffer_bytes + textures_bytes(e); }

size_t engine_alive(const engine *e) {
    const model *m = e->model;
    if (!m->position || m->position->kind == ITEM_FIELD) return e->population.living;
    return textures_pixels(&e->textures[m->position - m->images.at]);
}
