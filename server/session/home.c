#include "session/home.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

#define FORMAT "1\n"

static char *home;

char *home_path(const char *format, ...) {
    AUTO_FREE char *inside = NULL;
    va_list args;
    va_start(args, format);
    if (vasprintf(&inside, format, args) < 0) abort();
    va_end(args);
    return memory_format("%s/%s", home, inside);
}

static fault *lock(void) {
    AUTO_FREE char *path = home_path("lock");
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, FILE_PRIVATE);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0) return NULL;
    if (fd < 0 || errno != EWOULDBLOCK) return file_fault("lock", path);
    return fault_new(FAULT_exists,
                     "another daemon is using the state folder %s; stop it, or give this one a --state-dir", home);
}

static fault *check_format(void) {
    AUTO_FREE char *path = home_path("format");
    AUTO_FREE char *found = NULL;
    if (!file_exists(path)) return file_write(path, FILE_PRIVATE, FORMAT, strlen(FORMAT));
    TRY(file_read(path, 64, &found, &(size_t){0}));
    if (strcmp(found, FORMAT) == 0) return NULL;
    return fault_new(FAULT_bad_value, "%s names a format that this release doesn't know; use a later release", path);
}

fault *home_open(const char *folder) {
    TRY(file_make_folder(folder, FILE_PRIVATE));
    if (!(home = realpath(folder, NULL))) return file_fault("open", folder);
    TRY(lock());
    TRY(check_format());
    static const char *const parts[] = {"models", "files", "sessions", "recordings", "jobs"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        AUTO_FREE char *path = home_path("%s", parts[i]);
        TRY(file_make_folder(path, FILE_PRIVATE));
        file_sweep_drafts(path);
    }
    return NULL;
}
