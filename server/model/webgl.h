/* Turns a WebGL fragment shader into GLSL 4.50 that means the same, line for line. A model's own code takes the
 * same way, for the parts of that meaning that a repeatable run needs. */
#pragma once

#include "model/webgl_tokens.h"

typedef struct {
    int version;        /* 100 for WebGL 1, 300 for WebGL 2, or WEBGL_DESKTOP. */
    const char *site;   /* The file in kernels/foreign that declares what the site offers, or NULL. */
    const char *macros; /* Definitions for that file, or NULL. For WEBGL_DESKTOP, structs that aren't written out. */
    const char *common; /* Code that goes before the pass's own, or NULL. */
    const char *code;
    const char *entry; /* The function that the code must define, or NULL. */
} webgl_desc;

/* The caller frees *glsl either way. A diagnostic's line is as webgl_tokens.h says. */
fault *webgl_translate(const webgl_desc *desc, char **glsl);
/* An object that tells how often each name stands in `code`, outside comments. */
json_t *webgl_count_names(const char *code);
/* A driver's message with the user's own names in it. The caller frees it. */
char *webgl_restore_names(const char *message);
