#include "worker/commands.h"

#include "base/clock.h"
#include "video/still.h"
#include "worker/change.h"
#include "worker/output.h"
#include "worker/restore.h"
#include "worker/save.h"

#include <stdlib.h>
#include <string.h>

/* What a replayed change costs besides its own work. */
#define ROUND_TRIPS_SECONDS 3e-4

static fault *list_devices(runner *r, command *c) {
    c->result = device_list();
    return NULL;
}

/* A worker keeps its device from run to run. */
static fault *open_device(runner *r, const command *c) {
    static device_limits limits;
    if (!limits.max_block) TRY(device_open((int)json_whole_at(c->request, "egl_index"), &limits));
    r->limits = limits;
    return NULL;
}

static fault *load_model(runner *r, command *c, model **m) {
    TRY(blob_map(c->attached));
    TRY(model_parse(c->attached->data, c->attached->size, m));
    return open_device(r, c);
}

static fault *check_model(runner *r, command *c) {
    AUTO_MODEL model *m = NULL;
    TRY(load_model(r, c, &m));
    return engine_check_model(m, &r->limits);
}

static void drop_offer(program_offer *offer) {
    free(offer->name);
    offer->name = NULL;
    blob_free(&offer->file);
}

static fault *offer_file(runner *r, command *c) {
    program_offer *offer = &r->offers[json_whole_at(c->request, "slot")];
    drop_offer(offer);
    *offer = (program_offer){memory_format("%s", json_string_at(c->request, "name")), c->attached};
    c->attached = NULL;
    return NULL;
}

/* Offers are for the model that follows them, and no later one. */
static fault *apply(runner *r, json_t *change, blob *file) {
    fault *f = change_apply(r, change, file);
    for (int i = 0; i < MODEL_FILES; i++) drop_offer(&r->offers[i]);
    return f;
}

static void end_run(runner *r) {
    if (r->recorder) recorder_finish(&r->recorder, &r->program, 0, true);
    if (r->program.engine) runner_interrupt(r, "another run");
}

void commands_vacate(runner *r) {
    end_run(r);
    program_close(&r->program);
    r->program = (program){0};
}

static fault *open_program(runner *r, command *c, json_t *settings) {
    AUTO_PROGRAM program p = {.settings = json_incref(settings)};
    commands_vacate(r);
    TRY(load_model(r, c, &p.model));
    TRY(program_open(&p, &r->limits, &r->program, r->offers));
    runner_adopt(r, &p);
    return NULL;
}

static fault *create(runner *r, command *c) {
    json_t *settings = json_object_get(c->request, "settings");
    const char *name = json_string_at(c->request, "model");
    end_run(r);
    TRY(blob_map(c->attached));
    if (!program_recycle(&r->program, c->attached, settings)) TRY(open_program(r, c, settings));
    r->paused = json_is_true(json_object_get(settings, "paused"));
    snprintf(r->model_name, sizeof r->model_name, "%s", name ? name : "model");
    json_auto_t *reset = json_pack("{sb}", "reset", true);
    return apply(r, reset, NULL);
}

static fault *change(runner *r, command *c) {
    uint64_t step = engine_step(r->program.engine);
    double time = engine_time(r->program.engine), start = clock_now();
    c->result = json_incref(json_object_get(c->request, "change"));
    fault *f = apply(r, c->result, c->attached);
    if (r->recorder) recorder_rebase(r->recorder, &r->program, step, time);
    if (!f) r->work += clock_now() - start + ROUND_TRIPS_SECONDS;
    return f;
}

static fault *inspect(runner *r, command *c) { return restore_inspect(c->attached, &c->result, &c->reply); }

static fault *restore(runner *r, command *c) {
    if (!json_object_get(c->request, "in_place")) commands_vacate(r);
    if (r->recorder) return fault_new(FAULT_busy, "the session is being recorded; end that first");
    TRY(open_device(r, c));
    return restore_run(r, c->attached, json_string_at(c->request, "folder"), &c->result, &c->reply);
}

/* Unlike a change, it has no quarrel with a session that has failed. */
static fault *run(runner *r, command *c) {
    if (!r->stopped) runner_set_paused(r, false);
    return NULL;
}

static fault *describe(runner *r, command *c) {
    c->result = json_pack("{sOss}", "settings", r->program.settings, "model", r->model_name);
    return blob_from(r->program.model->file, r->program.model->file_size, &c->reply);
}

static fault *checkpoint(runner *r, command *c) {
    if (json_is_true(json_object_get(c->request, "last"))) {
        runner_interrupt(r, "the daemon's stop");
        runner_set_paused(r, true);
    }
    TRY(save_checkpoint(r, c->request, &c->attached));
    c->answer = ANSWER_AFTER_ENCODING;
    return NULL;
}

static fault *state(runner *r, command *c) {
    TRY(save_state(r, c->request));
    c->answer = ANSWER_AFTER_ENCODING;
    return NULL;
}

static fault *record(runner *r, command *c) {
    if (r->recorder) return fault_new(FAULT_busy, "the session is being recorded already");
    c->result = json_pack("{sI}", "step", (json_int_t)engine_step(r->program.engine));
    return recorder_start(&r->program, c->request, &r->recorder);
}

static fault *finish(runner *r, command *c) {
    if (!r->recorder) return fault_new(FAULT_no_recording, "the session is not being recorded");
    if (fault_code_of(r->stopped) == FAULT_storage) runner_stop(r, NULL);
    recorder_finish(&r->recorder, &r->program, c->id, !json_is_false(json_object_get(c->request, "sync")));
    c->answer = ANSWER_AFTER_ENCODING;
    return NULL;
}

static fault *step(runner *r, command *c) {
    if (r->stepping)
        return fault_new(FAULT_busy, "another step call is running; wait for it, or pause the session to end it");
    bool absolute = json_object_get(c->request, "until");
    TRY(runner_start_step_call(r, absolute ? json_whole_at(c->request, "until")
                                           : engine_step(r->program.engine) + json_whole_at(c->request, "steps")));
    c->answer = ANSWER_AFTER_STEPS;
    return NULL;
}

static fault *download(runner *r, command *c) {
    TRY(blob_create(&c->reply));
    return output_field(r, json_string_at(c->request, "field"), c->reply);
}

/* Starts the result with what the header of any frame or picture has. */
static json_t *stamp(const runner *r, command *c) {
    const engine *e = r->program.engine;
    json_t *header = json_pack("{sIsosO}", "step", (json_int_t)engine_step(e), "time", json_from_double(engine_time(e)),
                               "format", json_object_get(c->request, "format"));
    c->result = json_pack("{sosI}", "header", header, "version", (json_int_t)r->version);
    return header;
}

static fault *start_picture(runner *r, command *c, blob **into) {
    stamp(r, c);
    TRY(pictures_start(c->pictures, r, c->request, c->result, into));
    c->answer = ANSWER_AFTER_ENCODING;
    return NULL;
}

static fault *picture(runner *r, command *c) { return start_picture(r, c, NULL); }

static fault *frame(runner *r, command *c) {
    size_t start = c->attached->size = json_whole_at(c->request, "offset");
    if (picture_is_format(json_object_get(c->request, "format"))) return start_picture(r, c, &c->attached);
    TRY(output_points(r, c->request, c->attached, stamp(r, c)));
    json_object_set_new(c->result, "size", json_integer((json_int_t)(c->attached->size - start)));
    return NULL;
}

static fault *mesh_of_view(runner *r, command *c) {
    if (!r->program.mesh) return fault_new(FAULT_no_mesh, "the session's view draws no uploaded mesh");
    return blob_share(r->program.mesh, &c->reply);
}

static fault *texture_of_view(runner *r, command *c) {
    const program *p = &r->program;
    if (!json_object_get(p->view, "texture")) return fault_new(FAULT_no_picture, "the session's view has no texture");
    AUTO_FREE uint32_t *pixels = NULL;
    uint32_t size[2];
    TRY(render_read_texture(p->renderer, size, &pixels));
    TRY(blob_create(&c->reply));
    return still_png(&(raster){RASTER_RGBX, size[0], size[1], (uint8_t *)pixels}, c->reply);
}

static fault *forget(runner *r, command *c) {
    pictures_forget(c->pictures, c->request);
    return NULL;
}

/* Like any request, it is served only once the device has done its work. */
static fault *ping(runner *r, command *c) { return NULL; }

static fault *stats(runner *r, command *c) {
    json_auto_t *body = NULL;
    TRY(engine_stats(r->program.engine, &body));
    json_object_set_new(body, "draw_ms", render_timings(r->program.renderer));
    json_object_set_new(body, "pack_ms", pack_timings(r->program.packer));
    json_object_set_new(body, "pictures", pictures_stats(c->pictures));
    AUTO_FREE char *text = json_text(body, true);
    return blob_from(text, strlen(text), &c->reply);
}

fault *commands_run(runner *r, command *c) {
    enum { PROGRAM = 1, FILE_ATTACHED = 2 };
    static const struct {
        const char *op;
        fault *(*run)(runner *r, command *c);
        unsigned traits;
    } commands[] = {
        {"devices", list_devices, 0},
        {"check", check_model, FILE_ATTACHED},
        {"file", offer_file, FILE_ATTACHED},
        {"create", create, FILE_ATTACHED},
        {"inspect", inspect, FILE_ATTACHED},
        {"restore", restore, FILE_ATTACHED},
        {"change", change, PROGRAM},
        {"run", run, PROGRAM},
        {"step", step, PROGRAM},
        {"describe", describe, PROGRAM},
        {"checkpoint", checkpoint, PROGRAM},
        {"state", state, PROGRAM},
        {"record", record, PROGRAM},
        {"finish", finish, PROGRAM},
        {"field", download, PROGRAM},
        {"picture", picture, PROGRAM},
        {"frame", frame, PROGRAM | FILE_ATTACHED},
        {"stats", stats, PROGRAM},
        {"mesh", mesh_of_view, PROGRAM},
        {"texture", texture_of_view, PROGRAM},
        {"forget", forget, 0},
        {"ping", ping, 0},
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        unsigned traits = commands[i].traits;
        if (!json_string_is(json_object_get(c->request, "op"), commands[i].op)) continue;
        if (traits & PROGRAM && !r->program.engine) return fault_new(FAULT_internal, "the worker has no session");
        if (traits & FILE_ATTACHED && !c->attached)
            return fault_new(FAULT_overloaded, "the worker has run out of descriptors");
        return commands[i].run(r, c);
    }
    return fault_new(FAULT_internal, "the worker got an unknown request");
}
