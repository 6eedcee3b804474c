#include "stream/seat.h"

/* A frame fetched for another viewer is good enough for this long. */
#define SHARED_FRAME_SECONDS 0.02
/* A viewer whose options have stayed the same for this long shares a feed again, if one has them. */
#define SETTLE_SECONDS 0.25

/* In a shared chain: how far a viewer may lag; how long it then stays away at first; and the least time between key
 * frames for viewers that join, and for those that lag but can't go elsewhere. */
#define MAX_LAG_SECONDS 0.4
#define FIRST_ABSENCE_SECONDS 10
#define JOINER_KEY_SECONDS 0.25
#define LAGGARD_KEY_SECONDS 2
enum { MAX_CHAINS_ALIKE = 4 };

static void start_over(seat *s) {
    s->shown = 0;
    s->floor = feed_stamp(s->feed);
    s->waiting = 0;
}

static void move(seat *s, feed *to) {
    feed_enter(to);
    seat_leave(s);
    s->feed = to;
    s->behind = false;
    start_over(s);
}

fault *seat_take(seat *s, session *watched, json_t *form) {
    feed *f = feed_find(watched, form, NULL, NULL);
    if (!f) TRY(feed_create(watched, form, s->feed, &f));
    move(s, f);
    return NULL;
}

void seat_leave(seat *s) {
    if (s->feed) feed_leave(s->feed);
    s->feed = NULL;
}

/* A viewer that is alone keeps its feed, and so its encoder, however often it moves the camera. */
fault *seat_reform(seat *s, json_t *form) {
    if (json_equal(s->feed->form, form)) return NULL;
    if (s->feed->viewers > 1) return seat_take(s, s->feed->session, form);
    feed_reform(s->feed, form);
    s->rejoin = clock_now() + SETTLE_SECONDS;
    return NULL;
}

/* Moving costs a key frame, so it waits until a new frame is needed anyway. */
static void rejoin(seat *s) {
    feed *f = s->feed;
    if (s->rejoin == 0 || clock_now() < s->rejoin || feed_is_current(f, feed_frame(f, f->frame_count))) return;
    s->rejoin = 0;
    feed *shared = f->viewers == 1 ? feed_find(f->session, f->form, f, NULL) : NULL;
    if (shared) move(s, shared);
}

void seat_need_key(seat *s) {
    s->behind |= s->feed->chained && s->shown;
    start_over(s);
}

/* A chain of its own goes at this viewer's pace, and spares the others its key frames. */
static void part_ways(seat *s) {
    feed *f = s->feed, *own = NULL;
    int alike = 0;
    feed_find(f->session, f->form, NULL, &alike);
    if (alike < MAX_CHAINS_ALIKE) json_decref(feed_create(f->session, f->form, f, &own));
    if (!own) return;
    move(s, own);
    s->patience = fmax(2 * s->patience, FIRST_ABSENCE_SECONDS);
    s->rejoin = clock_now() + s->patience;
}

/* The latest key frame that the viewer hasn't had, if it is recent enough. */
static frame *fresh_key(const seat *s) {
    const feed *f = s->feed;
    uint64_t index = f->frame_count;
    frame *fr;
    while ((fr = feed_frame(f, index)) && !fr->key) index--;
    if (!fr || index <= s->shown || fr->stamp.version < s->floor.version || fr->stamp.edition < s->floor.edition)
        return NULL;
    return feed_is_current(f, fr) || fr->born >= s->waiting - SHARED_FRAME_SECONDS ? fr : NULL;
}

static frame *next_in_chain(seat *s) {
    const feed *f = s->feed;
    if (!f->chained || !s->shown || s->shown == f->frame_count) return NULL;
    frame *next = feed_frame(f, s->shown + 1);
    if (next && (f->viewers == 1 || feed_frame(f, f->frame_count)->born - next->born <= MAX_LAG_SECONDS)) return next;
    seat_need_key(s);
    return NULL;
}

static double ask(seat *s, double fps) {
    feed *f = s->feed;
    if (!f->chained || s->shown) return feed_ask(f, fps, false);
    double gap = f->viewers == 1 ? 0 : s->behind && session_runs(f->session) ? LAGGARD_KEY_SECONDS : JOINER_KEY_SECONDS;
    double wait = f->last_key + gap - clock_now();
    return wait > 0 ? wait : feed_ask(f, s->served ? fps : INFINITY, true);
}

frame *seat_next(seat *s, double fps, double *wait) {
    rejoin(s);
    if (s->waiting == 0) s->waiting = clock_now();
    frame *fr = fresh_key(s);
    if (!fr) fr = next_in_chain(s);
    if (!fr) {
        if (s->behind && s->feed->viewers > 1) part_ways(s);
        if (s->waiting == 0) s->waiting = clock_now();
        *wait = ask(s, fps);
        return NULL;
    }
    s->shown = fr->index;
    s->waiting = 0;
    s->served = true;
    s->behind = false;
    return fr;
}
