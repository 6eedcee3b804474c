/* Writes a run's outputs into a folder, on other threads. Its clock counts the steps done, and never goes back. The
 * calls that take a program need its engine idle, unless they say otherwise. */
#pragma once

#include "worker/program.h"

typedef struct recorder recorder;

/* `request` has "folder", "outputs", and perhaps "measures" and "clock". */
fault *recorder_start(program *p, json_t *request, recorder **r);
/* Goes on from what recorder_flush gave, for a program at the same step. */
fault *recorder_resume(const char *folder, json_t *progress, recorder **r);
uint64_t recorder_clock(const recorder *r, const program *p);
/* Call it after the step or the time has jumped from these values. */
void recorder_rebase(recorder *r, const program *p, uint64_t step, double time);

/* The steps that may be queued before a frame is due; 0 if one is. The engine may be busy. */
uint64_t recorder_leeway(const recorder *r, const program *p);
/* False while so much waits to be written that no frame should be taken. It changes in pool_collect. */
bool recorder_has_room(const recorder *r);
/* Takes the frames that are due. Call it just before the program leaves its step. */
void recorder_take(recorder *r, program *p);
/* Writes the measures of the steps that the program has left since that one. The engine may be busy. */
void recorder_note_measures(recorder *r, const program *p, uint64_t since);
/* Why it has stopped writing, or NULL. */
fault *recorder_failure(const recorder *r);

/* Gives its progress. What that counts is on the disk before a later pool job with `after_all` starts. */
json_t *recorder_flush(recorder *r);
/* Takes the last frames, completes the files, answers the request of this id, and frees *r, which it nulls now. With
 * the id 0, it only frees it. With `sync`, the files are on the disk by then. */
void recorder_finish(recorder **r, program *p, json_int_t id, bool sync);
