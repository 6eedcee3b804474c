/* A job's output folder, which several processes may share. */
#pragma once

#include "batch/job.h"

#define FOLDER_RESULTS "results.csv"
#define FOLDER_REPORT "report.html"
#define FOLDER_RUN "run-%04zu"
/* In a run's folder. */
#define FOLDER_MEASURES "measures.csv"
#define FOLDER_THUMBNAIL "thumbnail.jpg"
#define FOLDER_CHECKPOINT "checkpoint.npz"
#define FOLDER_RESUME ".resume.npz"

typedef struct {
    char *path; /* Absolute. */
    blob *locks;
} folder;

#define AUTO_FOLDER __attribute__((cleanup(folder_close)))

/* Whether some job has claimed it. */
bool folder_is_claimed(const char *path);
/* Makes it if need be, and claims it for the job, unless that could overwrite anything else. Start with zeros. */
fault *folder_open(const char *path, const job *j, folder *f);
void folder_close(folder *f);
/* The path of a file of a run, or with "" of its folder. The caller frees it. */
char *folder_run_path(const folder *f, size_t run, const char *name);

/* Takes a run for this process, unless another has it. */
bool folder_take_run(const folder *f, size_t run);
void folder_release_run(const folder *f, size_t run);
/* Waits for the right to write the files that the runs share. */
fault *folder_take_table(const folder *f);
void folder_release_table(const folder *f);
/* Stops counting as a process at work here, and gives whether it was the last. Call it while holding the table. */
bool folder_leave(const folder *f);

/* How a run has ended, as {"status", "device", "final", "mean"} or with "error"; or NULL. */
json_t *folder_read_result(const folder *f, size_t run);
/* Whether a run is done, and a power cut has not emptied any of its files. */
bool folder_run_is_done(const folder *f, size_t run);
/* Leaves a run without a result. With `empty`, it is also left without files. */
fault *folder_reopen_run(const folder *f, size_t run, bool empty);
/* Unless the run is `resumable`, this removes what it would resume from. */
fault *folder_write_result(const folder *f, size_t run, json_t *result, bool resumable);
/* Writes a file that can be made again: whole or not at all, but without waiting for the disk. */
fault *folder_write(const char *path, const void *bytes, size_t size);
