/* Samples the model's measures, and reports them with the timings. */
#include "engine/state.h"
#include "model/items.h"

#include <math.h>
#include <sys/param.h>

fault *measures_run(engine *e) {
    const model_items *measures = &e->model->measures;
    kernel_args args = {.y = howmany(e->run.count, e->kernels.at[KERNEL_MEASURE].group)};
    for (int i = 0; i < measures->count; i++) args.x |= (uint32_t)measures->at[i].reduce << 2 * i;
    /* The sorted order also makes the rounding of sums depend on the state alone. */
    if (e->model->neighbours) TRY(grid_sort(e));
    storage_bind(e, e->now.particles, e->now.particles);
    textures_bind(e, NULL);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, SHOAL_SCRATCH, e->partials);
    TRY(piece_pass(e, KERNEL_MEASURE, e->run.count, args));
    return piece_pass(e, KERNEL_FOLD, (uint32_t)measures->count * e->kernels.at[KERNEL_FOLD].group, args);
}

/* Without totals, every value is NaN. */
static sample sample_from(const engine *e, uint64_t step, const measure_totals totals) {
    sample s = {.step = step, .time = engine_time_at(e, step)};
    for (int i = 0; i < e->model->measures.count; i++) {
        const model_item *measure = &e->model->measures.at[i];
        const double *v = totals ? totals[i] : (const double[4]){NAN};
        s.values[i] = measure->length ? hypot(hypot(v[0], v[1]), hypot(v[2], v[3])) : v[0];
        if (measure->reduce == REDUCE_MEAN) s.values[i] /= e->population.living;
        if (measure->reduce != REDUCE_SUM && !e->population.living) s.values[i] = NAN;
    }
    return s;
}

static void keep(engine *e, const sample *s) {
    if (e->samples && e->history[(e->samples - 1) % STATE_HISTORY].step == s->step) e->samples--;
    e->history[e->samples++ % STATE_HISTORY] = *s;
}

void measures_keep(engine *e, const control_block *report) {
    for (uint32_t i = 0; i < e->member_count; i++) {
        sample s = sample_from(e->members[i], e->step, report->measures[i]);
        keep(e->members[i], &s);
    }
}

static fault *measure_now(engine *e, sample *now) {
    const control_block *report;
    TRY(piece_begin(e, 0));
    TRY(measures_run(e));
    fault *f = piece_finish(e, &report);
    *now = sample_from(e, e->step, f ? NULL : report->measures[0]);
    if (!f && e->step % e->measure_every == 0) keep(e, now);
    /* A state that can't be searched has no measures, but that stops only a step. */
    if (f && fault_code_of(f) == FAULT_worker_failed) return f;
    json_decref(f);
    return NULL;
}

static json_t *new_history(const engine *e) {
    json_t *series = json_object();
    ITEMS_EACH(measure, e->model->measures) json_object_set_new(series, measure->name, json_array());
    return json_pack("{s[]s[]so}", "step", "time", "measures", series);
}

static void add_sample(const engine *e, json_t *history, const sample *s) {
    const model_items *measures = &e->model->measures;
    json_array_append_new(json_object_get(history, "step"), json_integer((json_int_t)s->step));
    json_array_append_new(json_object_get(history, "time"), json_from_double(s->time));
    for (int m = 0; m < measures->count; m++)
        json_array_append_new(json_object_get(json_object_get(history, "measures"), measures->at[m].name),
                              json_from_double(s->values[m]));
}

json_t *engine_history(const engine *e, uint64_t first, uint64_t end) {
    json_t *history = new_history(e);
    uint64_t i = e->samples;
    while (i && e->samples - i < STATE_HISTORY && e->history[(i - 1) % STATE_HISTORY].step >= first) i--;
    for (; i < e->samples && e->history[i % STATE_HISTORY].step < end; i++)
        add_sample(e, history, &e->history[i % STATE_HISTORY]);
    return history;
}

void measures_load(engine *e, json_t *history) {
    const model_items *measures = &e->model->measures;
    json_t *step;
    size_t i;
    json_array_foreach(json_object_get(history, "step"), i, step) {
        sample s = {.step = (uint64_t)MAX(json_integer_value(step), 0),
                    .time = json_number_value(json_array_get(json_object_get(history, "time"), i))};
        for (int m = 0; m < measures->count; m++) {
            json_t *value =
                json_array_get(json_object_get(json_object_get(history, "measures"), measures->at[m].name), i);
            s.values[m] = json_is_number(value) ? json_number_value(value) : NAN;
        }
        keep(e, &s);
    }
}

fault *engine_measure(engine *e, json_t **history) {
    sample now = sample_from(e, e->step, NULL);
    if (e->model->measures.count) TRY(measure_now(e, &now));
    add_sample(e, *history = new_history(e), &now);
    return NULL;
}

fault *engine_stats(engine *e, json_t **stats) {
    const model_items *measures = &e->model->measures;
    sample now = {0};
    if (measures->count) TRY(measure_now(e, &now));
    json_t *current = json_object(), *passes = json_object();
    for (int m = 0; m < measures->count; m++)
        json_object_set_new(current, measures->at[m].name, json_from_double(now.values[m]));
    for (kernel_id id = 0; id < KERNEL_COUNT; id++) {
        if (e->pass_ms[id] <= 0 || id == KERNEL_BIN) continue;
        AUTO_FREE char *title = kernel_title(&e->kernels, id);
        bool seldom = id < KERNEL_PASSES && e->lists.life && !e->lists.crowded;
        double sum = json_number_at(passes, title) + e->pass_ms[id] / (seldom ? e->lists.life : 1);
        json_object_set_new(passes, title, json_real(round(sum * 1e6) / 1e6));
    }
    *stats = json_pack("{sIsosososo}", "step", (json_int_t)e->step, "time", json_from_double(engine_time(e)),
                       "measures", current, "history", engine_history(e, 0, UINT64_MAX), "pass_ms", passes);
    return NULL;
}
