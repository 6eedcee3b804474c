/* Turns a session's log into a job, on another thread. */
#include "base/pool.h"
#include "session/inside.h"
#include "session/record.h"

#include <libwebsockets.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { BASE64_CHUNK = 3 << 18 };

typedef struct {
    pool_job base;
    journal *journal;
    uint64_t serial, step; /* How far it goes. */
    json_t *job, *schedule;
    json_t *attachments; /* Hashes by name. */
    json_t *held;        /* The files of the source before this one. */
    blob *out;
    fault *failure;
    link_callback *done;
    void *context;
} history;

static json_t *attach(history *h, json_t *hash, const char *extension) {
    json_t *name = json_sprintf("%.12s.%s", json_string_value(hash), extension);
    json_object_set(h->attachments, json_string_value(name), hash);
    return name;
}

/* A session keeps a file that it holds, even if another was uploaded under its name. */
static fault *attach_files(history *h, json_t *record) {
    const char *name;
    json_t *hash;
    if (!json_object_get(record, "slots")) return NULL;
    json_object_foreach(json_object_get(record, "files"), name, hash) {
        json_t *known = json_object_get(h->attachments, name);
        if (!known) json_object_set(h->attachments, name, hash);
        else if (!json_equal(known, hash) && !json_object_get(h->held, name))
            return fault_new(FAULT_exists,
                             "the session has used two files named \"%s\", and a job can name only one; "
                             "download its checkpoint",
                             name);
    }
    h->held = json_object_get(record, "files");
    return NULL;
}

static void add_state(history *h, json_t *options, json_t *hash, json_t *entry) {
    json_object_set_new(entry, "state", attach(h, hash, "state"));
    json_object_update(entry, options);
    json_object_del(entry, "hash");
}

static void start_job(history *h, json_t *record) {
    json_t *create = json_object_get(record, "create"), *settings = json_object_get(create, "settings"), *value;
    if (!create) {
        h->job = json_pack("{so}", "checkpoint", attach(h, json_object_get(record, "file"), "npz"));
        return;
    }
    AUTO_FREE char *extension = memory_format("%s.glsl", json_string_at(create, "model"));
    h->job = json_pack("{so}", "model", attach(h, json_object_get(record, "file"), extension));
    json_object_update(h->job, settings);
    const char *key;
    void *next;
    /* Only those that a user has set outlast new source. */
    json_object_foreach_safe(json_object_get(settings, "params"), next, key, value) {
        if (!json_object_get(json_object_get(settings, "tuned"), key))
            json_object_del(json_object_get(settings, "params"), key);
    }
    static const char *const unwanted[] = {"tuned", "paused", "rate"};
    for (size_t i = 0; i < COUNT_OF(unwanted); i++) json_object_del(h->job, unwanted[i]);
    if (!json_whole_at(h->job, "count")) json_object_del(h->job, "count");
    if (json_is_null(json_object_get(h->job, "size"))) json_object_del(h->job, "size");
    if (json_object_get(record, "state"))
        add_state(h, json_object_get(create, "state"), json_object_get(record, "state"), h->job);
}

/* Without its step. It is empty for a change that doesn't affect the run. */
static json_t *entry_of(history *h, json_t *record) {
    json_t *change = json_object_get(record, "change"), *hash = json_object_get(record, "file"), *entry = json_object();
    json_t *upload = json_object_get(change, "upload");
    if (upload)
        json_object_set_new(
            entry, "upload",
            json_pack("{sOso}", "field", json_object_get(upload, "field"), "file", attach(h, hash, "upload")));
    else if (json_object_get(change, "state")) add_state(h, json_object_get(change, "state"), hash, entry);
    else if (hash) json_object_set_new(entry, "source", attach(h, hash, "glsl"));
    else json_object_update(entry, change);
    json_object_del(entry, "paused");
    json_object_del(entry, "rate");
    return entry;
}

static json_t *schedule(history *h, uint64_t step, json_t *entry) {
    json_t *stamped = json_pack("{sI}", "step", (json_int_t)step);
    json_object_update(stamped, entry);
    json_array_append_new(h->schedule, stamped);
    return stamped;
}

static bool resets(json_t *record) { return json_object_get(json_object_get(record, "change"), "reset"); }

/* Of what came before a reset, only the settings, the source and the uploads of step 0 matter, and none of the steps.
 * The job does them all at its first step, `start`. */
static fault *fold(history *h, json_t *records, size_t first, size_t last_reset, uint64_t start) {
    json_auto_t *reset = json_pack("{sb}", "reset", true);
    bool plain = json_object_get(h->job, "model") && !json_object_get(h->job, "state"), at_zero = start == 0;
    json_t *merged = plain ? h->job : NULL;
    for (size_t i = first + 1; i < last_reset; i++) {
        json_t *record = json_array_get(records, i), *change = json_object_get(record, "change");
        bool has_file = json_object_get(record, "file"), data = has_file && !json_object_get(change, "source");
        if (!change || resets(record) || (data && json_whole_at(record, "step"))) continue;
        if (data && !at_zero) schedule(h, start, reset);
        at_zero |= data;
        TRY(attach_files(h, record));
        json_auto_t *entry = entry_of(h, record);
        if (merged && !has_file) json_object_update_recursive(merged, entry);
        else if (json_object_size(entry)) merged = schedule(h, start, entry);
        if (has_file) merged = NULL;
    }
    if (merged != h->job) schedule(h, start, reset);
    return NULL;
}

static fault *build_job(history *h, json_t *records) {
    size_t first = 0, last_reset = 0, end = 0;
    bool damaged = false;
    for (json_t *record; (record = json_array_get(records, end)) && json_whole_at(record, "n") <= h->serial; end++) {
        if (record_starts_run(record)) first = last_reset = end;
        if (resets(record)) last_reset = end;
        damaged = json_object_get(record, "damaged") || (damaged && first != end);
    }
    json_t *base = json_array_get(records, first);
    if (damaged || !record_starts_run(base))
        return fault_new(FAULT_storage,
                         "the session's log is damaged; download its checkpoint, or fork it to start a new log");
    start_job(h, base);
    TRY(attach_files(h, base));
    uint64_t offset = last_reset > first ? json_whole_at(base, "step") : 0;
    if (last_reset > first) TRY(fold(h, records, first, last_reset, offset));
    for (size_t i = last_reset + 1; i < end; i++) {
        json_t *record = json_array_get(records, i);
        TRY(attach_files(h, record));
        json_auto_t *entry = entry_of(h, record);
        if (json_object_size(entry)) schedule(h, offset + json_whole_at(record, "step"), entry);
    }
    uint64_t steps = offset + h->step;
    json_object_update_new(h->job, json_pack("{sIsO}", "steps", (json_int_t)steps, "schedule", h->schedule));
    return NULL;
}

static fault *write_text(blob *out, const char *text) { return blob_append(out, text, strlen(text)); }

static fault *write_attachment(history *h, const char *name, json_t *hash) {
    AUTO_FREE char *path = journal_file_path(h->journal, json_string_value(hash));
    AUTO_BLOB blob *file = NULL;
    TRY(blob_open(path, &file));
    TRY(blob_map(file));
    json_auto_t *source =
        strstr(name, ".glsl") && !memchr(file->data, 0, file->size) ? json_stringn(file->data, file->size) : NULL;
    AUTO_FREE char *quoted = source ? json_text(source, false) : NULL;
    AUTO_FREE char *start =
        memory_format("\n    \"%s\": {%s%s", name, source ? "\"text\": " : "\"base64\": \"", source ? quoted : "");
    TRY(write_text(h->out, start));
    AUTO_FREE char *encoded = memory_new(2UL * BASE64_CHUNK);
    for (size_t at = 0; !source && at < file->size; at += BASE64_CHUNK) {
        lws_b64_encode_string(file->data + at, (int)MIN(file->size - at, BASE64_CHUNK), encoded, 2 * BASE64_CHUNK);
        TRY(write_text(h->out, encoded));
    }
    return write_text(h->out, source ? "}" : "\"}");
}

static fault *write_job(history *h) {
    json_auto_t *records = NULL;
    TRY(journal_read(h->journal, &records, NULL));
    TRY(build_job(h, records));
    AUTO_FREE char *text = json_text(h->job, true);
    /* The attachments, which may be large, take the place of its closing brace. */
    TRY(blob_from(text, strlen(text) - strlen("\n}\n"), &h->out));
    const char *name, *separator = ",\n  \"attachments\": {";
    json_t *hash;
    json_object_foreach(h->attachments, name, hash) {
        TRY(write_text(h->out, separator));
        TRY(write_attachment(h, name, hash));
        separator = ",";
    }
    return write_text(h->out, "\n  }\n}\n");
}

static void run(pool_job *base) {
    history *h = (history *)base;
    h->schedule = json_array();
    h->attachments = json_object();
    h->failure = write_job(h);
    json_decref(h->job);
    json_decref(h->schedule);
    json_decref(h->attachments);
}

static void on_written(pool_job *base) {
    AUTO_FREE history *h = (history *)base;
    json_auto_t *result = json_pack("{sI}", "step", (json_int_t)h->step);
    h->done(h->context, &(link_reply){h->failure, result, h->out});
    json_decref(h->failure);
    blob_free(&h->out);
    journal_release(&h->journal);
}

fault *session_log(session *s, link_callback *done, void *context) {
    history *h = memory_new(sizeof *h);
    *h = (history){{.run = run, .done = on_written},
                   journal_hold(s->journal),
                   s->journal->stamped,
                   json_whole_at(s->state, "step"),
                   .done = done,
                   .context = context};
    pool_submit(&h->base);
    return NULL;
}
