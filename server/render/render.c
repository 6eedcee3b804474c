/* The passes of a picture, in order: shadows, solids, glow, finish. */
#include "model/hooks.h"
#include "model/items.h"
#include "render/state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* For the sprites that are too large for one thread. */
enum { MOST_THREADS = 1 << 20, FEWEST_THREADS = 1 << 16 };
enum { LOOKS_AT_ONCE = 1 << 18 };

static const uint32_t shadow_size[] = {SHOAL_SHADOW_SIZE, SHOAL_SHADOW_SIZE};

renderer *render_create(engine *e, const model *m, json_t *view, const mesh *uploaded, const device_limits *limits) {
    renderer *r = memory_new(sizeof *r);
    const int unit = ENGINE_FREE_UNIT;
    *r = (renderer){e, m, *limits, view, uploaded, .has_floor = json_object_get(view, "floor")};
    shapes_create(r);
    glCreateQueries(GL_TIMESTAMP, MARK_COUNT, r->marks);
    r->has_props = hooks_define(m, "prop");
    r->uniforms = json_pack("{sisisisisi}", "shoal_shadow", unit + UNIT_SHADOW, "shoal_density", unit + UNIT_DENSITY,
                            "shoal_picture", unit + UNIT_PICTURE, "shoal_glow", unit + UNIT_GLOW, "shoal_source",
                            unit + UNIT_SOURCE);
    return r;
}

void render_destroy(renderer **destroyed) {
    renderer *r = *destroyed;
    *destroyed = NULL;
    if (!r) return;
    for (int chosen = 0; chosen < 2; chosen++)
        for (int f = 0; f < FORM_COUNT; f++)
            for (int id = 0; id < PROGRAM_COUNT; id++) shader_destroy(&r->shaders[chosen][f][id]);
    targets_destroy(r);
    shapes_destroy(r);
    glDeleteQueries(MARK_COUNT, r->marks);
    json_decref(r->uniforms);
    free(r);
}

static fault *survey(renderer *r, json_t *settings, json_t *colors, size_t drawn, json_t *header) {
    TRY(scene_survey(r, settings, colors, drawn));
    json_object_set_new(header, "scene", scene_json(&r->scene));
    shapes_describe(r, json_object_get(header, "scene"));
    return NULL;
}

fault *render_survey(renderer *r, json_t *settings, size_t drawn, json_t *header) {
    return survey(r, settings, NULL, drawn, header);
}

static void set_look_uniforms(renderer *r, json_t *settings) {
    programs_set(r, "shoal_range", json_pack("[ff]", r->scene.range[0], r->scene.range[1]));
    ITEMS_EACH(param, r->model->params) {
        json_t *value = json_object_get(json_object_get(settings, "params"), param->name);
        AUTO_FREE char *name = check_path("params", param->name);
        AUTO_FREE char *length = memory_format("%s_count", name);
        programs_set(r, name, json_incref(value));
        if (param->type.length) programs_set(r, length, json_integer((json_int_t)json_array_size(value)));
    }
    programs_set(r, "sim.time", json_real(engine_time(r->engine)));
    programs_set(r, "sim.dt", json_incref(json_object_get(settings, "dt")));
    programs_set(r, "sim.count", json_incref(json_object_get(settings, "count")));
}

fault *render_looks(renderer *r, json_t *settings, uint32_t *looks) {
    size_t alive = engine_alive(r->engine), size = 2 * sizeof *looks;
    TRY(scene_survey(r, settings, NULL, alive));
    set_look_uniforms(r, settings);
    programs_set(r, "shoal_view.size", json_real(r->scene.size));
    for (size_t first = 0; first < alive; first += LOOKS_AT_ONCE) {
        size_t count = MIN(alive - first, LOOKS_AT_ONCE);
        programs_set(r, "shoal_first", json_integer((json_int_t)first));
        TRY(scene_sample(r, PROGRAM_LOOKS, count, size));
        memcpy(looks + 2 * first, r->samples.data, count * size);
    }
    return NULL;
}

static size_t words(const uint32_t size[2]) { return 4 * (size_t)size[0] * size[1]; }

/* Lowers the depths where sprites are nearer or, with `claims`, notes whose depth each pixel has. */
static fault *cover(renderer *r, program_id id, size_t count, bool claims) {
    if (!claims) {
        TRY(targets_buffer(r, BUFFER_LARGE, 8 + 4 * count, 0));
        targets_fill(r, BUFFER_LARGE, 8, 0);
    }
    programs_set(r, "shoal_copies", json_integer(1));
    programs_set(r, "shoal_sprites", json_integer((json_int_t)count));
    programs_set(r, "shoal_claims", json_boolean(claims));
    programs_set(r, "shoal_listed", json_false());
    TRY(programs_run(r, id, count));
    programs_set(r, "shoal_listed", json_true());
    /* Idle threads cost llvmpipe time, but too few would each loop for longer than it allows. */
    return programs_run(r, id, r->limits.software ? MIN(MAX(8 * count, FEWEST_THREADS), MOST_THREADS) : MOST_THREADS);
}

static fault *cast_density(renderer *r) {
    targets_attach(r, r->density, 0, (const uint32_t[]){SHOAL_DENSITY_SIZE, SHOAL_DENSITY_SIZE});
    glClearBufferfv(GL_COLOR, 0, (const GLfloat[4]){0});
    TRY(programs_use(r, PROGRAM_DENSITY));
    glBindVertexArray(r->empty_vertex_array);
    glEnable(GL_PROGRAM_POINT_SIZE);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
    glDrawArrays(GL_POINTS, 0, (GLsizei)MIN(engine_alive(r->engine), SHOAL_DENSITY_POINTS));
    glDisable(GL_BLEND);
    targets_detach(r);
    return NULL;
}

static bool has_sprites(const renderer *r) { return r->scene.form == FORM_POINTS || r->scene.form == FORM_SPHERES; }

/* `drawn` is a depth texture to start from, or 0. `blanked` is a picture to empty, or 0. */
static fault *start_depths(renderer *r, const uint32_t size[2], GLuint drawn, GLuint blanked) {
    TRY(targets_buffer(r, BUFFER_DEPTHS, words(size), 0));
    glBindTextureUnit(ENGINE_FREE_UNIT + UNIT_SOURCE, drawn);
    glBindImageTextures(0, 1, &blanked);
    programs_set(r, "shoal_target", json_pack("[ii]", (int)size[0], (int)size[1]));
    programs_set(r, "shoal_drawn", json_boolean(drawn));
    programs_set(r, "shoal_blanks", json_boolean(blanked));
    return programs_run_over(r, PROGRAM_DEPTHS, size);
}

static fault *cast_sprite_shadows(renderer *r) {
    TRY(start_depths(r, shadow_size, 0, 0));
    if (has_sprites(r)) TRY(cover(r, PROGRAM_SPRITE_SHADOWS, engine_alive(r->engine), false));
    if (r->has_props) TRY(cover(r, PROGRAM_PROP_SHADOWS, STATE_PROPS, false));
    TRY(programs_use(r, PROGRAM_SHADOW_MAP));
    glBindVertexArray(r->empty_vertex_array);
    glEnable(GL_DEPTH_TEST);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glDisable(GL_DEPTH_TEST);
    return NULL;
}

static fault *cast_shadows(renderer *r, double pixels) {
    targets_attach(r, 0, r->shadow, shadow_size);
    glClearBufferfv(GL_DEPTH, 0, &(GLfloat){1});
    if (has_sprites(r) || r->has_props) TRY(cast_sprite_shadows(r));
    if (r->scene.form >= FORM_MESH) TRY(shapes_draw(r, PROGRAM_SHAPE_SHADOWS, pixels));
    targets_detach(r);
    return NULL;
}

/* Each pixel is shaded once, for the sprite that is nearest there. */
static fault *draw_sprites(renderer *r, program_id covering, program_id painting, size_t count, const targets *t) {
    TRY(targets_buffer(r, BUFFER_OWNERS, words(t->solid_size), UINT32_MAX));
    TRY(cover(r, covering, count, false));
    TRY(cover(r, covering, count, true));
    return programs_run_over(r, painting, t->solid_size);
}

static fault *draw_solids(renderer *r, const targets *t, double pixels) {
    bool shapes = r->scene.form >= FORM_MESH;
    camera_target(r, t->solid_size, t->size[1]);
    if (shapes) {
        targets_attach(r, t->picture, t->depth, t->solid_size);
        glClearBufferfv(GL_COLOR, 0, (const GLfloat[4]){0});
        glClearBufferfv(GL_DEPTH, 0, &(GLfloat){1});
        TRY(shapes_draw(r, PROGRAM_SHAPES, pixels));
        targets_detach(r);
        if (!has_scenery(r)) return NULL;
    }
    TRY(start_depths(r, t->solid_size, shapes ? t->depth : 0, shapes ? 0 : t->picture));
    glBindImageTextures(0, 1, &t->picture);
    if (has_sprites(r)) TRY(draw_sprites(r, PROGRAM_SPRITES, PROGRAM_SPRITE_PAINT, engine_alive(r->engine), t));
    if (r->has_props) TRY(draw_sprites(r, PROGRAM_PROPS, PROGRAM_PROP_PAINT, STATE_PROPS, t));
    if (r->has_floor) TRY(programs_run_over(r, PROGRAM_FLOOR, t->solid_size));
    return NULL;
}

static fault *draw_glow(renderer *r, const targets *t) {
    TRY(targets_buffer(r, BUFFER_LIGHT, words(t->size), 0));
    TRY(targets_buffer(r, BUFFER_CARRIES, 3 * words(t->size), 0));
    camera_target(r, t->size, t->size[1]);
    /* The more points there are, the fewer levels and pixels each needs. */
    double count = fmax((double)engine_alive(r->engine), 1);
    programs_set(r, "shoal_levels", json_real(fmin(fmax(0x1p30 / count, 64), 0x1p16)));
    programs_set(r, "shoal_taps", json_integer((json_int_t)fmin(ceil(0x1p24 / count), 0x1p16)));
    TRY(programs_run(r, PROGRAM_GLOW, engine_alive(r->engine)));
    glBindImageTextures(0, 1, &t->glow);
    TRY(programs_run_over(r, PROGRAM_EXPOSE, t->size));
    return targets_make_mipmaps(r, t->glow, t->size);
}

static fault *draw_passes(renderer *r, const targets *t, double pixels) {
    bool solids = has_solids(r);
    r->timed = false;
    glQueryCounter(r->marks[MARK_START], GL_TIMESTAMP);
    camera_target(r, t->solid_size, t->size[1]);
    if (solids) TRY(programs_cloud(r) ? cast_density(r) : cast_shadows(r, pixels));
    glQueryCounter(r->marks[MARK_SHADOWS], GL_TIMESTAMP);
    if (solids) TRY(draw_solids(r, t, pixels));
    if (solids) TRY(targets_make_mipmaps(r, t->picture, t->solid_size));
    glQueryCounter(r->marks[MARK_SOLIDS], GL_TIMESTAMP);
    if (r->scene.form == FORM_GLOW) TRY(draw_glow(r, t));
    glQueryCounter(r->marks[MARK_GLOW], GL_TIMESTAMP);
    camera_target(r, t->solid_size, t->size[1]);
    glBindImageTextures(0, 1, &t->output);
    TRY(programs_run_over(r, PROGRAM_FINISH, t->size));
    glQueryCounter(r->marks[MARK_FINISH], GL_TIMESTAMP);
    r->timed = true;
    return NULL;
}

fault *render_draw(renderer *r, json_t *settings, render_view view, json_t *header, GLuint *texture) {
    TRY(survey(r, settings, view.colors, engine_alive(r->engine), header));
    const targets *t;
    TRY(targets_for(r, view, &t));
    if (r->scene.form == FORM_MESH) TRY(texture_bind(r));
    double pixels;
    json_object_set_new(header, "camera", camera_aim(r, view, &pixels));
    set_look_uniforms(r, settings);
    programs_set(r, "shoal_brightness", json_real(view.brightness));
    programs_set(r, "shoal_size", json_pack("[ii]", (int)view.width, (int)view.height));
    programs_set(r, "shoal_glow_size", json_pack("[ii]", (int)view.width, (int)view.height));

    *texture = t->output;
    return draw_passes(r, t, pixels);
}

json_t *render_timings(const renderer *r) {
    static const char *const names[] = {
        [MARK_SHADOWS] = "shadows", [MARK_SOLIDS] = "solids", [MARK_GLOW] = "glow", [MARK_FINISH] = "finish"};
    if (!r || !r->timed) return json_null();
    json_t *timings = json_object();
    GLuint64 times[MARK_COUNT];
    for (mark m = MARK_START; m < MARK_COUNT; m++) {
        glGetQueryObjectui64v(r->marks[m], GL_QUERY_RESULT, &times[m]);
        if (m) json_object_set_new(timings, names[m], json_real((double)(times[m] - times[m - 1]) / 1e6));
    }
    return timings;
}
