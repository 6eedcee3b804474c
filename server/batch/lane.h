/* A seat in a worker, which takes one run after another. It works from the event loop, and its owner looks at its
 * phase. */
#pragma once

#include "base/file.h"
#include "batch/folder.h"
#include "session/link.h"

typedef enum {
    LANE_IDLE,
    LANE_RESUMING,
    LANE_RUNNING,
    LANE_FINISHING, /* It writes the run's last files. */
    LANE_ENDED,     /* Until lane_clear. */
} lane_phase;

typedef struct lane lane;
typedef void lane_sequel(lane *l, link_reply *reply);

/* What belongs to the present run. */
typedef struct {
    size_t index;
    job_run start;
    const folder *folder; /* NULL in a trial. */
    model *model;         /* These two follow new source. */
    json_t *settings;
    json_t *queue; /* Of {"request", "file", "place"}, to be sent in turn. */
    json_t *sent;  /* The one of them that has yet to be answered. */
    size_t next_entry;
    uint64_t clock, resumed_clock;
    bool recording, stepping;
    bool saved;                     /* It has a checkpoint to resume from, or has asked for one. */
    uint64_t call_clock, call_step; /* Where the step call began. */
    file_draft last_checkpoint;
    json_t *measures; /* The final values. */
    fault *fault;     /* Why it has failed. */
    bool resumable;   /* It has ended without finishing its files. */
} lane_run;

/* Start with zeros, except for the first five. */
struct lane {
    job *job;
    json_t *device;
    double checkpoint_seconds; /* NAN chooses them by what a checkpoint costs. */
    const char *out;
    bool shares; /* Its next worker is one that it shares with the other such lanes of its device. */
    lane_phase phase;
    lane_run run;
    link_t *link;
    bool shared;         /* That of its last link. */
    lane_sequel *sequel; /* Gets the next answer. */
    json_t *state;       /* The worker's. */
    size_t prepared;     /* One more than the run that a trial has left ready, or 0. */
    bool stopping;
    struct {
        file_draft draft; /* It has a blob while the worker writes. */
        double due;
    } saving;
};

/* Compiles the job's code and loads a run's starting state, without writing anything. */
void lane_try(lane *l, size_t run);
/* Starts a run, or goes on from its checkpoint. */
void lane_start(lane *l, const folder *f, size_t run);
/* Takes a checkpoint, if one is due. */
void lane_tend(lane *l);
/* Ends the run as soon as a checkpoint holds it. Unless it finishes first, it ends as resumable. */
void lane_stop(lane *l);
/* The share of its steps that the run has done at a clock. */
double lane_share(const lane *l, uint64_t clock);
/* Makes an ended lane idle. */
void lane_clear(lane *l);
void lane_close(lane *l);
