#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

fault *file_fault(const char *verb, const char *path) {
    return fault_new(FAULT_storage, "can't %s %s: %s", verb, path, strerror(errno));
}

static fault *unreadable(const char *path) {
    return fault_new(FAULT_bad_value, "can't read %s: %s", path, strerror(errno));
}

static char *folder_of(const char *path) {
    AUTO_FREE char *copy = memory_format("%s", path);
    return memory_format("%s", dirname(copy));
}

fault *file_start_draft(const char *path, file_mode mode, file_draft *draft) {
    AUTO_FREE char *folder = folder_of(path);
    uint64_t tag = 0;
    if (getrandom(&tag, sizeof tag, 0) < 0) return file_fault("write", path);
    draft->path = memory_format("%s", path);
    draft->temporary = memory_format("%s/.%016" PRIx64 ".part", folder, tag);
    draft->blob = blob_adopt(open(draft->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, (mode_t)mode));
    return draft->blob ? NULL : file_fault("write", path);
}

fault *file_finish_draft(file_draft *draft, bool durable) {
    if ((durable && fsync(draft->blob->fd) != 0) || rename(draft->temporary, draft->path) != 0)
        return file_fault("write", draft->path);
    blob_free(&draft->blob);
    AUTO_FREE char *folder = folder_of(draft->path);
    return durable ? file_sync(folder) : NULL;
}

void file_drop_draft(file_draft *draft) {
    if (draft->blob) unlink(draft->temporary);
    blob_free(&draft->blob);
    free(draft->path);
    free(draft->temporary);
    *draft = (file_draft){0};
}

void file_sweep_drafts(const char *folder) {
    DIR *entries = opendir(folder);
    if (!entries) return;
    for (struct dirent *entry; (entry = readdir(entries));)
        if (fnmatch(".????????????????.part", entry->d_name, 0) == 0) unlinkat(dirfd(entries), entry->d_name, 0);
    closedir(entries);
}

fault *file_write(const char *path, file_mode mode, const void *bytes, size_t size) {
    AUTO_DRAFT file_draft draft = {0};
    fault *unstarted = file_start_draft(path, mode, &draft);
    if (!draft.blob) return unstarted;
    fault *f = blob_append(draft.blob, bytes, size);
    if (f) return fault_with(f, "message", json_sprintf("%s: %s", path, fault_message(f)));
    return file_finish_draft(&draft, true);
}

fault *file_check_room(const char *folder, size_t bytes) {
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0 || !disk.f_blocks) return NULL;
    size_t left = disk.f_bavail * disk.f_frsize, reserve = MIN(disk.f_blocks * disk.f_frsize / 100, 256UL << 20);
    if (left >= reserve && left - reserve >= bytes) return NULL;
    return fault_new(FAULT_storage,
                     "the disk of %s is too full: it has %.1f MiB left, of which %.1f are kept in reserve", folder,
                     (double)left / 0x1p20, (double)reserve / 0x1p20);
}

bool file_exists(const char *path) { return access(path, F_OK) == 0; }

fault *file_read(const char *path, size_t limit, char **data, size_t *size) {
    FILE *in = fopen(path, "rbe");
    if (!in) return unreadable(path);
    *data = memory_new(limit + 2);
    *size = fread(*data, 1, limit + 1, in);
    fault *f = ferror(in) ? unreadable(path) : NULL;
    fclose(in);
    return f || *size <= limit ? f
                               : fault_new(FAULT_too_large, "%s is longer than the limit of %zu bytes", path, limit);
}

fault *file_sync(const char *path) {
    AUTO_BLOB blob *file = blob_adopt(open(path, O_RDONLY | O_CLOEXEC));
    return file && fsync(file->fd) == 0 ? NULL : file_fault("write", path);
}

fault *file_make_folder(const char *path, file_mode mode) {
    for (size_t length = 1; length <= strlen(path); length++) {
        if (path[length] && path[length] != '/') continue;
        AUTO_FREE char *part = memory_format("%.*s", (int)length, path);
        if (mkdir(part, mode == FILE_PRIVATE ? 0700 : 0777) != 0 && errno != EEXIST)
            return file_fault("make the folder", part);
    }
    return NULL;
}

json_t *file_list(const char *folder) {
    json_t *names = json_array();
    AUTO_FREE struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.') json_array_append_new(names, json_string(entries[i]->d_name));
        free(entries[i]);
    }
    return names;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    remove(path);
    return 0;
}

void file_remove(const char *path) { nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS); }
