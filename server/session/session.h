/* The daemon's sessions. Each mirrors what its worker last reported, so that reads never wait for a device. */
#pragma once

#include "session/catalog.h"

enum { SESSION_CHANGES_KEPT = 64 };

typedef struct session session;
typedef struct session_call session_call;

struct session {
    char name[65];
    catalog_entry source;
    json_t *source_hash, *device, *settings;
    json_t *state; /* The worker's status; NULL until the session has been created. */
    link_t *link;
    session_call *compiling;               /* New source that has yet to be sent to the worker. */
    bool lost;                             /* The worker has died. */
    uint64_t version;                      /* Rises when the state changes. */
    uint64_t revision;                     /* Rises when the status, the error or a setting changes. */
    uint64_t look;                         /* Rises when a setting changes that particles are drawn with. */
    json_t *changes[SESSION_CHANGES_KEPT]; /* A ring of the latest "change" events. */
    uint64_t change_count;
};

/* Told of every change above. After `deleted`, the session is gone. */
typedef void session_observer(session *s, bool deleted);
void session_observe(session_observer *observer);

/* Each of these calls `done` later, unless it returns a fault. Where the result is not stated, it is session_json. */
fault *session_create(json_t *request, link_callback *done, void *context);
/* `change` is the body of a PATCH. */
fault *session_patch(session *s, json_t *change, link_callback *done, void *context);
fault *session_reset(session *s, link_callback *done, void *context);
fault *session_upload(session *s, const model_item *field, const blob *file, link_callback *done, void *context);
/* Replaces the code once the file, which must last until then, has compiled elsewhere. It ends an earlier such call
 * that is still compiling. The result also has "renewed". */
fault *session_replace_source(session *s, blob *file, link_callback *done, void *context);
fault *session_step(session *s, json_t *request, link_callback *done, void *context);
/* The reply also has an NPY file attached. */
fault *session_download(session *s, const model_item *field, link_callback *done, void *context);
/* The reply has a file in the `format` "png" or "jpeg" attached, and the result has its "header". `options` have passed
 * PICTURE_RULES; for a JPEG they also have "quality". */
fault *session_picture(session *s, const char *format, json_t *options, link_callback *done, void *context);
/* The reply also has the view's "mesh" or "texture" attached. */
fault *session_view_part(session *s, const char *part, link_callback *done, void *context);
/* The reply also has the JSON text attached. */
fault *session_stats(session *s, link_callback *done, void *context);

fault *session_find(const char *name, session **s);
bool session_runs(const session *s);
json_t *session_json(const session *s);
json_t *session_list_json(void);
/* It also finds a session that is still being created. */
fault *session_delete(const char *name);
void session_delete_all(void);
