/* A model file, parsed and checked but not compiled. docs/models.md defines the format. */
#pragma once

#include "base/blob.h"
#include "model/outline.h"
#include "model/type.h"

enum {
    MODEL_MAX_BYTES = 1 << 20,
    MODEL_MAX_ITEMS = 64,
    MODEL_MAX_FIELDS = 32,
    MODEL_MAX_COMPONENTS = 64,
    MODEL_MAX_MEASURES = 16,
    MODEL_MAX_ELEMENTS = 1000,
    MODEL_MAX_IMAGES = 16,
    MODEL_MAX_ARRAYS = 16,
    MODEL_MAX_PASSES = 32,
    MODEL_MAX_TARGETS = 4,
    MODEL_MAX_REPEAT = 256,
    MODEL_MAX_SIDE = 16384,
    MODEL_MAX_SIDE_3D = 2048,
    MODEL_KEYS = 256,
    /* A run of at most this many particles leaves a GPU mostly idle, so up to this many may step together. */
    MODEL_SMALL_COUNT = 1 << 15,
    MODEL_MAX_MEMBERS = 64,
};

typedef enum { REDUCE_SUM, REDUCE_MIN, REDUCE_MAX, REDUCE_MEAN } reduction;
typedef enum { PRECISION_FLOAT, PRECISION_HALF, PRECISION_BYTE } image_precision;
typedef enum { FILTER_NEAREST, FILTER_LINEAR, FILTER_MIPMAP } image_filter;

/* How a pass samples an image. */
typedef struct {
    int image; /* Its index among the model's; -1 for none. */
    image_filter filter;
    bool repeat;
} model_sampler;

typedef struct {
    int dimensions;   /* 2 or 3. */
    uint32_t size[3]; /* Width, height and depth, which is 1 in 2D. All 0 for the session's size. */
    image_precision precision;
    const char *half_if; /* The parameter that chooses the precision, if one does. */
    model_sampler sampler;
    const char *file; /* NULL for none. */
    bool flip, srgb, keyboard;
    int writes;               /* In a step, counting a repeated pass as 2. With none, it may take any size. */
    bool generated, rendered; /* It has an init; a render pass writes it. */
} model_image;

typedef enum { ITEM_FIELD, ITEM_IMAGE, ITEM_ARRAY } item_kind;

/* A field, image, array, parameter, per-step value, sum or measure. Its strings belong to the header. */
typedef struct {
    const char *name;
    type type;              /* An image has a float for each channel. */
    item_kind kind;         /* Of what model_field finds. */
    int offset;             /* A field's first word in a particle; a parameter's or an array's byte in its block. */
    model_image image;      /* Images. */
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

typedef enum { PASS_PARTICLES, PASS_STRANDS, PASS_PIXELS, PASS_COMPUTE } pass_kind;
typedef enum { WHEN_START, WHEN_STEP, WHEN_RENDER } pass_time;
typedef enum { STAGE_ANY, STAGE_COMPUTE, STAGE_FRAGMENT } pass_stage;

typedef struct {
    pass_kind kind;
    pass_time when;
    const char *name;               /* Of its function. */
    const char *interact;           /* Or NULL. */
    json_t *repeat, *threads;       /* Each a number, a parameter's name or NULL. */
    uint32_t group;                 /* 0 if the pass doesn't say. */
    int targets[MODEL_MAX_TARGETS]; /* The images that it writes. */
    int target_count;
    int scatter; /* The image that it scatters into, or -1. */
    bool replaces, writes_particles, writes_arrays, loads_particles, discards;
    bool precedes_sort; /* The grid is the next to need the particles that it writes. */
    bool may_stay;      /* It precedes a sort and is not the last to write them, so it may never move them. */
    pass_stage stage;
    model_sampler samplers[MODEL_MAX_IMAGES]; /* By texture unit. */
    int sampler_count;
    /* In a foreign model: this pass's own GLSL, which defines `vec4 shoal_pixel(vec2 pixel)`. The model frees it. */
    char *code;
} model_pass;

/* What an uploaded file can fill: an image, by its index, or one of these. */
enum { MODEL_MESH_FILE = MODEL_MAX_IMAGES, MODEL_TEXTURE_FILE, MODEL_FILES };

enum { INPUT_POINTER = 1, INPUT_KEYS = 2, INPUT_CAMERA = 4 };

typedef struct {
    int references;
    char *file; /* As the user gave it. */
    size_t file_size;
    char *code;       /* Without comments and with its includes, line for line; see settle_code. */
    char *macros;     /* Its preprocessor lines, for the measures, if `code` no longer has them. */
    char *extensions; /* Its #extension lines, which must come before the engine's code. */
    outline *outline; /* Of that code. */
    json_t *header;   /* With defaults filled in. */
    /* A model without particles has no fields. With a population, the last field is "id". */
    model_items fields, images, arrays, params, per_step, sums, measures;
    model_pass passes[MODEL_MAX_IMAGES + MODEL_MAX_PASSES]; /* In the order of `when`. */
    int pass_count;
    /* A Shadertoy or GLSL Sandbox shader. Its steps' passes also run at step 0, and see the time at a step's end. */
    bool foreign;
    bool listed;     /* The header lists its passes. */
    unsigned inputs; /* The INPUT_ bits of what its code reads. */

    bool neighbours;
    const char *interact; /* The function of the last pass that has one, which gives the measures their sums. */
    json_t *radius;       /* A number or a parameter's name. */
    uint32_t list_length; /* A multiple of 4; 0 without lists. */
    double skin;          /* Of the lists, as a share of the radius. */
    bool joins;           /* Small runs of it can step together. */
    bool population;
    const char *births;     /* The function's name, or NULL. */
    uint64_t start;         /* The living at step 0, before the count caps it. */
    uint32_t strand_length; /* 0 without strands. */

    const model_item *picture;  /* The image that the view draws, or NULL. */
    const model_item *position; /* The field or, for a view of texels, the image that gives points; or NULL. */
    char *hooks_code;           /* The draw hooks, on the lines that they have in the file. */
    json_t *hooks;              /* The draw hooks as the API shows them, or NULL. */

    int words;        /* Of 32 bits, a particle: position, the other fields, then its row if there are neighbours. */
    int params_bytes; /* Of the uniform block. */
    size_t arrays_bytes;
} model;

#define AUTO_MODEL __attribute__((cleanup(model_release)))

/* A fault is bad_model, with "diagnostics". Release *m either way. */
fault *model_parse(const char *file, size_t size, model **m);
/* The same for a blob, which need not be mapped. */
fault *model_parse_blob(const blob *file, model **m);
model *model_retain(model *m);
/* Drops a reference to *m, if any, and nulls it. */
void model_release(model **m);

/* NULL if there is none of that name. */
const model_item *model_find(const model_items *items, const char *name);
/* The fields, the images or the arrays. */
const model_items *model_items_of(const model *m, item_kind kind);
/* Finds a field, an image or an array. A miss is a no_field fault. */
fault *model_field(const model *m, const char *name, const model_item **field);
/* Like model_field, but only what has a value for each point of a stream: a field, or an image of a view of texels.
 * Every model with points has "id"; if it is no field, its offset is -1. */
fault *model_point_field(const model *m, const char *name, const model_item **field);
/* Adds a diagnostic to a bad_model fault, which it creates if `f` is NULL. */
fault *model_diagnostic(fault *f, int line, const char *message) __attribute__((returns_nonnull));
