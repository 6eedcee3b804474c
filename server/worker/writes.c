#include "worker/writes.h"

#include "base/pool.h"
#include "formats/npy.h"
#include "formats/picture.h"
#include "video/still.h"

#include <libgen.h>
#include <stdlib.h>

typedef struct job job;
struct job {
    pool_job base;
    fault *(*work)(job *j);
    writes *writes;
    size_t bytes;
    fault *failure;
    char *path;
    json_t *json; /* Its own copy. */
    model *model;
    table table;
    raster raster;
    movie *movie;
    size_t part;
    void (*done)(void *context);
    void *context;
};

void writes_fail(writes *w, fault *f) {
    if (f && !w->failure) w->failure = fault_new(FAULT_storage, "the recording has stopped: %s", fault_message(f));
    json_decref(f);
}

void writes_note(writes *w, const char *path) {
    if (!w->unsynced) w->unsynced = json_array();
    json_array_append_new(w->unsynced, json_string_nocheck(path));
}

static void run(pool_job *base) {
    job *j = (job *)base;
    j->failure = j->work(j);
}

static void collect(pool_job *base) {
    AUTO_FREE job *j = (job *)base;
    j->writes->bytes -= j->bytes;
    j->writes->jobs--;
    writes_fail(j->writes, j->failure);
    free(j->path);
    json_decref(j->json);
    table_free(&j->table);
    model_release(&j->model);
    free(j->raster.data);
    if (j->done) j->done(j->context);
}

static void submit(writes *w, const char *path, const job *desc) {
    job *j = memory_new(sizeof *j);
    *j = *desc;
    j->base = (pool_job){.run = run, .done = collect, .series = j->movie, .after_all = desc->base.after_all};
    j->writes = w;
    if (path) {
        j->path = memory_format("%s", path);
        writes_note(w, path);
    }
    w->bytes += j->bytes;
    w->jobs++;
    pool_submit(&j->base);
}

static fault *encode(job *j, blob *out) {
    json_t *format = json_object_get(j->json, "format"), *quality = json_object_get(j->json, "quality");
    if (json_string_is(format, "png")) return still_png(&j->raster, out);
    if (json_string_is(format, "jpg"))
        return still_jpeg(&j->raster, quality ? (int)json_number_value(quality) : STILL_QUALITY, out);
    if (json_string_is(format, "npy")) return npy_write(out, &j->table.parts[0].layout, j->table.parts[0].values);
    return table_write(&j->table, j->json, out);
}

static fault *write_file(job *j) {
    AUTO_FREE char *folder = memory_format("%s", j->path);
    TRY(file_check_room(dirname(folder), j->bytes));
    AUTO_DRAFT file_draft draft = {0};
    TRY(file_start_draft(j->path, FILE_SHARED, &draft));
    fault *f = encode(j, draft.blob);
    if (f) return fault_with(f, "message", json_sprintf("%s: %s", j->path, fault_message(f)));
    return file_finish_draft(&draft, false);
}

void writes_table(writes *w, const char *path, json_t *output, model *m, table *t) {
    job j = {.work = write_file, .json = json_deep_copy(output), .model = model_retain(m), .table = *t};
    for (int i = 0; i < t->count; i++) j.bytes += 4 * layout_values(&t->parts[i].layout);
    *t = (table){0};
    submit(w, path, &j);
}

void writes_still(writes *w, const char *path, json_t *output, raster picture) {
    submit(
        w, path,
        &(job){.work = write_file, .bytes = raster_bytes(&picture), .json = json_deep_copy(output), .raster = picture});
}

static fault *add_frame(job *j) {
    TRY(file_check_room(j->movie->folder, 0));
    return movie_add(j->movie, j->part, &j->raster);
}

void writes_movie_frame(writes *w, movie *m, size_t part, raster frame) {
    submit(w, NULL,
           &(job){.work = add_frame, .bytes = raster_bytes(&frame), .raster = frame, .movie = m, .part = part});
}

static fault *end_movie(job *j) {
    TRY(movie_end_part(j->movie));
    return j->json ? movie_join(j->movie, j->json) : NULL;
}

void writes_movie_end(writes *w, movie *m, json_t *frames) {
    submit(w, NULL, &(job){.work = end_movie, .json = json_deep_copy(frames), .movie = m});
}

static fault *sync_files(job *j) {
    for (size_t i = 0; i < json_array_size(j->json); i++) {
        const char *path = json_string_value(json_array_get(j->json, i));
        if (file_exists(path)) TRY(file_sync(path)); /* Users may move frames away as they come. */
    }
    return NULL;
}

void writes_sync(writes *w, void (*done)(void *context), void *context) {
    submit(w, NULL,
           &(job){.base.after_all = true, .work = sync_files, .json = w->unsynced, .done = done, .context = context});
    w->unsynced = NULL;
}
