#include "stream/viewer.h"

#include "base/clock.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* libwebsockets copies whatever the socket refuses, so a fragment bounds what a stalled client costs. */
enum { FRAGMENT = 256 << 10, WRITES_PER_TURN = 4, CLOSE_SECONDS = 10, CLOSE_RESTART = 1012 };
/* A frame fetched for another viewer is good enough for this long. */
#define SHARED_FRAME_SECONDS 0.02

_Static_assert(FEED_HEADROOM >= LWS_PRE, "a frame needs room for the WebSocket header");

void viewer_detach(viewer *v) {
    feed_release(v->feed, &v->sending);
    feed_leave(&v->feed);
    v->session = NULL;
}

void viewer_close(viewer *v, enum lws_close_status code, const char *reason) {
    if (v->close_code) return;
    viewer_detach(v);
    v->close_code = code;
    v->close_reason = reason;
    if (!v->socket) return;
    lws_set_timeout(v->socket, PENDING_TIMEOUT_USER_OK, CLOSE_SECONDS);
    lws_callback_on_writable(v->socket);
}

static bool owes_event(const viewer *v) { return !v->greeted || v->revision != v->session->revision; }

static bool source_failed(const viewer *v) { return v->session->lost || feed_failure(v->feed); }

/* The frame to send now, if any. */
static frame *next_frame(viewer *v) {
    if (v->version == v->session->version || (v->window && v->seq - v->acknowledged >= v->window)) return NULL;
    double wait = v->due - clock_now();
    if (wait <= 0) return feed_peek(v->feed, v->version, v->seq ? SHARED_FRAME_SECONDS : 0);
    lws_set_timer_usecs(v->socket, (lws_usec_t)(wait * 1e6) + 1);
    return NULL;
}

void viewer_wake(viewer *v) {
    if (v->socket && (v->close_code || v->sending || owes_event(v) || source_failed(v) || next_frame(v)))
        lws_callback_on_writable(v->socket);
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

static bool write_event(viewer *v) {
    const session *s = v->session;
    if (v->greeted && v->change_count < s->change_count) {
        if (s->change_count - v->change_count > SESSION_CHANGES_KEPT)
            v->change_count = s->change_count - SESSION_CHANGES_KEPT;
        return write_json(v, s->changes[v->change_count++ % SESSION_CHANGES_KEPT], false);
    }
    v->greeted = true;
    v->revision = s->revision;
    v->change_count = s->change_count;
    json_auto_t *event = json_pack("{ssso}", "event", "session", "session", session_json(s));
    return write_json(v, event, false);
}

static bool start_frame(viewer *v, frame *fr) {
    v->sending = fr->size ? feed_retain(fr) : NULL;
    v->sent = 0;
    v->version = fr->version;
    /* Most of a period of slack keeps a stream in step with a session that runs at the same rate. */
    v->due = (v->seq ? fmax(v->due, clock_now() - 0.75 / v->fps) : clock_now()) + 1 / v->fps;
    json_auto_t *header = json_pack("{sI}", "seq", (json_int_t)++v->seq);
    json_object_update_missing(header, fr->header);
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
    if (last) feed_release(v->feed, &v->sending);
    return written >= 0;
}

static void close_for_failure(viewer *v) {
    fault_code code = fault_code_of(feed_failure(v->feed));
    if (code == FAULT_no_picture)
        viewer_close(v, (enum lws_close_status)CLOSE_RESTART, "the session's new source has no picture");
    else if (code == FAULT_no_field)
        viewer_close(v, (enum lws_close_status)CLOSE_RESTART, "the session's new source has no positions");
    else if (code == FAULT_bad_value)
        viewer_close(v, (enum lws_close_status)CLOSE_RESTART, "the session's new source has strands; use u16");
    else viewer_close(v, LWS_CLOSE_STATUS_UNEXPECTED_CONDITION, "the session's worker failed");
}

bool viewer_write(viewer *v) {
    for (int i = 0; i < WRITES_PER_TURN && (i == 0 || !lws_send_pipe_choked(v->socket)); i++) {
        if (!v->close_code && !v->sending && !owes_event(v) && source_failed(v)) close_for_failure(v);
        if (v->close_code) {
            lws_close_reason(v->socket, v->close_code, (unsigned char *)v->close_reason, strlen(v->close_reason));
            return false;
        }
        frame *fr = v->sending || owes_event(v) ? NULL : next_frame(v);
        if (!fr && !v->sending && !owes_event(v)) return true;
        if (!(fr ? start_frame(v, fr) : v->sending ? write_fragment(v) : write_event(v))) return false;
    }
    viewer_wake(v);
    return true;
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

    const check_rule rules[] = {{"ack", CHECK_WHOLE, .required = true, .max = (double)v->seq}, {0}};
    json_auto_t *message = json_loadb(v->message, v->message_size, 0, NULL);
    json_auto_t *refusal = message ? check_object(message, "", rules) : NULL;
    v->message_size = 0;
    if (!message || refusal || lws_frame_is_binary(v->socket)) {
        viewer_close(v, LWS_CLOSE_STATUS_POLICY_VIOLATION,
                     "expected {\"ack\": SEQ} with the seq of a frame that was sent");
        return;
    }
    v->acknowledged = MAX(v->acknowledged, json_whole_at(message, "ack"));
    viewer_wake(v);
}
