#include "stream/feed.h"

#include "base/clock.h"

#include <stdlib.h>
#include <sys/queue.h>

/* Each one costs the session a readback a frame. */
enum { MAX_FEEDS_PER_SESSION = 16 };

struct feed {
    int references; /* Its viewers, and a request in flight. */
    session *session;
    json_t *form;
    feed_listener *listener;
    frame *latest;
    blob *filling; /* What the request in flight writes into. */
    blob *spare;   /* Kept because fresh pages cost more than the copy that fills them. */
    fault *failure;
    LIST_ENTRY(feed) entry;
};

static LIST_HEAD(, feed) feeds = LIST_HEAD_INITIALIZER(feeds);

fault *feed_join(session *s, json_t *form, feed_listener *listener, feed **out) {
    int others = 0;
    feed *f;
    LIST_FOREACH(f, &feeds, entry) {
        if (f->session == s && json_equal(f->form, form) && !f->failure) break;
        others += f->session == s;
    }
    if (!f) {
        if (others >= MAX_FEEDS_PER_SESSION)
            return fault_new(
                FAULT_too_many,
                "a session streams at most %d combinations of format, max_points, fields, field_bits, width and height",
                MAX_FEEDS_PER_SESSION);
        f = memory_new(sizeof *f);
        *f = (feed){.session = s, .form = json_incref(form), .listener = listener};
        LIST_INSERT_HEAD(&feeds, f, entry);
    }
    f->references++;
    *out = f;
    return NULL;
}

void feed_leave(feed **left) {
    feed *f = *left;
    *left = NULL;
    if (!f || --f->references) return;
    LIST_REMOVE(f, entry);
    feed_release(f, &f->latest);
    blob_free(&f->spare);
    json_decref(f->form);
    json_decref(f->failure);
    free(f);
}

frame *feed_retain(frame *fr) {
    fr->references++;
    return fr;
}

void feed_release(feed *f, frame **released) {
    frame *fr = *released;
    *released = NULL;
    if (!fr || --fr->references) return;
    blob_free(&f->spare);
    f->spare = fr->memory;
    json_decref(fr->header);
    free(fr);
}

static fault *accept_frame(feed *f, json_t *result) {
    json_t *header = json_object_get(result, "header");
    size_t size = json_whole_at(result, "size");
    TRY(blob_map(f->filling));
    if (!json_is_object(header) || (size && FEED_HEADROOM + size > f->filling->size))
        return fault_new(FAULT_worker_failed, "the worker sent a malformed frame");
    feed_release(f, &f->latest);
    f->latest = memory_new(sizeof *f->latest);
    *f->latest = (frame){1, f->filling, size, json_incref(header), f->session->version, clock_now()};
    f->filling = NULL;
    return NULL;
}

static void on_frame(void *context, link_reply *reply) {
    feed *f = context;
    f->failure = reply->error ? json_incref(reply->error) : accept_frame(f, reply->result);
    blob_free(&f->filling);
    if (f->references > 1) f->listener(f->session);
    feed_leave(&f);
}

static void request_frame(feed *f) {
    f->filling = f->spare;
    f->spare = NULL;
    fault *failure = f->filling ? NULL : blob_create(&f->filling);
    if (!failure) {
        json_t *request = json_pack("{sssi}", "op", "frame", "offset", FEED_HEADROOM);
        json_object_update(request, f->form);
        failure = link_call(f->session->link, request, f->filling, on_frame, f);
    }
    if (!failure) {
        f->references++;
        return;
    }
    /* A busy worker's next report brings another try, and a dead one is noticed through its session. */
    blob_free(&f->filling);
    json_decref(failure);
}

frame *feed_peek(feed *f, uint64_t after, double max_age) {
    frame *latest = f->latest;
    bool current = latest && latest->version == f->session->version;
    if (latest && latest->version > after && (current || clock_now() - latest->born <= max_age)) return latest;
    if (!current && !f->filling && !f->failure) request_frame(f);
    return NULL;
}

const fault *feed_failure(const feed *f) { return f->failure; }
