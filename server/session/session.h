/* The daemon's sessions. Each mirrors what its worker last reported, so that reads never wait for a device. */
#pragma once

#include "session/catalog.h"
#include "session/journal.h"

enum { SESSION_MAX = 64, SESSION_CHANGES_KEPT = 64, SESSION_REPLAY_SECONDS = 15 };

typedef struct session session;
typedef struct session_call session_call;
typedef struct recovery recovery;

struct session {
    char name[65];
    catalog_entry source;
    json_t *source_hash, *device, *settings;
    json_t *state; /* The worker's status. */
    link_t *link;
    journal *journal;
    bool ready, dropped; /* It has been created or brought back; it is being freed. */
    json_t *stand_in;    /* What the API shows while it is brought back, or if that has failed. */
    recovery *recovery;
    json_t *warning, *recording; /* A string; {"id", "outputs", "measures"}. Either may be NULL. */
    blob *recordings;            /* The folder in which the worker may write. */
    bool finishing;              /* The recording is being completed. */
    int step_calls;
    bool resumes;  /* It would run after a restart. */
    double marked; /* When the journal last noted its step. */
    struct {
        double work, saved_work; /* Seconds that a replay would take, in all and up to the last checkpoint. */
        double pause, retry_at;
        uint64_t first_serial; /* Of the record that started the run. */
        int under_way;
        bool has_checkpoint;
        bool last; /* The daemon is stopping. */
    } saving;
    session_call *compiling;               /* New source that has yet to be sent to the worker. */
    bool lost;                             /* The worker has died. */
    uint64_t version;                      /* Rises when the state changes. */
    uint64_t revision;                     /* Rises when the status, the error or a setting changes. */
    uint64_t look;                         /* Rises when a setting changes that particles are drawn with. */
    json_t *changes[SESSION_CHANGES_KEPT]; /* A ring of the latest "change" events. */
    uint64_t change_count;
};

/* Told of every change above. After `gone`, the session is freed if it is `dropped`, or else restarted. */
typedef void session_observer(session *s, bool gone);
void session_observe(session_observer *observer);

/* Each of these calls `done`, perhaps at once, unless it returns a fault. Files need only last for the call. Where the
 * result is not stated, it is session_json. */
fault *session_create(json_t *request, link_callback *done, void *context);
/* From a checkpoint, paused. The choice of device may be NULL. With `replace`, the session may exist. */
fault *session_restore(const char *name, json_t *device_choice, bool replace, const blob *file, link_callback *done,
                       void *context);
/* The result is the new session. */
fault *session_fork(session *s, json_t *request, link_callback *done, void *context);
/* `change` is the body of a PATCH. */
fault *session_patch(session *s, json_t *change, link_callback *done, void *context);
fault *session_reset(session *s, link_callback *done, void *context);
fault *session_upload(session *s, const model_item *field, const blob *file, link_callback *done, void *context);
/* `options` have passed TABLE_READ_RULES. The result also has "from_init". */
fault *session_upload_state(session *s, json_t *options, const blob *file, link_callback *done, void *context);
/* Replaces the code once the file, which must last until then, has compiled elsewhere. It ends an earlier such call
 * that is still compiling. The result also has "renewed". */
fault *session_replace_source(session *s, blob *file, link_callback *done, void *context);
fault *session_step(session *s, json_t *request, link_callback *done, void *context);
/* The reply also has an NPY file attached. */
fault *session_download(session *s, const model_item *field, link_callback *done, void *context);
/* The reply has a file in the `format` "png" or "jpeg" attached, and the result has its "header". `options` have passed
 * PICTURE_RULES; for a JPEG they also have "quality". */
fault *session_picture(session *s, const char *format, json_t *options, link_callback *done, void *context);
/* The reply has a file attached. `options` have a "format", and have passed TABLE_WRITE_RULES. */
fault *session_download_state(session *s, json_t *options, link_callback *done, void *context);
/* The reply has the "checkpoint", the "stats" as text, or the view's "mesh" or "texture" attached. */
fault *session_fetch(session *s, const char *part, link_callback *done, void *context);
/* The reply has the text of a job attached, and the result has only the "step". */
fault *session_log(session *s, link_callback *done, void *context);
fault *session_start_recording(session *s, json_t *request, link_callback *done, void *context);
fault *session_end_recording(session *s, link_callback *done, void *context);
/* Ends its worker, and brings it back paused from its checkpoint and log. It also takes one that has failed to come
 * back. */
fault *session_restart(const char *name, link_callback *done, void *context);
/* It has no result. It also finds a session that is still being created. A recording is completed first, unless that
 * has begun already. */
fault *session_delete(const char *name, link_callback *done, void *context);

/* Finds a session that is ready for requests. */
fault *session_find(const char *name, session **s);
/* Also finds one that is only fit for session_json. */
fault *session_peek(const char *name, session **s);
bool session_runs(const session *s);
json_t *session_json(const session *s);
json_t *session_list_json(void);
/* Fails unless it is being recorded. */
fault *session_check_recording(const session *s);
/* Removes the folder for the recordings of this name, unless it has a recording or a session. */
void session_tidy_recordings(const char *name);
/* Whether a session is writing the recording of this id. */
bool session_any_records(const char *id);

/* Checkpoints keep a replay of all sessions to about this long. */
void session_limit_replay(double seconds);
/* These two wait, though not for ever, and only until *hurry is set. The first brings back the sessions in the state
 * folder. The second checkpoints them, and drops them. */
void session_recover_all(const bool *hurry);
void session_stop_all(const bool *hurry);
/* The answer to a request that the stop cuts short. */
fault *session_stopping(void);
