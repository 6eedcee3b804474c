#include "base/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static fault *cannot(const char *verb, const char *path) {
    return fault_new(FAULT_bad_value, "can't %s %s: %s", verb, path, strerror(errno));
}

bool file_exists(const char *path) { return access(path, F_OK) == 0; }

fault *file_read(const char *path, size_t limit, char **data, size_t *size) {
    FILE *in = fopen(path, "rbe");
    if (!in) return cannot("read", path);
    *data = memory_new(limit + 2);
    *size = fread(*data, 1, limit + 1, in);
    fault *f = ferror(in) ? cannot("read", path) : NULL;
    fclose(in);
    return f || *size <= limit ? f
                               : fault_new(FAULT_too_large, "%s is longer than the limit of %zu bytes", path, limit);
}

fault *file_write_private(const char *path, const char *text) {
    AUTO_FREE char *temporary = memory_format("%s.XXXXXX", path);
    int fd = mkstemp(temporary);
    if (fd < 0) return cannot("write", path);
    bool done = dprintf(fd, "%s", text) >= 0 && fsync(fd) == 0 && rename(temporary, path) == 0;
    fault *f = done ? NULL : cannot("write", path);
    close(fd);
    if (f) unlink(temporary);
    return f;
}

fault *file_make_private_folder(const char *path) {
    for (size_t length = 1; length <= strlen(path); length++) {
        if (path[length] && path[length] != '/') continue;
        AUTO_FREE char *part = memory_format("%.*s", (int)length, path);
        if (mkdir(part, 0700) != 0 && errno != EEXIST) return cannot("make the folder", part);
    }
    return NULL;
}
