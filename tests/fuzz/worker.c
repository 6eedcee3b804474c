/* What a worker that has been taken over may send: an object with its answer to each "op". */
#include "session/session.h"
#include "stream/feed.h"
#include "support/fuzz.h"
#include "support/stand_in.h"

#include <math.h>
#include <stdlib.h>

#define CALL(function, ...) stand_in_await(function(__VA_ARGS__, stand_in_done, NULL))

static blob *file;

static void on_frame(session *s) {}

void fuzz_start(void) {
    stand_in_start_daemon();
    feed_observe(on_frame);
    const model *m = fuzz_builtin(NULL);
    fuzz_must(blob_from(m->file, m->file_size, &file));
}

static void watch(session *s, const char *format) {
    json_auto_t *form = json_pack("{ss}", "format", format);
    feed *f;
    fuzz_must(feed_create(s, form, NULL, &f));
    feed_enter(f);
    feed_ask(f, INFINITY, true);
    stand_in_settle();
    const frame *fr = feed_frame(f, f->frame_count);
    if (fr && fr->size) REQUIRE(fr->size <= fr->memory->size && FEED_HEADROOM + fr->size <= fr->memory->size);
    feed_leave(f);
}

static void use(session *s) {
    json_auto_t *change = json_pack("{s{si}}", "params", "speed", 2), *none = json_object();
    json_auto_t *fork = json_pack("{ss}", "name", "fork");
    CALL(session_patch, s, change);
    CALL(session_step, s, none);
    CALL(session_fetch, s, "stats");
    CALL(session_upload_state, s, none, file);
    CALL(session_replace_source, s, file);
    watch(s, "f32");
    watch(s, "vp8");
    CALL(session_fork, s, fork);
    CALL(session_log, s);
    CALL(session_restore, s->name, NULL, true, file);
    CALL(session_reset, s);
    CALL(session_restart, "first");
}

void fuzz_one(const char *data, size_t size) {
    json_auto_t *messages = json_loadb(data, size, 0, NULL);
    if (!json_is_object(messages)) return;
    json_auto_t *request = json_pack("{ssss}", "name", "first", "model", "boids");
    stand_in_answer_with(messages);
    CALL(session_create, request);
    session *s;
    json_auto_t *missing = session_find("first", &s);
    if (!missing) use(s);
    json_auto_t *listing = session_list_json();
    free(json_text(listing, true));
    CALL(session_delete, "first");
    CALL(session_delete, "fork");
    stand_in_settle();
    stand_in_answer_with(NULL);
}
