/* What the files of this folder share about sessions, and no others. */
#pragma once

#include "session/session.h"

#define KEEPER_PREFIX "checkpoint-"
#define SESSION_INEXACT \
    "Replay is inexact here: further steps may differ in their last bits from those of the original run."

/* registry.c */
/* Whether a session of this name can be added. */
fault *registry_check_room(const char *name);
/* Adds a session that is not ready, with a new journal and a worker. */
fault *registry_add(const char *name, json_t *device, session **s);
/* Adds one that has only this journal, which it takes over. */
session *registry_insert(const char *name, journal *j);
/* Ready or not. These give NULL if there is none. */
session *registry_lookup(const char *name);
session *registry_at(size_t index);
/* Ends its streams and its worker. It takes over `why`, the answer to the requests that are still open. */
void registry_disconnect(session *s, fault *why);
/* Disconnects and frees it. */
void registry_drop(session *s, fault *why);
/* Drops it, and deletes its folder. */
fault *registry_discard(session *s);

/* mirror.c */
void mirror_notify(session *s, bool gone);
fault *mirror_connect(session *s);
void mirror_model(session *s, model *m);
/* `stamped` is the worker's copy of the change. `m` is the model of new source, or NULL. */
void mirror_change(session *s, json_t *change, json_t *stamped, model *m);
/* Takes the model and the settings from an answer to "restore" or "describe". */
fault *mirror_description(session *s, const link_reply *reply);
/* Notes in the journal where the session stands. */
void mirror_mark(session *s);
fault *mirror_interruption(const session *s, const char *cause);

/* deed.c: a request that goes into the log */
typedef struct {
    session *session;
    json_t *record;   /* Taken over. */
    const blob *file; /* These two need only last for the call. */
    const blob *state;
    model *model;     /* Of a new session or of new source, whose files go along. */
    json_t *settings; /* With which they are looked up. */
    link_callback *done;
    void *context;
} deed_desc;

/* It calls `done` later, or at once. Where the deed starts a session and fails, the session is then discarded. */
void deed_do(const deed_desc *desc);
/* Fails those that have yet to reach the worker. */
void deed_cancel(session *s, fault *why);
/* Adds a record that asks nothing of the worker, if there is room. It takes it over. */
void deed_note(session *s, json_t *record);
json_t *deed_identity(json_t *device);

/* keeper.c */
/* Starts a checkpoint if one is due. */
void keeper_consider(void);
void keeper_save(session *s);
/* [{"path", "n"}], oldest first. A checkpoint covers the records up to its "n". Any thread may call it. */
json_t *keeper_list(const journal *j);

/* recording.c */
/* Makes the folder for the session's recordings. The caller frees *folder. */
fault *recording_make_room(session *s, char **folder);

/* recovery.c */
/* Ends one that is under way, with `f`, which it borrows, as the answer to a restart. */
void recovery_end(session *s, fault *f);
/* Gives the session a warning that lasts until it is reset, and takes over the text. */
void recovery_warn(session *s, json_t *text);
