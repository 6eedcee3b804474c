#include "api/listener.h"

#include "api/access.h"

#include <errno.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>

/* The numeric HOST:PORT of an address. */
static char *authority_of(const struct sockaddr *address, socklen_t size) {
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    getnameinfo(address, size, host, sizeof host, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
    return memory_format(address->sa_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
}

static fault *bind_to(const struct addrinfo *found, bool loopback_only, listener *l) {
    AUTO_FREE char *wanted = authority_of(found->ai_addr, found->ai_addrlen);
    if (loopback_only && !access_is_loopback(wanted))
        return fault_new(FAULT_bad_value, "--no-auth works only on a loopback address, not on %s", wanted);
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    l->fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (l->fd < 0 || setsockopt(l->fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(l->fd, found->ai_addr, found->ai_addrlen) != 0 || listen(l->fd, SOMAXCONN) != 0 ||
        getsockname(l->fd, (struct sockaddr *)&bound, &size) != 0)
        return fault_new(FAULT_internal, "can't listen on %s: %s; choose another address with --listen", wanted,
                         strerror(errno));
    l->authority = authority_of((struct sockaddr *)&bound, size);
    return NULL;
}

fault *listener_open(const char *address, bool loopback_only, listener *l) {
    const char *colon = strrchr(address, ':');
    char *end = NULL;
    long port = colon ? strtol(colon + 1, &end, 10) : -1;
    if (port < 0 || port > 65535 || *end || end == colon + 1 || colon == address)
        return fault_new(FAULT_bad_value, "--listen needs HOST:PORT, such as 127.0.0.1:8470, not \"%s\"", address);
    int bracket = *address == '[' && colon[-1] == ']';
    AUTO_FREE char *host = memory_format("%.*s", (int)(colon - address) - 2 * bracket, address + bracket);
    struct addrinfo *found;
    int error = getaddrinfo(host, colon + 1, &(struct addrinfo){.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV},
                            &found);
    if (error) return fault_new(FAULT_bad_value, "--listen can't use the host \"%s\": %s", host, gai_strerror(error));
    fault *f = bind_to(found, loopback_only, l);
    freeaddrinfo(found);
    return f;
}
