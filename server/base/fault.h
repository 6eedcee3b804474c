/* Errors. A function that can fail returns a fault, which the caller then owns, or NULL for success. */
#pragma once

#include "base/memory.h"

#include <jansson.h>
#include <stdbool.h>

/* Each code with its HTTP status. */
#define FAULT_CODES(X)       \
    X(internal, 500)         \
    X(bad_request, 400)      \
    X(bad_json, 400)         \
    X(unknown_key, 400)      \
    X(bad_value, 400)        \
    X(bad_name, 400)         \
    X(bad_array, 400)        \
    X(bad_image, 400)        \
    X(bad_ply, 400)          \
    X(bad_csv, 400)          \
    X(bad_archive, 400)      \
    X(bad_columns, 400)      \
    X(bad_checkpoint, 400)   \
    X(unauthorized, 401)     \
    X(read_only, 403)        \
    X(foreign_origin, 403)   \
    X(foreign_host, 403)     \
    X(no_route, 404)         \
    X(no_session, 404)       \
    X(no_model, 404)         \
    X(no_field, 404)         \
    X(no_file, 404)          \
    X(no_picture, 404)       \
    X(no_mesh, 404)          \
    X(no_job, 404)           \
    X(no_recording, 404)     \
    X(bad_method, 405)       \
    X(exists, 409)           \
    X(builtin, 409)          \
    X(busy, 409)             \
    X(interrupted, 409)      \
    X(past_step, 409)        \
    X(too_many_pairs, 409)   \
    X(loop_cut, 409)         \
    X(not_finite, 409)       \
    X(too_large, 413)        \
    X(bad_model, 422)        \
    X(does_not_fit, 422)     \
    X(no_ffmpeg, 422)        \
    X(upgrade_required, 426) \
    X(too_many, 429)         \
    X(worker_failed, 500)    \
    X(overloaded, 503)       \
    X(storage, 507)

#define FAULT_ENUMERATOR(name, status) FAULT_##name,
typedef enum { FAULT_CODES(FAULT_ENUMERATOR) } fault_code;

/* The API's error object, {"code", "message", ...}, so it passes between processes as it is. */
typedef json_t fault;

/* Returns from the calling function if `call` fails. */
#define TRY(call)                  \
    do {                           \
        fault *tried_ = (call);    \
        if (tried_) return tried_; \
    } while (0)

fault *fault_new(fault_code code, const char *format, ...) PRINTF_LIKE(2) __attribute__((returns_nonnull));
/* Adds a detail, taking over `value`, and returns the fault. A NULL value adds nothing. */
fault *fault_with(fault *f, const char *key, json_t *value) __attribute__((returns_nonnull));
/* Lists the keys of the object `known` in the message, if they are few. */
fault *fault_list(fault *f, json_t *known) __attribute__((returns_nonnull));
/* Asks "did you mean" if a key of `known` is close to `name`, or else lists them. */
fault *fault_suggest(fault *f, const char *name, json_t *known) __attribute__((returns_nonnull));
/* An unknown code counts as FAULT_internal. */
fault_code fault_code_of(const fault *f);
unsigned fault_status(const fault *f);
const char *fault_message(const fault *f);
