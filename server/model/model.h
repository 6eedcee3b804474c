/* A model file, parsed and checked but not compiled. docs/models.md defines the format. */
#pragma once

#include "model/type.h"

enum {
    MODEL_MAX_BYTES = 1 << 20,
    MODEL_MAX_ITEMS = 64,
    MODEL_MAX_FIELDS = 32,
    MODEL_MAX_COMPONENTS = 64,
    MODEL_MAX_MEASURES = 16,
    MODEL_MAX_ELEMENTS = 1000,
};

typedef enum { REDUCE_SUM, REDUCE_MIN, REDUCE_MAX, REDUCE_MEAN } reduction;

/* A field, parameter, per-step value, sum or measure. Its strings belong to the header. */
typedef struct {
    const char *name;
    type type;
    int offset;             /* A field's first word in a particle; a parameter's byte in the uniform block. */
    check_rule rule;        /* Parameters. */
    reduction reduce;       /* Sums and measures. */
    const char *expression; /* Measures. */
    bool length;            /* Measures. */
    int line;               /* Measures. */
} model_item;

typedef struct {
    model_item at[MODEL_MAX_ITEMS];
    int count;
} model_items;

typedef enum { HOOK_INIT, HOOK_PREPARE, HOOK_INTERACT, HOOK_UPDATE, HOOK_COUNT } model_hook;

typedef struct {
    int references;
    char *file; /* As the user gave it. */
    size_t file_size;
    char *code;       /* Without comments and with its includes, line for line. */
    char *extensions; /* Its #extension lines, which must come before the engine's code. */
    json_t *header;   /* With defaults filled in. */
    model_items fields, params, per_step, sums, measures;
    const char *hooks[HOOK_COUNT]; /* Each function's name in `code`; NULL if the model doesn't need it. */
    bool neighbours;
    json_t *radius;   /* A number or a parameter's name. */
    int words;        /* Of 32 bits, a particle: position, the other fields, then the id if there are neighbours. */
    int params_bytes; /* Of the uniform block. */
} model;

#define AUTO_MODEL __attribute__((cleanup(model_release)))

/* A fault is bad_model, with "diagnostics". Release *m either way. */
fault *model_parse(const char *file, size_t size, model **m);
model *model_retain(model *m);
/* Drops a reference to *m, if any, and nulls it. */
void model_release(model **m);

/* NULL if there is none of that name. */
const model_item *model_find(const model_items *items, const char *name);
/* Like model_find, but a miss is a no_field fault. */
fault *model_field(const model *m, const char *name, const model_item **field);
/* Adds a diagnostic to a bad_model fault, which it creates if `f` is NULL. */
fault *model_diagnostic(fault *f, int line, const char *message) __attribute__((returns_nonnull));
