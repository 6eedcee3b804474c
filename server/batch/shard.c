#include "batch/shard.h"

#include <stdlib.h>
#include <string.h>

/* Reads digits that the character `end` follows. */
static bool read_whole(const char *text, char end, size_t *number) {
    size_t digits = text ? strspn(text, "0123456789") : 0;
    if (!digits || digits > 9 || text[digits] != end) return false;
    *number = strtoul(text, NULL, 10);
    return true;
}

static bool read_variable(const char *name, size_t *number) { return read_whole(getenv(name), 0, number); }

static fault *from_slurm(shard *s) {
    size_t id, first, last, step = 1;
    read_variable("SLURM_ARRAY_TASK_STEP", &step);
    if (read_variable("SLURM_ARRAY_TASK_ID", &id) && read_variable("SLURM_ARRAY_TASK_MIN", &first) &&
        read_variable("SLURM_ARRAY_TASK_MAX", &last) && read_variable("SLURM_ARRAY_TASK_COUNT", &s->count) && step &&
        first <= id && id <= last && (id - first) % step == 0 && (last - first) / step + 1 == s->count) {
        s->index = (id - first) / step;
        return NULL;
    }
    return fault_new(FAULT_bad_value, "this Slurm array's tasks are not an even range, such as --array=0-7, so they "
                                      "can't be counted as shards; give --shard I/N");
}

static fault *from_kubernetes(shard *s) {
    if (read_variable("JOB_COMPLETION_INDEX", &s->index) && read_variable("SHOAL_SHARDS", &s->count) &&
        s->index < s->count)
        return NULL;
    return fault_new(FAULT_bad_value, "Kubernetes gives JOB_COMPLETION_INDEX, but not the number of pods; set "
                                      "SHOAL_SHARDS to the job's completions, or give --shard I/N");
}

fault *shard_choose(const char *text, shard *s) {
    *s = (shard){0, 1};
    if (!text && getenv("SLURM_ARRAY_TASK_ID")) return from_slurm(s);
    if (!text) return getenv("JOB_COMPLETION_INDEX") ? from_kubernetes(s) : NULL;
    if (read_whole(text, '/', &s->index) && read_whole(strchr(text, '/') + 1, 0, &s->count) && s->index < s->count)
        return NULL;
    return fault_new(FAULT_bad_value, "--shard must be I/N with I from 0 to N - 1, such as 0/4, not \"%.40s\"", text);
}

size_t shard_runs(shard s, size_t runs) { return (runs + s.count - 1 - s.index) / s.count; }
