#include "stream/stream.h"

#include "base/loop.h"
#include "stream/viewer.h"

#include <fcntl.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>

/* When all places are taken, a viewer that has stalled for this long gives up its own. */
enum { MAX_VIEWERS = 512, PATIENCE_SECONDS = 10 };
/* The kernel takes no more than this for a socket until it has left. Its own limit, megabytes, would be seconds of
 * delay on a slow link. */
enum { MAX_UNSENT = 32 << 10 };

static struct lws_context *context;
static struct lws_vhost *host;
static viewer *viewers[MAX_VIEWERS];
static size_t viewer_count;
/* The viewer whose connection is being adopted. */
static viewer *arriving;
static stream_totals departed;

static void add_traffic(stream_totals *totals, const viewer *v) {
    totals->frames += v->seq;
    totals->bytes += v->bytes;
}

stream_totals stream_count(void) {
    stream_totals totals = departed;
    for (; totals.viewers < viewer_count; totals.viewers++) add_traffic(&totals, viewers[totals.viewers]);
    return totals;
}

static void forget(viewer *v) {
    add_traffic(&departed, v);
    size_t index = 0;
    while (viewers[index] != v) index++;
    viewers[index] = viewers[--viewer_count];
    viewer_detach(v);
    free(v);
}

static int on_socket(struct lws *socket, enum lws_callback_reasons reason, void *user, void *data, size_t size) {
    viewer *v = socket ? lws_get_opaque_user_data(socket) : NULL;
    if (reason == LWS_CALLBACK_SERVER_NEW_CLIENT_INSTANTIATED && arriving) {
        lws_set_opaque_user_data(socket, arriving);
        arriving = NULL;
    }
    if (!v) return 0;
    switch (reason) {
    case LWS_CALLBACK_ESTABLISHED:
        v->socket = socket;
        viewer_wake(v);
        return 0;
    case LWS_CALLBACK_TIMER: viewer_wake(v); return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE: return viewer_write(v) ? 0 : -1;
    case LWS_CALLBACK_RECEIVE: viewer_receive(v, data, size); return 0;
    case LWS_CALLBACK_CLOSED:
    case LWS_CALLBACK_WSI_DESTROY:
        lws_set_opaque_user_data(socket, NULL);
        forget(v);
        return 0;
    case LWS_CALLBACK_HTTP: return -1;
    default: return 0;
    }
}

static void on_session(session *s, bool gone) {
    for (size_t i = 0; i < viewer_count; i++) {
        if (viewers[i]->session != s) continue;
        if (!gone) viewer_wake(viewers[i]);
        else if (s->dropped) viewer_close(viewers[i], LWS_CLOSE_STATUS_GOINGAWAY, "the session was deleted");
        else viewer_close(viewers[i], LWS_CLOSE_STATUS_UNEXPECTED_CONDITION, "the session is being restarted");
    }
}

static void on_frame(session *s) { on_session(s, false); }

fault *stream_start(void) {
    static const struct lws_protocols protocols[] = {
        {.name = "shoal", .callback = on_socket, .rx_buffer_size = 4096, .tx_packet_size = 1 << 20},
        {0},
    };
    /* By default a pong is due within 10 s, but a slow client may take far longer to read as far as the ping. TCP
     * itself ends a connection whose peer has gone. */
    static const lws_retry_bo_t pings = {.secs_since_valid_ping = 300, .secs_since_valid_hangup = UINT16_MAX};
    lws_set_log_level(0, NULL);
    struct lws_context_creation_info info = {.port = CONTEXT_PORT_NO_LISTEN_SERVER,
                                             .protocols = protocols,
                                             .retry_and_idle_policy = &pings,
                                             .gid = (__typeof__(info.gid))-1,
                                             .uid = (__typeof__(info.uid))-1,
                                             .options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS};
    context = lws_create_context(&info);
    host = context ? lws_create_vhost(context, &info) : NULL;
    lws_sock_file_fd_type loop = {.filefd = fcntl(loop_fd(), F_DUPFD_CLOEXEC, 0)};
    if (!host || !lws_adopt_descriptor_vhost(host, LWS_ADOPT_RAW_FILE_DESC, loop, "shoal", NULL))
        return fault_new(FAULT_internal, "libwebsockets failed to start");
    session_observe(on_session);
    feed_observe(on_frame);
    return NULL;
}

void stream_wait(void) { lws_service(context, 0); }

static void make_room(void) {
    viewer *worst = viewers[0];
    for (size_t i = 1; i < viewer_count; i++)
        if (viewer_stall(viewers[i]) > viewer_stall(worst)) worst = viewers[i];
    if (viewer_stall(worst) > PATIENCE_SECONDS)
        lws_set_timeout(worst->socket, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
}

fault *stream_adopt(int connection, const char *key, session *s, const stream_options *options) {
    if (viewer_count == MAX_VIEWERS) make_room();
    if (viewer_count == MAX_VIEWERS)
        return fault_new(FAULT_too_many, "the daemon serves at most %d viewers", MAX_VIEWERS);
    seat taken = {0};
    TRY(seat_take(&taken, s, options->form));
    int fd = fcntl(connection, F_DUPFD_CLOEXEC, 0);
    if (fd < 0) {
        seat_leave(&taken);
        return fault_new(FAULT_overloaded, "the daemon has run out of descriptors");
    }
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){MAX_UNSENT}, sizeof(int));
    viewer *v = arriving = viewers[viewer_count++] = memory_new(sizeof *v);
    *v = (viewer){.session = s, .seat = taken, .options = *options, .opened = clock_now(), .served = clock_now()};
    json_incref(options->form);
    /* The request has been read and checked, so the handshake needs no more of it than this. */
    AUTO_FREE char *request =
        memory_format("GET / HTTP/1.1\r\nHost: shoal\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                      "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: %s\r\n\r\n",
                      key);
    lws_adopt_socket_vhost_readbuf(host, fd, request, strlen(request));
    if (arriving) forget(arriving);
    arriving = NULL;
    return NULL;
}

void stream_stop(void) {
    if (context) lws_context_destroy(context);
}
