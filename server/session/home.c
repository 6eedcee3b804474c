#include "session/home.h"

#include "base/channel.h"
#include "base/json.h"
#include "base/log.h"
#include "base/loop.h"
#include "base/pool.h"
#include "session/syncer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <unistd.h>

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

uint64_t home_next_number(const char *part) {
    static json_t *given;
    if (!given) given = json_object();
    uint64_t last = json_whole_at(given, part);
    AUTO_FREE char *folder = home_path("%s", part);
    json_auto_t *names = last ? NULL : file_list(folder);
    for (size_t i = 0; i < json_array_size(names); i++)
        last = MAX(last, strtoull(json_string_value(json_array_get(names, i)), NULL, 10));
    json_object_set_new(given, part, json_integer((json_int_t)++last));
    return last;
}

fault *home_check_room(size_t bytes) { return file_check_room(home, bytes); }

fault *home_discard(const char *path) {
    AUTO_FREE char *hidden = home_path("trash/%" PRIu64, home_next_number("trash"));
    bool moved = rename(path, hidden) == 0;
    /* On a full disk, even a new name may find no room. */
    if (!moved && errno != ENOSPC) return file_fault("remove", path);
    syncer_remove(moved ? hidden : path);
    return NULL;
}

void home_load_each(const char *part, fault *(*load)(const char *name)) {
    AUTO_FREE char *folder = home_path("%s", part);
    json_auto_t *names = file_list(folder);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        json_auto_t *f = load(name);
        if (f) log_line("%s/%s is left as it is: %s", folder, name, fault_message(f));
    }
}

fault *home_publish(file_draft *draft) {
    TRY(file_finish_draft(draft, false));
    syncer_note(draft->path);
    syncer_note(dirname(draft->temporary));
    return NULL;
}

fault *home_remove(const char *part, const char *name) {
    AUTO_FREE char *path = home_path("%s/%s", part, name);
    if (unlink(path) != 0 && errno != ENOENT) return file_fault("remove", path);
    syncer_note(dirname(path));
    return NULL;
}

static void collect_jobs(void *unused) { pool_collect(); }

fault *home_open(const char *folder) {
    TRY(file_make_folder(folder, FILE_PRIVATE));
    if (!(home = realpath(folder, NULL))) return file_fault("open", folder);
    setenv(CHANNEL_STATE_VARIABLE, home, true);
    TRY(lock());
    TRY(check_format());
    static const char *const parts[] = {"models", "files", "sessions", "recordings", "jobs", "trash"};
    AUTO_FREE char *trash = home_path("trash");
    file_remove(trash);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        AUTO_FREE char *path = home_path("%s", parts[i]);
        TRY(file_make_folder(path, FILE_PRIVATE));
        file_sweep_drafts(path);
    }
    static loop_watch jobs = {.ready = collect_jobs};
    jobs.fd = pool_fd();
    loop_add(&jobs);
    return NULL;
}
