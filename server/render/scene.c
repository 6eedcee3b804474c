/* Estimates where the points lie and what values they have, from a sample, so that outliers don't count. */
#include "formats/bulk.h"
#include "render/state.h"

#include <math.h>
#include <sys/param.h>

/* As kernels/render/sample.comp writes it. The magnitude is that of the colour field. */
typedef struct {
    float position[3], magnitude;
} sample;

typedef struct {
    float at[STATE_SAMPLES];
    size_t count;
} values;

static void add(values *v, double value) {
    if (isfinite((float)value)) v->at[v->count++] = (float)value;
}

static double quantile(const values *v, double share) {
    return v->count ? v->at[lround(share * (double)(v->count - 1))] : 0;
}

/* A ball around that share of the points, less any that lie far from the rest. */
static void fit_ball(scene *s, const sample *samples, size_t count, double share) {
    values v;
    for (int axis = 0; axis < 3; axis++) {
        v.count = 0;
        for (size_t i = 0; i < count; i++) add(&v, samples[i].position[axis]);
        bulk_sort(v.at, v.count);
        s->centre[axis] = (quantile(&v, 0.1) + quantile(&v, 0.9)) / 2;
    }
    v.count = 0;
    for (size_t i = 0; i < count; i++) {
        const float *p = samples[i].position;
        add(&v, sqrt(pow(p[0] - s->centre[0], 2) + pow(p[1] - s->centre[1], 2) + pow(p[2] - s->centre[2], 2)));
    }
    bulk_sort(v.at, v.count);
    s->radius = fmin(quantile(&v, share), 2.5 * quantile(&v, 0.8));
    if (s->radius == 0) s->radius = quantile(&v, 1);
    /* Coincident points have no extent, and the camera still needs a distance that differs from their coordinates. */
    if (s->radius == 0) s->radius = fmax(1, 1e-6 * hypot(hypot(s->centre[0], s->centre[1]), s->centre[2]));
}

static void fit_range(scene *s, const sample *samples, size_t count) {
    values v = {.count = 0};
    for (size_t i = 0; i < count; i++) add(&v, samples[i].magnitude);
    bulk_sort(v.at, v.count);
    double trim = quantile(&v, 0.02) < quantile(&v, 0.98) ? 0.02 : 0;
    double low = quantile(&v, trim), high = quantile(&v, 1 - trim), margin = low < high ? 0 : low != 0 ? fabs(low) : 1;
    s->range[0] = low - margin;
    s->range[1] = high + margin;
}

/* A particle's size as a share of the ball's radius. Few points stay apart, and many close up into a surface. */
static double fit_size(const renderer *r, double count) {
    json_t *draw = json_object_get(r->view, "draw");
    if (json_string_is(draw, "strands")) return fmin(0.4 * sqrt(r->model->strand_length / count), 0.03);
    if (!json_string_is(draw, "points")) return fmin(0.75 / cbrt(count), 0.3) / sqrt(shapes_girth(r));
    double layers = r->scene.form == FORM_GLOW ? 0.5 * pow(count / 4096, 0.4) : 0.75 * pow(count / 4096, 0.28);
    return fmin(2 * sqrt(layers / count), 0.07);
}

static form choose_form(const renderer *r, size_t drawn) {
    json_t *draw = json_object_get(r->view, "draw");
    if (json_string_is(draw, "spheres")) return FORM_SPHERES;
    if (json_string_is(draw, "strands")) return FORM_STRANDS;
    if (json_string_is(draw, "mesh") && drawn <= shapes_most_meshes(r)) return FORM_MESH;
    return json_string_is(json_object_get(r->view, "blend"), "additive") ? FORM_GLOW : FORM_POINTS;
}

fault *scene_sample(renderer *r, program_id id, size_t count, size_t size) {
    size_t bytes = MAX(count, STATE_SAMPLES) * size;
    TRY(targets_buffer(r, BUFFER_SAMPLES, bytes, 0));
    TRY(gl_readback_reserve(&r->samples, bytes));
    programs_set(r, "shoal_samples", json_integer((json_int_t)count));
    TRY(programs_run(r, id, count));
    glCopyNamedBufferSubData(r->buffers[BUFFER_SAMPLES], r->samples.buffer, 0, 0, (GLsizeiptr)bytes);
    gl_wait();
    return device_check();
}

fault *scene_survey(renderer *r, json_t *settings, json_t *colors, size_t drawn) {
    scene *s = &r->scene;
    size_t alive = engine_alive(r->engine), count = MIN(alive, STATE_SAMPLES);
    s->form = choose_form(r, drawn);
    TRY(programs_paint(r, colors));
    TRY(engine_bind_points(r->engine, true));
    programs_set(r, "shoal_view.count", json_integer((json_int_t)alive));
    TRY(scene_sample(r, PROGRAM_SAMPLE, count, sizeof(sample)));
    /* The outskirts of a glowing cloud are faint, so its core is what to frame and expose for. */
    fit_ball(s, r->samples.data, count, s->form == FORM_GLOW ? 0.75 : 0.98);
    json_t *range = r->paint.range;
    if (!range) fit_range(s, r->samples.data, count);
    for (size_t i = 0; i < json_array_size(range); i++) s->range[i] = json_number_value(json_array_get(range, i));

    s->size = json_number_at(r->view, "size");
    if (s->form != FORM_GLOW && s->form != FORM_POINTS) s->radius += s->size / 2;
    /* A population's particles would otherwise swell and shrink as it changes. */
    double full = r->model->population && alive ? json_number_at(settings, "count") / (double)alive : 1;
    if (s->size == 0) s->size = s->radius * fit_size(r, fmax(full * (double)drawn, 1));
    return NULL;
}

json_t *scene_json(const scene *s) {
    static const char *const forms[] = {[FORM_POINTS] = "points",
                                        [FORM_GLOW] = "glow",
                                        [FORM_SPHERES] = "spheres",
                                        [FORM_MESH] = "mesh",
                                        [FORM_STRANDS] = "strands"};
    return json_pack("{sss[fff]sfsfs[ff]}", "form", forms[s->form], "centre", s->centre[0], s->centre[1], s->centre[2],
                     "radius", s->radius, "size", s->size, "range", s->range[0], s->range[1]);
}
