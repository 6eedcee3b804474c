#include "api/http.h"

#include "api/clients.h"
#include "api/routes.h"
#include "base/loop.h"
#include "session/home.h"
#include "session/session.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { IDLE_SECONDS = 120, CLOSING_CONNECTIONS = 100, CONNECTION_MEMORY = 256 << 10 };
/* Many clients read no answer until they have sent their whole body, so a refused body is read up to this size. */
enum { MAX_DISCARDED = 64 << 20 };

static struct MHD_Daemon *server;
static loop_watch sockets, timer;
/* No handler runs then: it might defer its request, and libmicrohttpd aborts if it is stopped with one. */
static bool stopping;

static void refuse(request *r, fault *f) {
    if (!f) return;
    request_send_fault(r, f);
    json_decref(f);
}

static fault *check_size(const request *r, size_t size) {
    if (size <= r->body_limit) return NULL;
    fault *f = fault_new(FAULT_too_large, "the body may have at most %zu bytes%s", r->body_limit,
                         r->body_limit == clients_memory ? ", the daemon's --transfer-memory"
                         : r->route->body == BODY_FIELD  ? "; an upload has the shape of a download"
                                                         : "");
    return fault_with(f, "max", json_integer((json_int_t)r->body_limit));
}

static size_t declared_size(const request *r) {
    const char *length = request_header(r, "Content-Length");
    return length ? strtoull(length, NULL, 10) : 0;
}

/* libmicrohttpd misses a close that arrives together with data, and would hold the body until it times out. */
static bool abandoned(const request *r) {
    return r->received < declared_size(r) && recv(request_socket(r), &(char){0}, 1, MSG_PEEK | MSG_DONTWAIT) == 0;
}

static enum MHD_Result begin(request *r, const char *method, const char *path) {
    size_t declared = declared_size(r);
    clients_begin(r);
    routes_admit(r, method, path);
    if (!r->response) refuse(r, check_size(r, declared));
    if (!r->response && r->body) refuse(r, home_check_room(declared));
    if (r->response && (declared > MAX_DISCARDED || request_header(r, "Expect")))
        return MHD_queue_response(r->connection, r->status, r->response);
    return MHD_YES;
}

static fault *keep(request *r, const char *data, size_t size) {
    TRY(check_size(r, r->received));
    if (r->route->body != BODY_JSON) TRY(clients_hold(r, size));
    if (!r->body) TRY(blob_create(&r->body));
    return blob_append(r->body, data, size);
}

static enum MHD_Result on_request(void *unused, struct MHD_Connection *connection, const char *path, const char *method,
                                  const char *version, const char *data, size_t *size, void **state) {
    request *r = *state;
    if (!r) {
        r = *state = memory_new(sizeof *r);
        r->connection = connection;
        return begin(r, method, path);
    }
    if (*size) {
        r->received += *size;
        if (!r->response) refuse(r, keep(r, data, *size));
        if (r->response) blob_free(&r->body);
        *size = 0;
        return r->received <= r->body_limit + MAX_DISCARDED && !abandoned(r) ? MHD_YES : MHD_NO;
    }
    if (!r->response) refuse(r, stopping ? session_stopping() : r->route->handle(r));
    /* With MHD_USE_TURBO this closes libmicrohttpd's descriptor without shutting the socket down. */
    if (r->handed_over) return MHD_NO;
    if (r->response) return MHD_queue_response(connection, r->status, r->response);
    r->suspended = true;
    MHD_suspend_connection(connection);
    return MHD_YES;
}

static void on_completed(void *unused, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode how) {
    request *r = *state;
    if (!r) return;
    clients_end(r);
    if (r->response) MHD_destroy_response(r->response);
    blob_free(&r->body);
    free(r->names[0]);
    free(r->names[1]);
    free(r);
    *state = NULL;
}

fault *http_start(int listener) {
    server = MHD_start_daemon(MHD_USE_EPOLL | MHD_USE_TURBO | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_request, NULL,
                              MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_NOTIFY_COMPLETED, on_completed, NULL,
                              MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_CONNECTION_LIMIT,
                              (unsigned)(CLIENTS_MAX + CLOSING_CONNECTIONS), MHD_OPTION_NOTIFY_CONNECTION,
                              clients_notify, NULL, MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY,
                              MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1, MHD_OPTION_END);
    if (!server) return fault_new(FAULT_internal, "libmicrohttpd failed to start");
    sockets.fd = MHD_get_daemon_info(server, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    loop_add(&sockets);
    loop_add_timer(&timer);
    return NULL;
}

void http_serve(void) {
    request_take_resumed();
    do MHD_run(server);
    while (request_take_resumed());
    MHD_UNSIGNED_LONG_LONG milliseconds;
    loop_set_timer(&timer, MHD_get_timeout(server, &milliseconds) == MHD_YES ? 1e-3 * (double)milliseconds : INFINITY);
}

static void serve(void *unused) { http_serve(); }

void http_refuse(void) {
    stopping = true;
    sockets.ready = timer.ready = serve;
}

void http_stop(void) {
    if (!server) return;
    MHD_quiesce_daemon(server);
    http_serve();
    MHD_stop_daemon(server);
}
