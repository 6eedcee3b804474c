#include "worker/recorder.h"

#include "formats/picture.h"
#include "model/settings.h"
#include "video/still.h"
#include "worker/ledger.h"
#include "worker/report.h"
#include "worker/shot.h"
#include "worker/snapshot.h"
#include "worker/writes.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MAX_QUEUED_BYTES = 512 << 20, MAX_QUEUED_JOBS = 256, VIDEO_FPS = 30, USUAL_RATE = 60 };
/* A frame falls on the nearest step. The excess keeps rounding from deciding a tie. */
#define HALF_STEP 0.501

/* All that a resumed recording needs is in `progress`:
 *   outputs          as given, with a video's pace and size filled in
 *   tracks           for each output: "frames" so far, the "tick" of its fps that is next, the clock before which all
 * are "taken", and the "parts" of a video or the "index" of a PVD clock_offset     the clock less the step time_offset
 * likewise for the time, which started at start_time ledger           of measures.csv, or null */
struct recorder {
    char *folder;
    json_t *progress;
    movie movies[OUTPUTS_MAX];
    bool part_open[OUTPUTS_MAX];
    blob *measures;
    writes writes;
    json_int_t finish_id;
    json_t *result;
};

static capture recorder_capture;

static json_t *output_at(const recorder *r, size_t i) {
    return json_array_get(json_object_get(r->progress, "outputs"), i);
}
static json_t *track_at(const recorder *r, size_t i) {
    return json_array_get(json_object_get(r->progress, "tracks"), i);
}
static size_t output_count(const recorder *r) { return json_array_size(json_object_get(r->progress, "outputs")); }

static void set_whole(json_t *object, const char *key, uint64_t value) {
    json_object_set_new(object, key, json_integer((json_int_t)value));
}

static uint64_t clock_at(const recorder *r, uint64_t step) {
    return step + (uint64_t)json_integer_value(json_object_get(r->progress, "clock_offset"));
}

static double time_at(const recorder *r, const program *p, uint64_t step) {
    return engine_time_at(p->engine, step) + json_number_at(r->progress, "time_offset");
}

uint64_t recorder_clock(const recorder *r, const program *p) { return clock_at(r, engine_step(p->engine)); }

void recorder_rebase(recorder *r, const program *p, uint64_t step, double time) {
    uint64_t now = engine_step(p->engine);
    if (now == step && engine_time(p->engine) == time) return;
    set_whole(r->progress, "clock_offset", clock_at(r, step) - now);
    json_object_set_new(r->progress, "time_offset",
                        json_real(json_number_at(r->progress, "time_offset") + time - engine_time(p->engine)));
}

static void destroy(void *context) {
    recorder *r = context;
    if (r->finish_id) report_answer(r->finish_id, json_incref(r->writes.failure), r->result, NULL);
    json_decref(r->writes.failure);
    json_decref(r->result);
    json_decref(r->progress);
    blob_free(&r->measures);
    free(r->folder);
    free(r);
}

static fault *open_files(recorder *r) {
    for (size_t i = 0; i < output_count(r); i++) {
        json_t *output = output_at(r, i), *quality = json_object_get(output, "quality");
        r->movies[i] =
            (movie){r->folder, outputs_name(output), json_string_at(output, "format"), json_number_at(output, "fps"),
                    .quality = quality ? (int)json_number_value(quality) : STILL_QUALITY};
        for (size_t part = 0; part < json_array_size(json_object_get(track_at(r, i), "parts")); part++)
            if (!movie_has_part(&r->movies[i], part))
                return fault_new(FAULT_bad_checkpoint, "a part of the video that it counts on is missing");
    }
    file_sweep_drafts(r->folder);
    json_t *ledger = json_object_get(r->progress, "ledger");
    return json_is_object(ledger) ? ledger_open(ledger, r->folder, &r->measures) : NULL;
}

fault *recorder_resume(const char *folder, json_t *progress, recorder **out) {
    recorder *r = memory_new(sizeof *r);
    *r = (recorder){.folder = memory_format("%s", folder), .progress = json_incref(progress)};
    fault *f = open_files(r);
    if (f) destroy(r);
    else *out = r;
    return f;
}

static fault *complete_output(const program *p, json_t *output) {
    json_t *camera = json_object_get(output, "camera");
    if (camera) TRY(settings_complete_camera(camera, "camera", json_object_get(p->settings, "camera")));
    if (outputs_kind(output) != OUTPUT_VIDEO) return NULL;
    raster size = shot_plan(p, output, RASTER_LIMITED);
    set_whole(output, "width", size.width);
    set_whole(output, "height", size.height);
    if (json_object_get(output, "fps")) return NULL;
    /* It then plays as fast as the session does. */
    double rate = json_number_at(p->settings, "rate");
    set_whole(output, "fps", VIDEO_FPS);
    if (!json_object_get(output, "every"))
        set_whole(output, "every", (uint64_t)fmax(round((rate > 0 ? rate : USUAL_RATE) / VIDEO_FPS), 1));
    return NULL;
}

fault *recorder_start(program *p, json_t *request, recorder **r) {
    uint64_t step = engine_step(p->engine);
    json_t *outputs = json_object_get(request, "outputs"), *tracks = json_array(), *output;
    json_auto_t *progress =
        json_pack("{sOsosfsfso}", "outputs", outputs, "tracks", tracks, "time_offset", 0.0, "start_time",
                  engine_time(p->engine), "ledger", ledger_create(json_object_get(request, "measures")));
    set_whole(progress, "clock_offset", json_object_get(request, "clock") ? json_whole_at(request, "clock") - step : 0);
    TRY(outputs_check(p->model, outputs));
    size_t i;
    json_array_foreach(outputs, i, output) {
        TRY(complete_output(p, output));
        json_array_append_new(tracks, json_pack("{s[]s[]}", "parts", "index"));
    }
    return recorder_resume(json_string_at(request, "folder"), progress, r);
}

/* The ticks of an output's fps that have passed by this step. */
static double ticks_at(const recorder *r, const program *p, json_t *output, uint64_t step) {
    double elapsed = time_at(r, p, step) - json_number_at(r->progress, "start_time");
    return (elapsed + HALF_STEP * json_number_at(p->settings, "dt")) * json_number_at(output, "fps");
}

static uint64_t leeway(const recorder *r, const program *p, size_t i, uint64_t step) {
    json_t *output = output_at(r, i), *track = track_at(r, i);
    uint64_t every = json_whole_at(output, "every"), clock = clock_at(r, step);
    bool taken = json_whole_at(track, "taken") > clock;
    if (every) return clock % every || taken ? every - clock % every : 0;
    if (!json_object_get(output, "fps")) return UINT64_MAX;
    double missing = json_number_at(track, "tick") - ticks_at(r, p, output, step);
    if (missing <= 0) return taken;
    /* Rounded down, so that the test above decides, whatever pieces the steps come in. */
    double steps = missing / json_number_at(output, "fps") / json_number_at(p->settings, "dt");
    return (uint64_t)fmin(fmax(steps, 1), JSON_MAX_WHOLE);
}

uint64_t recorder_leeway(const recorder *r, const program *p) {
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < output_count(r); i++) least = MIN(least, leeway(r, p, i, engine_queued_step(p->engine)));
    return least;
}

bool recorder_has_room(const recorder *r) {
    return r->writes.bytes < MAX_QUEUED_BYTES && r->writes.jobs < MAX_QUEUED_JOBS;
}

static char *frame_path(const recorder *r, const program *p, size_t i, const char *field) {
    json_t *output = output_at(r, i);
    uint64_t number =
        json_object_get(output, "fps") ? json_whole_at(track_at(r, i), "frames") + 1 : recorder_clock(r, p);
    return memory_format("%s/%s%s%s-%06" PRIu64 ".%s", r->folder, outputs_name(output), field ? "-" : "",
                         field ? field : "", number, json_string_at(output, "format"));
}

static fault *take_picture(recorder *r, program *p, size_t i) {
    json_t *output = output_at(r, i), *parts = json_object_get(track_at(r, i), "parts");
    bool video = outputs_kind(output) == OUTPUT_VIDEO;
    json_auto_t *header = json_object();
    TRY(picture_check(p->model, output, ""));
    raster picture = shot_plan(p, output, video ? RASTER_LIMITED : RASTER_RGBX);
    TRY(shot_start(p, output, header, &recorder_capture, &picture));
    TRY(capture_finish(&recorder_capture, &picture));
    if (!video) {
        AUTO_FREE char *path = frame_path(r, p, i, NULL);
        writes_still(&r->writes, path, output, picture);
        return NULL;
    }
    if (!r->part_open[i]) json_array_append_new(parts, json_integer(0));
    r->part_open[i] = true;
    json_t *frames = json_array_get(parts, json_array_size(parts) - 1);
    json_integer_set(frames, json_integer_value(frames) + 1);
    writes_movie_frame(&r->writes, &r->movies[i], json_array_size(parts) - 1, picture);
    return NULL;
}

static fault *take_table(recorder *r, program *p, size_t i) {
    json_t *output = output_at(r, i);
    AUTO_TABLE table t = {0};
    TRY(table_check_options(p->model, output, "the output"));
    TRY(snapshot_take(p, output, &t));
    while (outputs_kind(output) == OUTPUT_FIELDS && t.count) {
        const table_part *part = &t.parts[--t.count];
        AUTO_FREE char *path = frame_path(r, p, i, part->layout.field->name);
        table one = {.parts = {*part}, .count = 1};
        writes_table(&r->writes, path, output, p->model, &one);
    }
    if (outputs_kind(output) == OUTPUT_FIELDS) return NULL;
    AUTO_FREE char *path = frame_path(r, p, i, NULL);
    if (json_string_is(json_object_get(output, "format"), "vtp"))
        json_array_append_new(
            json_object_get(track_at(r, i), "index"),
            json_pack("{sfss}", "time", time_at(r, p, engine_step(p->engine)), "file", strrchr(path, '/') + 1));
    writes_table(&r->writes, path, output, p->model, &t);
    return NULL;
}

static void take(recorder *r, program *p, size_t i) {
    json_t *output = output_at(r, i), *track = track_at(r, i);
    output_kind kind = outputs_kind(output);
    if (r->writes.failure) return;
    writes_fail(&r->writes, kind == OUTPUT_STILL || kind == OUTPUT_VIDEO ? take_picture(r, p, i) : take_table(r, p, i));
    set_whole(track, "frames", json_whole_at(track, "frames") + 1);
    set_whole(track, "taken", recorder_clock(r, p) + 1);
    json_object_set_new(track, "tick", json_real(floor(ticks_at(r, p, output, engine_step(p->engine))) + 1));
}

void recorder_take(recorder *r, program *p) {
    for (size_t i = 0; i < output_count(r); i++)
        if (leeway(r, p, i, engine_step(p->engine)) == 0) take(r, p, i);
}

static void write_measures(recorder *r, json_t *history) {
    if (!r->writes.failure)
        writes_fail(&r->writes, ledger_append(json_object_get(r->progress, "ledger"), r->measures, history,
                                              clock_at(r, 0), json_number_at(r->progress, "time_offset")));
    json_decref(history);
}

void recorder_note_measures(recorder *r, const program *p, uint64_t since) {
    if (r->measures) write_measures(r, engine_history(p->engine, since, engine_step(p->engine)));
}

fault *recorder_failure(const recorder *r) { return r->writes.failure; }

static void end_parts(recorder *r, bool join) {
    for (size_t i = 0; i < output_count(r); i++) {
        json_t *parts = json_object_get(track_at(r, i), "parts");
        if (json_array_size(parts)) writes_movie_end(&r->writes, &r->movies[i], join ? parts : NULL);
        r->part_open[i] = false;
    }
    AUTO_FREE char *path = memory_format("%s/" LEDGER_NAME, r->folder);
    writes_note(&r->writes, path);
    writes_note(&r->writes, r->folder);
}

json_t *recorder_flush(recorder *r) {
    end_parts(r, false);
    writes_sync(&r->writes, NULL, NULL);
    return json_deep_copy(r->progress);
}

static fault *write_index(const recorder *r, size_t i) {
    json_t *frames = json_object_get(track_at(r, i), "index");
    if (!json_array_size(frames)) return NULL;
    AUTO_FREE char *text = table_index(frames);
    AUTO_FREE char *path = memory_format("%s/%s.pvd", r->folder, outputs_name(output_at(r, i)));
    return file_write(path, FILE_SHARED, text, strlen(text));
}

/* A video, or a sequence at a frame rate, gets no frame between its beats. */
static bool owes_last_frame(const recorder *r, const program *p, size_t i) {
    json_t *track = track_at(r, i);
    return json_whole_at(track, "taken") <= recorder_clock(r, p) &&
           (!json_object_get(output_at(r, i), "fps") || !json_whole_at(track, "frames"));
}

static void conclude(recorder *r, program *p) {
    uint64_t frames = 0;
    recorder_take(r, p);
    for (size_t i = 0; i < output_count(r); i++) {
        if (owes_last_frame(r, p, i)) take(r, p, i);
        writes_fail(&r->writes, write_index(r, i));
        frames += json_whole_at(track_at(r, i), "frames");
    }
    json_auto_t *last = NULL;
    writes_fail(&r->writes, engine_measure(p->engine, &last));
    if (last && r->measures) write_measures(r, json_incref(last));
    json_t *measures = json_object(), *series;
    const char *name;
    json_object_foreach(json_object_get(last, "measures"), name, series) {
        json_object_set(measures, name, json_array_get(series, 0));
    }
    r->result = json_pack("{sosI}", "measures", measures, "frames", (json_int_t)frames);
}

void recorder_finish(recorder **finished, program *p, json_int_t id, bool sync) {
    recorder *r = *finished;
    *finished = NULL;
    r->finish_id = id;
    if (id) conclude(r, p);
    end_parts(r, id);
    if (!sync) json_array_clear(r->writes.unsynced);
    writes_sync(&r->writes, destroy, r);
}
