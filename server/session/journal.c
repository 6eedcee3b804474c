#include "session/journal.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/json.h"
#include "base/log.h"
#include "base/pool.h"
#include "session/home.h"
#include "session/syncer.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* A line starts with its stamp: the step, and a checksum of the step and the rest. The first line is the position. */
enum { STAMP_BYTES = 34, POSITION_BYTES = 128 };

static const char unstamped[STAMP_BYTES + 1] = "---------------- ---------------- ";

typedef struct {
    pool_job base;
    journal *journal;
    blob **files;
    size_t count;
    json_t *hashes;
    fault *failure;
    journal_callback *done;
    void *context;
} intake;

static void write_stamp(char stamp[STAMP_BYTES + 1], uint64_t digest, uint64_t step) {
    snprintf(stamp, STAMP_BYTES + 1, "%016" PRIu64 " %016" PRIx64 " ", step % UINT64_C(10000000000000000),
             XXH3_64bits_withSeed(&step, sizeof step, digest));
}

char *journal_file_path(const journal *j, const char *hash) { return memory_format("%s/files/%s", j->folder, hash); }

static void count_use(journal *j, const char *hash, int change) {
    if (hash) json_object_set_new(j->uses, hash, json_integer((json_int_t)json_whole_at(j->uses, hash) + change));
}

static void count_uses(journal *j, json_t *record, int change) {
    const char *name;
    json_t *hash;
    count_use(j, json_string_at(record, "file"), change);
    count_use(j, json_string_at(record, "state"), change);
    json_object_foreach(json_object_get(record, "files"), name, hash) count_use(j, json_string_value(hash), change);
}

/* Removes the files of requests that were refused. */
static void sweep(const journal *j) {
    AUTO_FREE char *folder = journal_file_path(j, "");
    json_auto_t *hashes = j->intakes ? NULL : file_list(folder);
    for (size_t i = 0; i < json_array_size(hashes); i++) {
        const char *hash = json_string_value(json_array_get(hashes, i));
        AUTO_FREE char *path = journal_file_path(j, hash);
        if (!json_whole_at(j->uses, hash) && !j->damaged) unlink(path);
    }
}

static void overwrite(journal *j, size_t at, const char *text, size_t size) {
    if (pwrite(j->log->fd, text, size, (off_t)at) != (ssize_t)size) {
        json_auto_t *f = file_fault("write", j->log_path);
        log_line("%s", fault_message(f));
    }
    syncer_note(j->log_path);
}

void journal_mark(journal *j, uint64_t step, bool paused) {
    char line[POSITION_BYTES + 1], stamp[STAMP_BYTES + 1];
    AUTO_FREE char *text =
        memory_format("{\"after\": %" PRIu64 ", \"paused\": %s}", j->stamped, paused ? "true" : "false");
    snprintf(line + STAMP_BYTES, sizeof line - STAMP_BYTES, "%-*s\n", POSITION_BYTES - STAMP_BYTES - 1, text);
    write_stamp(stamp, XXH3_64bits(line + STAMP_BYTES, POSITION_BYTES - STAMP_BYTES), step);
    overwrite(j, 0, memcpy(line, stamp, STAMP_BYTES), POSITION_BYTES);
}

static fault *open_log(const char *folder, int flags, journal **out) {
    journal *j = *out = memory_new(sizeof *j);
    *j = (journal){memory_format("%s", folder), memory_format("%s/log", folder), .uses = json_object(), .holders = 1};
    j->log = blob_adopt(open(j->log_path, O_RDWR | O_CLOEXEC | flags, FILE_PRIVATE));
    return j->log ? NULL : file_fault("write", j->log_path);
}

fault *journal_create(const char *folder, journal **j) {
    AUTO_FREE char *files = memory_format("%s/files", folder);
    AUTO_FREE char *parent = memory_format("%s/..", folder);
    AUTO_FREE char *blank = memory_format("%-*s\n", POSITION_BYTES - 1, unstamped);
    fault *f = file_make_folder(files, FILE_PRIVATE);
    if (!f) f = open_log(folder, O_CREAT | O_EXCL, j);
    if (!f) f = blob_append((*j)->log, blank, POSITION_BYTES);
    if (f) file_remove(folder);
    syncer_note(folder);
    syncer_note(parent);
    return f;
}

/* NULL for a line without effect. */
static json_t *parse_line(const char *line, size_t size) {
    if (size > STAMP_BYTES && memcmp(line, unstamped, STAMP_BYTES) == 0) return NULL;
    char stamp[STAMP_BYTES + 1] = "";
    json_t *record = NULL;
    if (size > STAMP_BYTES) {
        uint64_t step = strtoull(memcpy(stamp, line, STAMP_BYTES), NULL, 10);
        write_stamp(stamp, XXH3_64bits(line + STAMP_BYTES, size - STAMP_BYTES), step);
        if (memcmp(stamp, line, STAMP_BYTES) == 0) record = json_loadb(line + STAMP_BYTES, size - STAMP_BYTES, 0, NULL);
        json_object_set_new(record, "step", json_integer((json_int_t)step));
    }
    return record ? record : json_pack("{sb}", "damaged", true);
}

/* *end is where the last whole line ends. */
static fault *read_lines(const journal *j, json_t **records, json_t **position, size_t *end) {
    FILE *in = fopen(j->log_path, "rbe");
    if (!in) return file_fault("read", j->log_path);
    char first[POSITION_BYTES];
    json_auto_t *found = parse_line(first, fread(first, 1, sizeof first, in));
    if (position && !json_object_get(found, "damaged")) *position = json_incref(found);
    *records = json_array();
    *end = POSITION_BYTES;
    AUTO_FREE char *line = NULL;
    size_t room = 0;
    for (ssize_t size; (size = getline(&line, &room, in)) > 0; *end += (size_t)size) {
        /* An append that was cut short has no stamp. */
        if (line[size - 1] != '\n' && memcmp(line, unstamped, MIN((size_t)size, STAMP_BYTES)) == 0) break;
        json_t *record = parse_line(line, (size_t)size);
        if (record) json_array_append_new(*records, record);
    }
    fault *f = ferror(in) ? file_fault("read", j->log_path) : NULL;
    fclose(in);
    return f;
}

fault *journal_read(const journal *j, json_t **records, json_t **position) {
    return read_lines(j, records, position, &(size_t){0});
}

/* Whether a folder without records is all that is left of a deleted session, or of one that was never created. */
static bool is_remnant(const char *folder) {
    json_auto_t *names = file_list(folder);
    size_t usual = json_lists(names, "log") + json_lists(names, "files");
    return json_lists(names, "deleted") || json_array_size(names) == usual;
}

fault *journal_open(const char *folder, journal **out, json_t **records, json_t **position) {
    size_t end = 0, i;
    json_t *record;
    json_auto_t *f = open_log(folder, 0, out);
    journal *j = *out;
    if (!f) TRY(read_lines(j, records, position, &end));
    if (!json_array_size(*records) && is_remnant(folder)) {
        journal_release(out);
        file_remove(folder);
        return NULL;
    }
    TRY(json_incref(f));
    if (ftruncate(j->log->fd, (off_t)end) != 0) return file_fault("write", j->log_path);
    j->log->size = end;
    overwrite(j, end - 1, "\n", 1);
    json_array_foreach(*records, i, record) {
        j->serial = j->stamped = MAX(j->serial, json_whole_at(record, "n"));
        j->damaged |= json_object_get(record, "damaged") != NULL;
        count_uses(j, record, 1);
    }
    AUTO_FREE char *files = journal_file_path(j, "");
    file_sweep_drafts(folder);
    file_sweep_drafts(files);
    sweep(j);
    return NULL;
}

journal *journal_hold(journal *j) {
    j->holders++;
    return j;
}

void journal_release(journal **released) {
    journal *j = *released;
    *released = NULL;
    if (!j || --j->holders) return;
    if (j->deleted) json_decref(home_discard(j->folder));
    blob_free(&j->log);
    json_decref(j->uses);
    free(j->folder);
    free(j->log_path);
    free(j);
}

fault *journal_delete(journal *j) {
    AUTO_FREE char *marker = memory_format("%s/deleted", j->folder);
    if (rename(j->log_path, marker) != 0 && unlink(j->log_path) != 0 && file_exists(j->log_path))
        return file_fault("remove", j->log_path);
    j->deleted = true;
    syncer_note(j->folder);
    return NULL;
}

static fault *take_file(const journal *j, blob *file, json_t *hashes) {
    TRY(blob_map(file));
    json_t *hash = digest_json(file->data, file->size);
    json_array_append_new(hashes, hash);
    AUTO_FREE char *path = journal_file_path(j, json_string_value(hash));
    AUTO_FREE char *source = memory_format("/proc/self/fd/%d", file->fd);
    if (file_exists(path) || linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0) return NULL;
    AUTO_DRAFT file_draft draft = {0};
    TRY(file_start_draft(path, FILE_PRIVATE, &draft));
    TRY(blob_append(draft.blob, file->data, file->size));
    return file_finish_draft(&draft, false);
}

static void take_files(pool_job *base) {
    intake *in = (intake *)base;
    for (size_t i = 0; i < in->count; i++) {
        if (!in->failure) in->failure = take_file(in->journal, in->files[i], in->hashes);
        blob_free(&in->files[i]);
    }
}

static void on_taken(pool_job *base) {
    AUTO_FREE intake *in = (intake *)base;
    for (size_t i = 0; i <= json_array_size(in->hashes); i++) {
        const char *hash = json_string_value(json_array_get(in->hashes, i));
        AUTO_FREE char *path = journal_file_path(in->journal, hash ? hash : "");
        syncer_note(path);
    }
    in->journal->intakes--;
    in->done(in->context, in->failure, in->hashes);
    if (in->failure) sweep(in->journal);
    journal_release(&in->journal);
    json_decref(in->failure);
    json_decref(in->hashes);
    free(in->files);
}

void journal_keep(journal *j, const blob *const *files, size_t count, journal_callback *done, void *context) {
    intake *in = memory_new(sizeof *in);
    *in = (intake){{.run = take_files, .done = on_taken, .series = j},
                   journal_hold(j),
                   memory_new(count * sizeof(blob *)),
                   count,
                   json_array(),
                   .done = done,
                   .context = context};
    for (size_t i = 0; i < count && !in->failure; i++) in->failure = blob_share(files[i], &in->files[i]);
    j->intakes++;
    pool_submit(&in->base);
}

/* Where that fails, the next record takes its place. */
static void cut_log(journal *j, size_t size) {
    j->log->size = size;
    if (ftruncate(j->log->fd, (off_t)size) != 0) log_line("can't shorten %s", j->log_path);
}

fault *journal_add(journal *j, json_t *record, journal_entry *entry) {
    json_object_set_new(record, "n", json_integer((json_int_t)++j->serial));
    AUTO_FREE char *text = json_text(record, false);
    AUTO_FREE char *line = memory_format("%s%s\n", unstamped, text);
    size_t size = strlen(line);
    *entry = (journal_entry){j->serial, XXH3_64bits(line + STAMP_BYTES, size - STAMP_BYTES), j->log->size,
                             j->log->size + size};
    fault *f = blob_append(j->log, line, size);
    if (f) {
        cut_log(j, entry->start);
        sweep(j);
        return fault_with(f, "message", json_sprintf("%s: %s", j->log_path, fault_message(f)));
    }
    j->pending++;
    count_uses(j, record, 1);
    return NULL;
}

void journal_stamp(journal *j, const journal_entry *entry, uint64_t step) {
    char stamp[STAMP_BYTES + 1];
    write_stamp(stamp, entry->digest, step);
    overwrite(j, entry->start, stamp, STAMP_BYTES);
    j->stamped = MAX(j->stamped, entry->serial);
    j->pending--;
}

void journal_withdraw(journal *j, const journal_entry *entry, json_t *record) {
    if (j->log->size == entry->end) cut_log(j, entry->start);
    j->pending--;
    count_uses(j, record, -1);
    if (json_object_get(record, "file")) sweep(j);
}
