#include "stream/feed.h"

#include "formats/picture.h"

#include <stdlib.h>
#include <sys/param.h>

/* A picture is drawn while the one before is encoded. */
enum { PICTURES_IN_FLIGHT = 2 };
/* Further feeds wait their turn in the daemon, so that the API's requests don't queue behind all of them. */
enum { REQUESTS_PER_SESSION = 16 };
/* A coarse picture that stands this long is sent again, sharp. */
#define STILL_SECONDS 0.25

typedef struct {
    feed *feed;
    blob *memory; /* What the worker writes into. */
    uint64_t edition;
    bool key;
    double sent;
} request;

static LIST_HEAD(, feed) feeds = LIST_HEAD_INITIALIZER(feeds);
static feed_listener *observer;
static uint64_t last_ticket;

void feed_observe(feed_listener *listener) { observer = listener; }

feed *feed_find(const session *s, json_t *form, const feed *except, int *count) {
    feed *f, *found = NULL;
    LIST_FOREACH(f, &feeds, entry) {
        if (f->session != s || f == except || f->failure || !f->viewers || !json_equal(f->form, form)) continue;
        if (!found || f->viewers >= found->viewers) found = f;
        if (count) ++*count;
    }
    return found;
}

fault *feed_create(session *s, json_t *form, const feed *before, feed **out) {
    bool taken[PICTURE_MAX_FEEDS] = {false};
    int number = 0;
    feed *f;
    LIST_FOREACH(f, &feeds, entry) taken[f->number] |= f->session == s;
    while (number < PICTURE_MAX_FEEDS && taken[number]) number++;
    if (number == PICTURE_MAX_FEEDS)
        return fault_new(FAULT_too_many,
                         "a session has at most %d different streams; viewers with the same options share one",
                         PICTURE_MAX_FEEDS);
    json_t *format = json_object_get(form, "format");
    f = *out = memory_new(sizeof *f);
    *f = (feed){.session = s,
                .form = json_incref(form),
                .pictures = picture_is_format(format),
                .chained = json_string_is(format, "vp8"),
                .number = number,
                .edition = 1,
                .pace = before ? before->pace : (pace){0}};
    LIST_INSERT_HEAD(&feeds, f, entry);
    return NULL;
}

static void ignore_reply(void *unused, link_reply *reply) {}

static void free_if_unused(feed *f) {
    if (f->viewers || f->requests) return;
    LIST_REMOVE(f, entry);
    /* If this doesn't get through, the encoder stays until another feed takes the number. */
    if (f->chained && f->session->link)
        json_decref(link_call(f->session->link, json_pack("{sssi}", "op", "forget", "feed", f->number), NULL,
                              ignore_reply, NULL));
    for (int i = 0; i < FEED_BACKLOG; i++) feed_release(f, &f->frames[i]);
    blob_free(&f->spare);
    json_decref(f->form);
    json_decref(f->failure);
    free(f);
}

void feed_enter(feed *f) { f->viewers++; }

void feed_leave(feed *f) {
    if (!--f->viewers) f->ticket = 0;
    free_if_unused(f);
}

void feed_reform(feed *f, json_t *form) {
    json_decref(f->form);
    f->form = json_incref(form);
    f->edition++;
}

frame_stamp feed_stamp(const feed *f) {
    return (frame_stamp){f->session->version, f->edition + (f->pictures ? f->session->look : 0)};
}

static bool covers(frame_stamp a, frame_stamp b) { return a.version >= b.version && a.edition >= b.edition; }

bool feed_is_current(const feed *f, const frame *fr) { return fr && covers(fr->stamp, feed_stamp(f)); }

frame *feed_frame(const feed *f, uint64_t index) {
    frame *fr = f->frames[index % FEED_BACKLOG];
    return fr && fr->index == index ? fr : NULL;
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

/* A chain keeps what its viewers may have yet to send. */
static void keep(feed *f, frame *fr) {
    uint64_t kept = !f->chained ? 1 : f->viewers > 1 ? FEED_BACKLOG : PICTURES_IN_FLIGHT;
    fr->index = ++f->frame_count;
    for (int i = 0; i < FEED_BACKLOG; i++)
        if (f->frames[i] && f->frames[i]->index + kept <= fr->index) feed_release(f, &f->frames[i]);
    f->frames[fr->index % FEED_BACKLOG] = fr;
    f->asked.version = MAX(f->asked.version, fr->stamp.version);
}

static fault *accept_frame(request *r, json_t *result) {
    feed *f = r->feed;
    json_t *header = json_object_get(result, "header");
    size_t size = json_whole_at(result, "size");
    frame_stamp stamp = {json_whole_at(result, "version"), r->edition};
    TRY(blob_map(r->memory));
    if (!json_is_object(header) || (size && FEED_HEADROOM + size > r->memory->size))
        return fault_new(FAULT_worker_failed, "the worker sent a malformed frame");
    /* Two pictures in flight may show the same state, or overtake each other. */
    const frame *latest = feed_frame(f, f->frame_count);
    if (!f->chained && latest && covers(latest->stamp, stamp)) return NULL;
    frame *fr = memory_new(sizeof *fr);
    *fr = (frame){.references = 1,
                  .memory = r->memory,
                  .size = size,
                  .header = json_incref(header),
                  .stamp = stamp,
                  .key = !f->chained || json_is_true(json_object_get(header, "key")),
                  .coarse = json_is_true(json_object_get(result, "coarse")),
                  .born = clock_now()};
    json_object_set_new(header, "cost_ms", json_milliseconds(fr->born - r->sent));
    r->memory = NULL;
    keep(f, fr);
    return NULL;
}

static void serve_queue(const session *s);

static void on_frame(void *context, link_reply *reply) {
    AUTO_FREE request *r = context;
    feed *f = r->feed;
    session *s = f->session;
    if (!f->failure) f->failure = reply->error ? json_incref(reply->error) : accept_frame(r, reply->result);
    blob_free(&r->memory);
    f->requests--;
    f->key_requests -= r->key;
    free_if_unused(f);
    serve_queue(s);
    observer(s);
}

static fault *send_request(feed *f) {
    AUTO_BLOB blob *memory = f->spare;
    f->spare = NULL;
    if (!memory) TRY(blob_create(&memory));
    json_t *message = json_pack("{sssisisbsb}", "op", "frame", "offset", FEED_HEADROOM, "feed", f->number, "key",
                                f->key, "sharp", f->sharp);
    json_object_update(message, f->form);
    request *r = memory_new(sizeof *r);
    *r = (request){f, memory, feed_stamp(f).edition, f->key, clock_now()};
    fault *failure = link_call(f->session->link, message, memory, on_frame, r);
    if (failure) {
        free(r);
        return failure;
    }
    memory = NULL;
    f->requests++;
    f->key_requests += f->key;
    if (f->key) f->last_key = clock_now();
    f->asked = feed_stamp(f);
    f->ticket = 0;
    f->key = f->sharp = false;
    return NULL;
}

static void serve_queue(const session *s) {
    while (s->link) {
        feed *f, *first = NULL;
        int requests = 0;
        LIST_FOREACH(f, &feeds, entry) {
            if (f->session != s) continue;
            requests += f->requests;
            if (f->ticket && (!first || f->ticket < first->ticket)) first = f;
        }
        if (!first || requests >= REQUESTS_PER_SESSION) return;
        /* A busy worker's next report brings another try, and a dead one is noticed through its session. */
        json_auto_t *failure = send_request(first);
        if (failure) return;
    }
}

/* Seconds until the latest frame has stood long enough to count as a still. */
static double until_still(const feed *f) {
    const frame *latest = feed_frame(f, f->frame_count);
    if (!f->chained || f->requests || !feed_is_current(f, latest) || session_runs(f->session)) return INFINITY;
    return latest->born + STILL_SECONDS - clock_now();
}

double feed_ask(feed *f, double fps, bool key) {
    f->key |= key && !f->key_requests;
    if (f->ticket) serve_queue(f->session);
    if (f->ticket || f->failure || f->requests >= (f->pictures ? PICTURES_IN_FLIGHT : 1)) return INFINITY;
    const frame *latest = feed_frame(f, f->frame_count);
    double still = until_still(f), wait = 0;
    if (!f->key && covers(f->asked, feed_stamp(f))) wait = latest && latest->coarse ? still : INFINITY;
    /* Outside a chain, each viewer keeps its own pace, and only asking ahead needs holding back. */
    if (f->chained || f->requests) wait = fmax(wait, pace_wait(&f->pace, fps));
    if (wait > 0) return wait;
    pace_count(&f->pace, fps);
    f->sharp = still <= 0;
    f->ticket = ++last_ticket;
    serve_queue(f->session);
    return INFINITY;
}
