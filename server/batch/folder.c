#include "batch/folder.h"

#include "base/file.h"
#include "base/version.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MANIFEST "manifest.json"
#define RESULT "result.json"

/* The bytes of the lock file. Every process at work shares the lock on PRESENCE. */
enum { TABLE, PRESENCE, FIRST_RUN };

static bool lock(const folder *f, int command, short kind, size_t byte) {
    return fcntl(f->locks->fd, command, &(struct flock){.l_type = kind, .l_start = (off_t)byte, .l_len = 1}) == 0;
}

bool folder_take_run(const folder *f, size_t run) { return lock(f, F_OFD_SETLK, F_WRLCK, FIRST_RUN + run); }

void folder_release_run(const folder *f, size_t run) { lock(f, F_OFD_SETLK, F_UNLCK, FIRST_RUN + run); }

fault *folder_take_table(const folder *f) {
    return lock(f, F_OFD_SETLKW, F_WRLCK, TABLE) ? NULL : file_fault("lock", f->path);
}

void folder_release_table(const folder *f) { lock(f, F_OFD_SETLK, F_UNLCK, TABLE); }

bool folder_leave(const folder *f) {
    bool last = lock(f, F_OFD_SETLK, F_WRLCK, PRESENCE);
    lock(f, F_OFD_SETLK, F_UNLCK, PRESENCE);
    return last;
}

bool folder_is_claimed(const char *path) {
    AUTO_FREE char *manifest = memory_format("%s/" MANIFEST, path);
    return file_exists(manifest);
}

static fault *check_owner(const char *path, const job *j) {
    AUTO_FREE char *manifest_path = memory_format("%s/" MANIFEST, path);
    /* A shard writes the manifest before all else, so it is read after the list. */
    json_auto_t *names = file_list(path), *manifest = json_load_file(manifest_path, 0, NULL);
    if (json_equal(json_object_get(manifest, "job"), j->identity)) return NULL;
    const char *input;
    json_t *hash;
    json_object_foreach(json_object_get(manifest, "files"), input, hash) {
        json_t *now = json_object_get(j->inputs.hashes, input);
        if (now && !json_equal(now, hash))
            return fault_new(FAULT_exists,
                             "%s holds the output of a different job, because %.200s has changed since; choose another "
                             "--out, or remove it",
                             path, input);
    }
    if (json_object_get(manifest, "job"))
        return fault_new(FAULT_exists, "%s holds the output of a different job; choose another --out, or remove it",
                         path);
    static const char *const patterns[] = {MANIFEST, FOLDER_RESULTS, FOLDER_REPORT, "run-[0-9][0-9][0-9][0-9]*"};
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        for (size_t p = 0; p < COUNT_OF(patterns); p++)
            if (fnmatch(patterns[p], name, 0) == 0)
                return fault_new(FAULT_exists, "%s holds %s, which this job didn't write; choose another --out", path,
                                 name);
    }
    return NULL;
}

static fault *claim(const folder *f, const job *j) {
    TRY(check_owner(f->path, j));
    lock(f, F_OFD_SETLK, F_RDLCK, PRESENCE);
    file_sweep_drafts(f->path);
    if (folder_is_claimed(f->path)) return NULL;
    json_auto_t *manifest = job_title(j);
    json_object_update_new(manifest, json_pack("{sOsIsOss}", "job", j->identity, "runs", (json_int_t)j->sweep.runs,
                                               "files", j->inputs.hashes, "version", SHOAL_VERSION));
    AUTO_FREE char *path = memory_format("%s/" MANIFEST, f->path);
    AUTO_FREE char *text = json_text(manifest, true);
    return file_write(path, FILE_SHARED, text, strlen(text));
}

fault *folder_open(const char *path, const job *j, folder *f) {
    TRY(file_make_folder(path, FILE_SHARED));
    if (!(f->path = realpath(path, NULL))) return file_fault("open", path);
    AUTO_FREE char *lock_path = memory_format("%s/.lock", f->path);
    /* Without it no shard is writing here, and a refusal then leaves no trace. */
    if (!file_exists(lock_path)) TRY(check_owner(f->path, j));
    f->locks = blob_adopt(open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, FILE_SHARED));
    if (!f->locks) return file_fault("write into", f->path);
    TRY(folder_take_table(f));
    fault *refusal = claim(f, j);
    folder_release_table(f);
    return refusal;
}

void folder_close(folder *f) {
    blob_free(&f->locks);
    free(f->path);
}

char *folder_run_path(const folder *f, size_t run, const char *name) {
    return memory_format("%s/" FOLDER_RUN "%s%s", f->path, run, *name ? "/" : "", name);
}

json_t *folder_read_result(const folder *f, size_t run) {
    AUTO_FREE char *path = folder_run_path(f, run, RESULT);
    json_auto_t *result = json_load_file(path, 0, NULL);
    return json_string_at(result, "status") ? json_incref(result) : NULL;
}

/* The paths of a run's files. */
static json_t *list_run(const folder *f, size_t run) {
    AUTO_FREE char *path = folder_run_path(f, run, "");
    json_t *names = file_list(path), *name;
    size_t i;
    json_array_foreach(names, i, name) {
        AUTO_FREE char *file = folder_run_path(f, run, json_string_value(name));
        json_string_set_nocheck(name, file);
    }
    return names;
}

bool folder_run_is_done(const folder *f, size_t run) {
    json_auto_t *result = folder_read_result(f, run);
    if (!json_string_is(json_object_get(result, "status"), "done")) return false;
    json_auto_t *paths = list_run(f, run);
    struct stat status;
    for (size_t i = 0; i < json_array_size(paths); i++)
        if (stat(json_string_value(json_array_get(paths, i)), &status) == 0 && S_ISREG(status.st_mode) &&
            !status.st_size)
            return false;
    return true;
}

fault *folder_reopen_run(const folder *f, size_t run, bool empty) {
    AUTO_FREE char *path = folder_run_path(f, run, "");
    AUTO_FREE char *result = folder_run_path(f, run, RESULT);
    file_remove(empty ? path : result);
    if (empty) return mkdir(path, 0777) == 0 ? NULL : file_fault("make the folder", path);
    file_sweep_drafts(path);
    return NULL;
}

fault *folder_write(const char *path, const void *bytes, size_t size) {
    AUTO_DRAFT file_draft draft = {0};
    TRY(file_start_draft(path, FILE_SHARED, &draft));
    TRY(inputs_blame(blob_append(draft.blob, bytes, size), path));
    return file_finish_draft(&draft, false);
}

fault *folder_write_result(const folder *f, size_t run, json_t *result, bool resumable) {
    AUTO_FREE char *path = folder_run_path(f, run, RESULT);
    AUTO_FREE char *resume = folder_run_path(f, run, FOLDER_RESUME);
    AUTO_FREE char *text = json_text(result, true);
    if (resumable || !file_exists(resume)) return folder_write(path, text, strlen(text));
    /* A run that was long enough for a checkpoint is worth waiting for the disk. */
    json_auto_t *paths = list_run(f, run);
    for (size_t i = 0; i < json_array_size(paths); i++) TRY(file_sync(json_string_value(json_array_get(paths, i))));
    TRY(file_write(path, FILE_SHARED, text, strlen(text)));
    file_remove(resume);
    return NULL;
}
