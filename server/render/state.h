/* The renderer's insides, for its own files only. */
#pragma once

#include "model/paint.h"
#include "render/render.h"
#include "render/shader.h"

enum { STATE_TARGETS = 4, STATE_SAMPLES = 2048, STATE_PROPS = 16, STATE_DETAILS = 4 };

/* Constants that the programs see with SHOAL_ in front. Those of kernels/draw are floats there. */
enum { SHOAL_SHADOW_SIZE = 1536, SHOAL_DENSITY_SIZE = 96, SHOAL_DENSITY_POINTS = 32768 };
#define STATE_BUFFERS(X) X(DEPTHS) X(OWNERS) X(LARGE) X(LIGHT) X(CARRIES) X(SAMPLES)
#define STATE_BUFFER_ENUMERATOR(name) BUFFER_##name,
typedef enum { STATE_BUFFERS(STATE_BUFFER_ENUMERATOR) BUFFER_COUNT } buffer_id;
/* Texture units, counted from ENGINE_FREE_UNIT. */
enum { UNIT_SHADOW, UNIT_DENSITY, UNIT_PICTURE, UNIT_GLOW, UNIT_SOURCE, UNIT_TEXTURE };

typedef enum { MARK_START, MARK_SHADOWS, MARK_SOLIDS, MARK_GLOW, MARK_FINISH, MARK_COUNT } mark;

typedef enum { FORM_POINTS, FORM_GLOW, FORM_SPHERES, FORM_MESH, FORM_STRANDS, FORM_COUNT } form;

typedef enum {
    PROGRAM_SAMPLE,
    PROGRAM_LOOKS,
    PROGRAM_DENSITY,
    PROGRAM_SPRITE_SHADOWS,
    PROGRAM_SPRITES,
    PROGRAM_SPRITE_PAINT,
    PROGRAM_PROP_SHADOWS,
    PROGRAM_PROPS,
    PROGRAM_PROP_PAINT,
    PROGRAM_SHAPE_SHADOWS,
    PROGRAM_SHAPES,
    PROGRAM_DEPTHS,
    PROGRAM_SHADOW_MAP,
    PROGRAM_FLOOR,
    PROGRAM_GLOW,
    PROGRAM_EXPOSE,
    PROGRAM_HALVE,
    PROGRAM_FINISH,
    PROGRAM_COUNT
} program_id;

/* What a sample of the points shows. */
typedef struct {
    form form;
    double centre[3], radius; /* Of a ball that holds most of them. */
    double size;              /* Of one. */
    double range[2];          /* Of the colour map. */
} scene;

/* The textures for one size of picture. The solids' may be larger. */
typedef struct {
    uint32_t size[2], solid_size[2];
    GLuint picture, depth, glow, output;
    uint64_t used;
} targets;

/* Many copies of a mesh or a strand, which are drawn as one instance. */
typedef struct {
    GLuint vertex_array, knots, vertices, indices;
    uint32_t copies, indices_per_copy;
} batch;

/* The meshes' texture. */
typedef struct {
    const model_item *image; /* That it follows; NULL for a file. */
    bool present, repeat, nearest, grey;
    double version, copied; /* When its source last changed, and the version that it holds. */
    GLuint texture;
    GLsizei size[2];
} skin;

struct renderer {
    engine *engine;
    const model *model;
    device_limits limits;
    json_t *view;
    const mesh *uploaded; /* Or NULL. */
    json_t *mesh;         /* The header of the mesh's GLSL, or the like of it for an upload; or NULL. */
    skin skin;
    bool has_floor, has_props;

    paint paint; /* Of the last survey. */
    scene scene;
    json_t *uniforms;                             /* By name, for every program. */
    shader shaders[2][FORM_COUNT][PROGRAM_COUNT]; /* For the header's paint, and for all that are chosen. */
    GLuint buffers[BUFFER_COUNT];
    size_t buffer_sizes[BUFFER_COUNT];
    gl_readback samples;
    targets targets[STATE_TARGETS];
    uint64_t pictures;
    GLuint marks[MARK_COUNT]; /* Timestamps at the ends of the passes. */
    bool timed;
    batch batches[STATE_DETAILS];
    GLuint shadow, density, framebuffer, empty_vertex_array, commands;
};

static inline bool has_scenery(const renderer *r) { return r->has_floor || r->has_props; }

static inline bool has_solids(const renderer *r) { return r->scene.form != FORM_GLOW || has_scenery(r); }

/* programs.c */
/* Whether solid points shade each other as a cloud does, and not by a shadow map. */
bool programs_cloud(const renderer *r);
/* Makes a program of the scene's form current, with the uniforms' values. */
fault *programs_use(renderer *r, program_id id);
/* These run a compute program, and make its writes visible. */
fault *programs_run(renderer *r, program_id id, size_t threads);
fault *programs_run_over(renderer *r, program_id id, const uint32_t size[2]);
/* Takes the paint that these options choose, or for NULL the header's. */
fault *programs_paint(renderer *r, json_t *colors);
/* Takes over the value. */
void programs_set(renderer *r, const char *name, json_t *value);

/* scene.c */
/* Runs a program that writes `size` bytes for each of `count` points, and brings them to r->samples. */
fault *scene_sample(renderer *r, program_id id, size_t count, size_t size);
fault *scene_survey(renderer *r, json_t *settings, json_t *colors, size_t drawn);
json_t *scene_json(const scene *s);

/* camera.c */
/* Sets the uniforms of the camera and the light, and gives the camera. *pixels is about the greatest size of a particle
 * in the picture. */
json_t *camera_aim(renderer *r, render_view view, double *pixels);
/* Sets the uniforms that depend on the target's size. */
void camera_target(renderer *r, const uint32_t size[2], uint32_t picture_height);

/* targets.c */
/* Makes a buffer at least this large, filling a new one with `fill`, and binds it. */
fault *targets_buffer(renderer *r, buffer_id id, size_t size, uint32_t fill);
void targets_fill(const renderer *r, buffer_id id, size_t size, uint32_t fill);
/* Finds or makes the textures for this size, and binds them. */
fault *targets_for(renderer *r, render_view view, const targets **t);
/* Draws into these textures from now on. Either may be 0. */
void targets_attach(const renderer *r, GLuint color, GLuint depth, const uint32_t size[2]);
/* A texture must not be read while it is attached. */
void targets_detach(const renderer *r);
fault *targets_make_mipmaps(renderer *r, GLuint texture, const uint32_t size[2]);
void targets_destroy(renderer *r);

/* shapes.c */
void shapes_create(renderer *r);
/* The NAME of the mesh's kernels/draw/mesh_NAME.glsl. */
const char *shapes_mesh_name(const renderer *r);
/* Whether the meshes that are drawn have a texture or colours of their own. */
bool shapes_painted(const renderer *r);
/* Adds "mesh" and "texture" to a frame's "scene", where the view has them. */
void shapes_describe(const renderer *r, json_t *shown);
/* More points than this are not drawn as meshes. */
size_t shapes_most_meshes(const renderer *r);
/* The diameter of a point that stands in for a particle's shape, as a share of its size. */
double shapes_girth(const renderer *r);
/* Draws the meshes or strands into the attached textures. `pixels` is as camera_aim gives it. */
fault *shapes_draw(renderer *r, program_id id, double pixels);
void shapes_destroy(renderer *r);

/* texture.c */
void texture_create(renderer *r);
/* NULL for a view without one. */
json_t *texture_json(const renderer *r);
/* Brings it up to date, for the programs to sample. */
fault *texture_bind(renderer *r);
void texture_destroy(renderer *r);
