/* Creating an engine, and changing what it runs. */
#include "engine/state.h"
#include "model/params.h"

fault *engine_check_model(model *m, const device_limits *limits) {
    return kernel_set_create(&(kernel_set){0}, m, limits);
}

fault *engine_create(const engine_desc *desc, engine **out) {
    engine *e = *out = memory_new(sizeof *e);
    e->model = model_retain(desc->model);
    e->run = (run_block){.seed = desc->seed, .two = 2};
    e->measure_every = desc->measure_every;
    e->history = memory_new(STATE_HISTORY * sizeof *e->history);
    TRY(kernel_set_create(&e->kernels, e->model, &desc->limits));
    TRY(storage_create(e, desc->count));
    for (int i = 0; i < STATE_PIECES; i++) glCreateQueries(GL_TIMESTAMP, STATE_MARKS, e->pieces[i].marks);
    piece_clear_control(e);
    return device_check();
}

static void upload_run(engine *e) {
    glNamedBufferSubData(e->run_buffer, 0, sizeof e->run, &e->run);
    /* What a step costs is no longer known. */
    e->piece_steps = 1;
    e->max_steps = e->kernels.max_steps;
}

void engine_configure(engine *e, json_t *settings) {
    const model *m = e->model;
    json_t *params = json_object_get(settings, "params");
    AUTO_FREE void *block = memory_new((size_t)m->params_bytes);
    params_pack(m, params, block);
    glNamedBufferSubData(e->params_buffer, 0, m->params_bytes, block);
    if (m->neighbours) grid_set_radius(e, params_radius(m, params));
    float max_pairs = (float)json_number_at(settings, "max_pairs");
    if (max_pairs != e->max_pairs) e->sorted = false; /* Sorting is what checks the budget. */
    e->max_pairs = max_pairs;

    double dt = json_number_at(settings, "dt");
    if (dt != e->run.exact_dt) {
        e->run.origin_time = engine_time(e);
        e->run.origin_step = (double)e->step;
        e->run.exact_dt = dt;
        e->run.dt = (float)dt;
    }
    upload_run(e);
}

/* Runs one pass over the state, in place, and waits for it. */
static fault *run_alone(engine *e, kernel_id kernel) {
    piece *p;
    TRY(piece_begin(e, 0, &p));
    storage_bind(e, e->side, e->side);
    TRY(piece_pass(e, kernel, e->run.count, 0, (kernel_args){0}));
    return piece_finish(e, p, NULL);
}

fault *engine_reset(engine *e) {
    e->step = e->samples = 0;
    e->run.origin_step = e->run.origin_time = 0;
    e->binned = e->sorted = false;
    upload_run(e);
    return run_alone(e, KERNEL_INIT);
}

fault *engine_verify(engine *e) { return run_alone(e, KERNEL_CHECK); }

uint64_t engine_step(const engine *e) { return e->step; }

double engine_time(const engine *e) {
    return e->run.origin_time + ((double)e->step - e->run.origin_step) * e->run.exact_dt;
}

size_t engine_bytes(const engine *e) { return e->bytes; }
