/* A session's folder: the log of what was done to it, and the files that the log names. docs/saving.md has the format.
 */
#pragma once

#include "base/blob.h"

#include <stdint.h>

typedef struct {
    char *folder, *log_path;
    blob *log;
    uint64_t serial, stamped; /* The "n" of the last record that was added, and of the last that took effect. */
    int pending;              /* Records that are neither stamped nor withdrawn. */
    json_t *uses;             /* By hash, how many records name each file. */
    int holders, intakes;
    bool damaged, deleted;
} journal;

/* A record that has been added. */
typedef struct {
    uint64_t serial, digest;
    size_t start, end;
} journal_entry;

/* Release *j either way. */
fault *journal_create(const char *folder, journal **j);
/* Also gives what journal_read does. Without a fault, *j is NULL if the
 * folder held no session, and is gone. */
fault *journal_open(const char *folder, journal **j, json_t **records, json_t **position);
journal *journal_hold(journal *j);
/* Drops a hold on *j, if any, and nulls it. */
void journal_release(journal **j);
/* The session is gone at once, and its folder with the last hold. */
fault *journal_delete(journal *j);

/* Any thread may call these two. The records that took effect, each with its "n" and "step"; a damaged line is
 * {"damaged": true}. `position`, if not NULL, gets the last mark unless that is damaged. */
fault *journal_read(const journal *j, json_t **records, json_t **position);
/* The caller frees it. */
char *journal_file_path(const journal *j, const char *hash);

/* Keeps the files, which are shared for as long as it needs them, and then calls `done` with a fault or a list of their
 * hashes, both borrowed. Name them in a record right then. */
typedef void journal_callback(void *context, fault *f, json_t *hashes);
void journal_keep(journal *j, const blob *const *files, size_t count, journal_callback *done, void *context);

/* Adds a record that has no effect until it is stamped. Its "file", its "state" and the values of its "files" are
 * hashes. Nothing that follows can fail for lack of room. */
fault *journal_add(journal *j, json_t *record, journal_entry *entry);
void journal_stamp(journal *j, const journal_entry *entry, uint64_t step);
void journal_withdraw(journal *j, const journal_entry *entry, json_t *record);
/* Notes how far the session has got since the last stamp. */
void journal_mark(journal *j, uint64_t step, bool paused);
