/* A stream's options, as proto/stream.md lists them. */
#pragma once

#include "session/session.h"

typedef struct {
    json_t *form; /* Those that shape a frame. It is replaced, and never changed. */
    double fps;
    uint64_t window; /* 0 for none. */
} stream_options;

#define AUTO_OPTIONS __attribute__((cleanup(options_release)))
static inline void options_release(stream_options *options) { json_decref(options->form); }

/* `query` maps each option to its text, and is changed. Release the options either way. */
fault *options_parse(const session *s, json_t *query, stream_options *options);
/* Checks a client's message, and applies the options in it. After a fault nothing has changed. */
fault *options_update(const session *s, json_t *message, stream_options *options);
