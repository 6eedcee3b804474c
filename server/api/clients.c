#include "api/clients.h"

#include "base/clock.h"

#include <stdlib.h>
#include <sys/queue.h>

/* Only a transfer that has taken longer than this gives way to another. */
#define PATIENCE_SECONDS 10

typedef struct client {
    int socket;
    bool trusted, dropped;
    const request *request;
    size_t held;
    double holding_since;
    TAILQ_ENTRY(client) entry;
} client;

size_t clients_memory;

/* In the order of their last requests. It leaves out those that have been dropped. */
static TAILQ_HEAD(, client) clients = TAILQ_HEAD_INITIALIZER(clients);
static size_t count, held;

static client *client_of(const request *r) {
    return MHD_get_connection_info(r->connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static void release(client *c) {
    held -= c->held;
    c->held = 0;
}

static void unlist(client *c) {
    if (c->dropped) return;
    c->dropped = true;
    TAILQ_REMOVE(&clients, c, entry);
    count--;
    release(c);
}

/* libmicrohttpd then sees the end of the connection, and closes it. */
static void drop(client *c) {
    shutdown(c->socket, SHUT_RDWR);
    unlist(c);
}

static bool waits_for_us(const client *c) { return c->request && c->request->suspended; }

static int worth(const client *c) { return !c->trusted ? 0 : !c->request ? 1 : 2; }

static void make_room(void) {
    client *c, *least = NULL;
    TAILQ_FOREACH(c, &clients, entry) {
        if (!waits_for_us(c) && (!least || worth(c) < worth(least))) least = c;
    }
    if (least) drop(least);
}

void clients_notify(void *unused, struct MHD_Connection *connection, void **context,
                    enum MHD_ConnectionNotificationCode event) {
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
        unlist(*context);
        free(*context);
        return;
    }
    if (count >= CLIENTS_MAX) make_room();
    client *c = *context = memory_new(sizeof *c);
    c->socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    TAILQ_INSERT_TAIL(&clients, c, entry);
    count++;
}

void clients_begin(const request *r) {
    client *c = client_of(r);
    c->request = r;
    if (c->dropped) return;
    TAILQ_REMOVE(&clients, c, entry);
    TAILQ_INSERT_TAIL(&clients, c, entry);
}

void clients_trust(const request *r) { client_of(r)->trusted = true; }

fault *clients_hold(const request *r, size_t bytes) {
    client *own = client_of(r);
    for (client *c = TAILQ_FIRST(&clients), *next; c && held + bytes > clients_memory; c = next) {
        next = TAILQ_NEXT(c, entry);
        if (c != own && c->held && !waits_for_us(c) && clock_now() > c->holding_since + PATIENCE_SECONDS) drop(c);
    }
    /* An answer has been made already, so one that is alone goes out whatever its size. */
    if (own->dropped || (held + bytes > clients_memory && held > own->held))
        return fault_new(FAULT_overloaded,
                         "other uploads and downloads hold the %zu MiB that there are for them; try again",
                         clients_memory >> 20);
    if (!own->held) own->holding_since = clock_now();
    own->held += bytes;
    held += bytes;
    return NULL;
}

void clients_end(const request *r) {
    client *c = client_of(r);
    c->request = NULL;
    release(c);
}
