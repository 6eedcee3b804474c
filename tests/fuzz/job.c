/* A job file as the daemon takes it, where it can name no path. */
#include "batch/job.h"
#include "base/file.h"
#include "support/fuzz.h"
#include "support/stand_in.h"

#include <stdlib.h>

static const char *folder;

void fuzz_start(void) { folder = fuzz_folder(); }

static void read_job(const char *path) {
    AUTO_JOB job j = {0};
    if (!fuzz_accepted(job_read(path, folder, &j))) return;
    REQUIRE(j.identity && j.sweep.runs >= 1 && j.sweep.runs <= SWEEP_MAX_RUNS);
    AUTO_RUN job_run last = {0};
    if (fuzz_accepted(job_make_run(&j, j.sweep.runs - 1, true, &last))) REQUIRE(job_size(&j, last.keys) >= 0);
}

void fuzz_one(const char *data, size_t size) {
    AUTO_FREE char *path = memory_format("%s/job.json", folder);
    fuzz_must(file_write(path, FILE_PRIVATE, data, size));
    read_job(path);
    stand_in_settle();
}
