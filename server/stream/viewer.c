#include "stream/viewer.h"

#include <string.h>
#include <sys/param.h>

/* libwebsockets copies whatever the socket refuses, so a fragment bounds what a stalled client costs. */
enum { FRAGMENT = 256 << 10, WRITES_PER_TURN = 4, CLOSE_SECONDS = 10 };
enum { CLOSE_RESTART = 1012, CLOSE_NO_ROOM = 1013 };

_Static_assert(FEED_HEADROOM >= LWS_PRE, "a frame needs room for the WebSocket header");

void viewer_detach(viewer *v) {
    feed_release(v->seat.feed, &v->sending);
    seat_leave(&v->seat);
    json_decref(v->options.form);
    json_decref(v->ping);
    v->options.form = v->ping = NULL;
    v->session = NULL;
}

void viewer_close(viewer *v, int code, const char *reason) {
    if (v->close_code) return;
    size_t length = strnlen(reason, VIEWER_MAX_REASON);
    while (length && (reason[length] & 0xc0) == 0x80) length--; /* It must stay UTF-8. */
    memcpy(v->close_reason, reason, length);
    v->close_code = (enum lws_close_status)code;
    viewer_detach(v);
    if (!v->socket) return;
    lws_set_timeout(v->socket, PENDING_TIMEOUT_USER_OK, CLOSE_SECONDS);
    lws_callback_on_writable(v->socket);
}

static void close_for(viewer *v, const fault *f) {
    json_t *field = json_object_get(f, "field");
    if (json_string_is(field, "color") || json_string_is(field, "colormap")) {
        viewer_close(v, CLOSE_RESTART, "the session's new source lacks the field that this stream is coloured by");
        return;
    }
    switch (v->session->lost ? FAULT_worker_failed : fault_code_of(f)) {
    case FAULT_no_picture: viewer_close(v, CLOSE_RESTART, "the session's new source has no picture"); break;
    case FAULT_no_field: viewer_close(v, CLOSE_RESTART, "the session's new source has no positions"); break;
    case FAULT_bad_value: viewer_close(v, CLOSE_RESTART, "the session's new source has strands; use u16"); break;
    case FAULT_does_not_fit:
    case FAULT_too_many:
    case FAULT_overloaded: viewer_close(v, CLOSE_NO_ROOM, fault_message(f)); break;
    default:
        viewer_close(v, LWS_CLOSE_STATUS_UNEXPECTED_CONDITION, f ? fault_message(f) : "the session's worker failed");
    }
}

static bool owes_event(const viewer *v) { return !v->greeted || v->ping || v->revision != v->session->revision; }

static bool window_is_full(const viewer *v) {
    return v->options.window && v->seq - v->acknowledged >= v->options.window;
}

double viewer_stall(const viewer *v) {
    return v->socket && (!v->idle || window_is_full(v)) ? clock_now() - v->served : 0;
}

/* Makes the next frame `sending`, if it is time for one. It may close the viewer instead. */
static void take_frame(viewer *v) {
    seat *s = &v->seat;
    if (v->session->lost || s->feed->failure) {
        close_for(v, s->feed->failure);
        return;
    }
    if (window_is_full(v)) return;
    json_auto_t *refusal = v->reformed ? seat_reform(s, v->options.form) : NULL;
    if (refusal) {
        close_for(v, refusal);
        return;
    }
    if (v->wants_key) seat_need_key(s);
    v->reformed = v->wants_key = false;
    /* Within a chain, the feed keeps the pace. */
    double wait = s->feed->chained && s->shown ? 0 : pace_wait(&v->pace, v->options.fps);
    frame *fr = wait > 0 ? NULL : seat_next(s, v->options.fps, &wait);
    if (fr) v->sending = feed_retain(fr);
    else if (isfinite(wait)) lws_set_timer_usecs(v->socket, (lws_usec_t)(wait * 1e6) + 1);
}

/* Only a client with room in its socket asks for frames, so a stalled one costs none. */
void viewer_wake(viewer *v) {
    if (!v->socket) return;
    if (v->idle && v->session && !owes_event(v)) take_frame(v);
    v->idle = v->idle && v->session && !v->sending && !owes_event(v);
    if (!v->idle) lws_callback_on_writable(v->socket);
}

/* A frame's header is padded, follows its length, and leaves the message open for a payload. */
static bool write_json(viewer *v, json_t *value, bool frame_header) {
    AUTO_FREE char *text = json_text(value, false);
    size_t length = strlen(text), lead = frame_header ? 4 : 0;
    uint32_t padded = (uint32_t)(frame_header ? roundup(length, 4UL) : length);
    AUTO_FREE unsigned char *buffer = memory_new(LWS_PRE + lead + padded + 1);
    memcpy(buffer + LWS_PRE, &padded, lead);
    snprintf((char *)buffer + LWS_PRE + lead, padded + 1, "%-*s", (int)padded, text);
    return lws_write(v->socket, buffer + LWS_PRE, lead + padded,
                     frame_header ? LWS_WRITE_BINARY | (v->sending ? LWS_WRITE_NO_FIN : 0) : LWS_WRITE_TEXT) >= 0;
}

static json_t *sent_ms(const viewer *v) { return json_milliseconds(clock_now() - v->opened); }

static bool write_event(viewer *v) {
    const session *s = v->session;
    if (v->greeted && v->ping) {
        json_auto_t *pong = json_pack("{sssoso}", "event", "pong", "ping", v->ping, "sent_ms", sent_ms(v));
        v->ping = NULL;
        return write_json(v, pong, false);
    }
    if (v->greeted && v->change_count < s->change_count) {
        if (s->change_count - v->change_count > SESSION_CHANGES_KEPT)
            v->change_count = s->change_count - SESSION_CHANGES_KEPT;
        return write_json(v, s->changes[v->change_count++ % SESSION_CHANGES_KEPT], false);
    }
    v->greeted = true;
    v->revision = s->revision;
    v->change_count = s->change_count;
    json_auto_t *event = json_pack("{sssoso}", "event", "session", "session", session_json(s), "sent_ms", sent_ms(v));
    return write_json(v, event, false);
}

static bool write_header(viewer *v) {
    pace_count(&v->pace, v->options.fps);
    json_auto_t *header = json_pack("{sIso}", "seq", (json_int_t)++v->seq, "sent_ms", sent_ms(v));
    json_object_update_missing(header, v->sending->header);
    v->bytes += v->sending->size;
    if (!v->sending->size) feed_release(v->seat.feed, &v->sending);
    v->begun = v->sending != NULL;
    v->sent = 0;
    return write_json(v, header, true);
}

static bool write_fragment(viewer *v) {
    unsigned char *at = (unsigned char *)v->sending->memory->data + FEED_HEADROOM + v->sent, saved[LWS_PRE];
    size_t size = MIN(FRAGMENT, v->sending->size - v->sent);
    v->sent += size;
    bool last = v->sent == v->sending->size;
    /* The header goes just before the fragment, over bytes that other viewers have yet to send. */
    memcpy(saved, at - LWS_PRE, LWS_PRE);
    int written = lws_write(v->socket, at, size, LWS_WRITE_CONTINUATION | (last ? 0 : LWS_WRITE_NO_FIN));
    memcpy(at - LWS_PRE, saved, LWS_PRE);
    v->begun = !last;
    if (last) feed_release(v->seat.feed, &v->sending);
    return written >= 0;
}

bool viewer_write(viewer *v) {
    for (int i = 0; i < WRITES_PER_TURN && (i == 0 || !lws_send_pipe_choked(v->socket)); i++) {
        if (v->session && !v->sending && !owes_event(v)) take_frame(v);
        if (!v->session) {
            lws_close_reason(v->socket, v->close_code, (unsigned char *)v->close_reason, strlen(v->close_reason));
            return false;
        }
        v->idle = !v->sending && !owes_event(v);
        if (v->idle) return true;
        if (v->sending) v->served = clock_now();
        if (!(!v->sending ? write_event : v->begun ? write_fragment : write_header)(v)) return false;
    }
    lws_callback_on_writable(v->socket);
    return true;
}

static fault *follow(viewer *v) {
    json_auto_t *message = NULL;
    if (lws_frame_is_binary(v->socket)) return fault_new(FAULT_bad_request, "a message must be text, not binary");
    TRY(json_parse(v->message, v->message_size, &message));
    TRY(options_update(v->session, message, &v->options));
    if (json_whole_at(message, "ack") > v->seq) return check_fault("ack", "must be the seq of a frame that was sent");
    v->acknowledged = MAX(v->acknowledged, json_whole_at(message, "ack"));
    v->reformed = true;
    v->wants_key |= json_is_true(json_object_get(message, "key"));
    if (!json_object_get(message, "ping")) return NULL;
    json_decref(v->ping);
    v->ping = json_incref(json_object_get(message, "ping"));
    return NULL;
}

void viewer_receive(viewer *v, const char *data, size_t size) {
    if (v->close_code) return;
    if (size > sizeof v->message - v->message_size) {
        viewer_close(v, LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE, "a message may have at most 1024 bytes");
        return;
    }
    if (size) memcpy(v->message + v->message_size, data, size);
    v->message_size += size;
    if (!lws_is_final_fragment(v->socket)) return;

    json_auto_t *refusal = follow(v);
    v->message_size = 0;
    if (refusal) viewer_close(v, LWS_CLOSE_STATUS_POLICY_VIOLATION, fault_message(refusal));
    else viewer_wake(v);
}
