#include "api/access.h"

#include "base/check.h"
#include "base/file.h"
#include "base/shell.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>

enum { TOKEN_BYTES = 24, MAX_TOKEN = 256 };

static char *full_token, *view_token, *curl;

/* Such a token needs no escaping in a header, a link or curl's configuration. */
static bool well_formed(const char *token) {
    size_t length = strspn(token, CHECK_ALPHANUMERIC "-._~+/=");
    return length >= 1 && length <= MAX_TOKEN && !token[length];
}

/* A daemon must be able to start on a full disk. */
static fault *write_if_new(const char *path, const char *text) {
    AUTO_FREE char *old = NULL;
    struct stat status;
    json_auto_t *unread = file_read(path, strlen(text), &old, &(size_t){0});
    if (!unread && strcmp(old, text) == 0 && stat(path, &status) == 0 && !(status.st_mode & 077)) return NULL;
    return file_write(path, FILE_PRIVATE, text, strlen(text));
}

/* Takes `given` if there is one, or else the token in the file, or else a new one, and leaves it in the file. */
static fault *load_token(const char *folder, const char *name, const char *given, char **token) {
    AUTO_FREE char *path = memory_format("%s/%s", folder, name);
    size_t size;
    if (given) {
        *token = memory_format("%s", given);
    } else if (file_exists(path)) {
        TRY(file_read(path, MAX_TOKEN + 2, token, &size));
        (*token)[strcspn(*token, "\r\n")] = '\0';
    } else {
        unsigned char bytes[TOKEN_BYTES];
        if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
            return fault_new(FAULT_internal, "can't make a token: %s", strerror(errno));
        *token = memory_new(2 * TOKEN_BYTES + 1);
        for (size_t i = 0; i < TOKEN_BYTES; i++) sprintf(*token + 2 * i, "%02x", bytes[i]);
    }
    if (!well_formed(*token))
        return fault_new(FAULT_bad_value, "%s must hold 1 to %d letters, digits or characters from -._~+/=",
                         given ? "SHOAL_TOKEN" : path, MAX_TOKEN);
    AUTO_FREE char *line = memory_format("%s\n", *token);
    return write_if_new(path, line);
}

fault *access_require_tokens(const char *state_dir) {
    const char *given = getenv("SHOAL_TOKEN");
    TRY(load_token(state_dir, "token", given && *given ? given : NULL, &full_token));
    TRY(load_token(state_dir, "view-token", NULL, &view_token));
    AUTO_FREE char *path = memory_format("%s/curlrc", state_dir);
    AUTO_FREE char *text = memory_format("header = \"Authorization: Bearer %s\"\n", full_token);
    TRY(write_if_new(path, text));
    AUTO_FREE char *absolute = realpath(path, NULL);
    AUTO_FREE char *word = shell_word(absolute ? absolute : path);
    curl = memory_format("curl -K %s", word);
    return NULL;
}

const char *access_token(void) { return full_token; }

const char *access_view_token(void) { return view_token; }

const char *access_curl(void) { return curl ? curl : "curl"; }

bool access_is_loopback(const char *host) {
    bool bracketed = *host == '[';
    AUTO_FREE char *name =
        memory_format("%.*s", (int)strcspn(host + bracketed, bracketed ? "]" : ":"), host + bracketed);
    struct in_addr v4;
    struct in6_addr v6;
    if (bracketed) return inet_pton(AF_INET6, name, &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6);
    return strcasecmp(name, "localhost") == 0 ||
           (inet_pton(AF_INET, name, &v4) == 1 && ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET);
}

/* Its time depends on the length of `given` alone. */
static bool same_token(const char *given, const char *token) {
    size_t length = strlen(token), given_length = strlen(given);
    volatile unsigned difference = given_length != length;
    for (size_t i = 0; i < given_length; i++) difference |= (unsigned char)(given[i] ^ token[i % length]);
    return !difference;
}

static bool same_origin(const char *origin, const char *host) {
    size_t scheme = strncmp(origin, "http://", 7) == 0 ? 7 : strncmp(origin, "https://", 8) == 0 ? 8 : 0;
    return scheme && host && strcasecmp(origin + scheme, host) == 0;
}

fault *access_check(const access_claims *claims, access_level needed) {
    if (claims->origin && !same_origin(claims->origin, claims->host))
        return fault_new(FAULT_foreign_origin,
                         "pages from %.100s may not use this daemon; behind a proxy, pass the Host header on unchanged",
                         claims->origin);
    if (!full_token) {
        if (!claims->host || access_is_loopback(claims->host)) return NULL;
        return fault_new(FAULT_foreign_host,
                         "with --no-auth the Host must be localhost or a loopback address, not %.100s", claims->host);
    }
    if (needed == ACCESS_OPEN) return NULL;
    const char *header = claims->authorization;
    const char *given =
        header && strncasecmp(header, "Bearer ", 7) == 0 ? header + 7 + strspn(header + 7, " ") : claims->query_token;
    if (given && same_token(given, full_token)) return NULL;
    if (given && same_token(given, view_token))
        return needed == ACCESS_VIEW
                   ? NULL
                   : fault_new(FAULT_read_only, "this token is view-only: it can watch, but change nothing");
    return fault_new(FAULT_unauthorized,
                     "%s; send \"Authorization: Bearer TOKEN\" with the token in the daemon's state folder, "
                     "or use curl -K with the curlrc there (by default ~/.local/state/shoal/curlrc)",
                     given ? "the token is wrong" : "a token is needed");
}
