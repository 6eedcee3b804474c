/* Joins the files of kernels/draw and kernels/render into programs. */
#include "base/assets.h"
#include "engine/rewrite.h"
#include "model/hooks.h"
#include "render/state.h"

#include <sys/param.h>

enum { GROUP = 128, TILE_WIDTH = 16, TILE_HEIGHT = 8, MAX_GROUPS = 32768 };
/* A program reads the POINTS, casts SHADOWS, draws PROPS, or has a thread for each PIXEL. The look may be
 * the server's OWN, in kernels/render. */
enum { POINTS = 1, SHADOWS = 2, PROPS = 4, PIXEL = 8, OWN = 16 };

/* The stand-in for the file that draws the scene's form. */
static const char FORM[] = "";

static const struct {
    const char *look;  /* In kernels/draw. */
    const char *frame; /* In kernels/render: the compute shader that calls the look's stages, or NULL for the driver. */
    unsigned traits;
} recipes[PROGRAM_COUNT] = {
    [PROGRAM_SAMPLE] = {NULL, "sample", POINTS},
    [PROGRAM_LOOKS] = {NULL, "looks", POINTS},
    [PROGRAM_DENSITY] = {"density", NULL, POINTS},
    [PROGRAM_SPRITE_SHADOWS] = {FORM, "cover", POINTS | SHADOWS},
    [PROGRAM_SPRITES] = {FORM, "cover", POINTS},
    [PROGRAM_SPRITE_PAINT] = {FORM, "paint", POINTS | PIXEL},
    [PROGRAM_PROP_SHADOWS] = {"spheres", "cover", POINTS | PROPS | SHADOWS},
    [PROGRAM_PROPS] = {"spheres", "cover", POINTS | PROPS},
    [PROGRAM_PROP_PAINT] = {"spheres", "paint", POINTS | PROPS | PIXEL},
    [PROGRAM_SHAPE_SHADOWS] = {FORM, NULL, POINTS | SHADOWS},
    [PROGRAM_SHAPES] = {FORM, NULL, POINTS},
    [PROGRAM_DEPTHS] = {NULL, "depths", PIXEL},
    [PROGRAM_SHADOW_MAP] = {"shadow", NULL, OWN},
    [PROGRAM_FLOOR] = {"floor", "behind", PIXEL},
    [PROGRAM_GLOW] = {"glow", "glow", POINTS},
    [PROGRAM_EXPOSE] = {NULL, "expose", PIXEL},
    [PROGRAM_HALVE] = {NULL, "halve", PIXEL},
    [PROGRAM_FINISH] = {"finish", "finish", PIXEL},
};

static void put_file(FILE *out, const char *folder, const char *name, const char *extension) {
    AUTO_FREE char *path = memory_format("%s/%s.%s", folder, name, extension);
    fputs(assets_find("kernels/", path)->data, out);
}

static void put_flag(FILE *out, const char *name, bool set) {
    if (set) fprintf(out, "#define SHOAL_%s\n", name);
}

bool programs_cloud(const renderer *r) { return r->scene.form == FORM_POINTS && !has_scenery(r); }

static const model_item *color_field(const renderer *r) {
    const char *name = json_string_at(r->view, "color");
    const model_item *field = NULL;
    if (name) json_decref(model_point_field(r->model, name, &field));
    return field;
}

#define PUT_BINDING(name) fprintf(out, "#define SHOAL_%s %d\n", #name, ENGINE_FREE_BINDING + BUFFER_##name);

static void put_defines(FILE *out, const renderer *r, unsigned traits) {
    const model *m = r->model;
    const model_item *color = color_field(r);
    json_t *map = json_object_get(r->view, "colormap");
    bool rgb = color && json_string_is(map, "rgb"), direction = color && json_string_is(map, "direction");
    bool scenery = has_scenery(r), particles = (traits & POINTS) && !(traits & PROPS);
    form f = r->scene.form;
    put_flag(out, "COLOR_RGB", rgb);
    put_flag(out, "COLOR_DIRECTION", direction);
    put_flag(out, "COLOR_RAMP", color && !rgb && !direction);
    put_flag(out, "HOOK_VERTEX", hooks_define(m, "vertex"));
    put_flag(out, "HOOK_SHADE", particles && hooks_define(m, "shade"));
    put_flag(out, "SOLIDS", has_solids(r));
    put_flag(out, "GLOW", f == FORM_GLOW);
    put_flag(out, "GRADED", !rgb && !hooks_define(m, "vertex"));
    put_flag(out, "CLOUD", programs_cloud(r));
    put_flag(out, "HAZE", !scenery && f != FORM_STRANDS);
    put_flag(out, "POINTS", particles && (f == FORM_POINTS || f == FORM_GLOW));
    put_flag(out, "PAINTED", shapes_painted(r));
    put_flag(out, "TEXTURED", r->skin.present);
    put_flag(out, "PROPS", traits & PROPS);
    put_flag(out, "CASTING", traits & SHADOWS);
    fprintf(out,
            "#define SHOAL_COLOR_COMPONENTS %d\n#define SHOAL_GIRTH %.2f\n#define SHOAL_SHADOW_SIZE %d.0\n"
            "#define SHOAL_DENSITY_SIZE %d.0\n#define SHOAL_DENSITY_POINTS %d.0\n",
            color ? color->type.components : 1, shapes_girth(r), SHOAL_SHADOW_SIZE, SHOAL_DENSITY_SIZE,
            SHOAL_DENSITY_POINTS);
    STATE_BUFFERS(PUT_BINDING)
}

/* Defines what kernels/draw/particle.glsl asks of its host. */
static void put_loader(FILE *out, const renderer *r) {
    static const char *const padding[] = {"", ", 0, 0, 0", ", 0, 0", ", 0", ""};
    const model *m = r->model;
    const model_item *color = color_field(r);
    json_t *fields = json_object_get(m->hooks, "fields");
    fputs("Particle shoal_particle(uint row) {\nParticle p;\nuint slot = SHOAL_SLOT_OF(row);\n"
          "p.id = shoal_field_id(slot);\np.position = shoal_field_position(slot);\n",
          out);
    if (m->hooks && m->strand_length)
        fprintf(out, "p.strand = p.id / %uu;\np.vertex = p.id %% %uu;\n", m->strand_length, m->strand_length);
    for (size_t i = 1; i < json_array_size(fields); i++) {
        const char *name = json_string_value(json_array_get(fields, i));
        fprintf(out, "p.%s = shoal_field_%s(slot);\n", name, name);
    }
    fputs("return p;\n}\nvec4 shoal_color_value(uint row) { return vec4(", out);
    if (color)
        fprintf(out, "shoal_field_%s(SHOAL_SLOT_OF(row))%s); }\n", color->name,
                padding[color == m->position ? 3 : color->type.components]);
    else fputs("0); }\n", out);
}

static void put_hooks(FILE *out, const renderer *r) {
    const char *code = json_string_at(r->model->hooks, "code");
    if (!r->limits.software) {
        fputs(code, out);
        return;
    }
    fputs("uniform bool shoal_never;\n#define SHOAL_NEVER shoal_never\n", out);
    rewrite_loops(out, code);
}

static void put_look(FILE *out, const renderer *r, const char *look, bool vertices) {
    static const char *const forms[] = {
        [FORM_POINTS] = "points", [FORM_SPHERES] = "spheres", [FORM_MESH] = "mesh", [FORM_STRANDS] = "strands"};
    if (look == FORM && r->scene.form == FORM_MESH && vertices) {
        AUTO_FREE char *name = memory_format("mesh_%s", shapes_mesh_name(r));
        put_file(out, "draw", name, "glsl");
    }
    if (look) put_file(out, "draw", look == FORM ? forms[r->scene.form] : look, "glsl");
}

static char *assemble(const renderer *r, program_id id, GLenum stage) {
    unsigned traits = recipes[id].traits;
    bool loads = (traits & POINTS) && stage != GL_FRAGMENT_SHADER;
    char *source;
    size_t size;
    FILE *out = memory_stream(&source, &size);
    fputs("#version 450\n", out);
    if (loads) engine_declare_points(r->engine, out);
    if (r->model->hooks && (traits & POINTS)) put_hooks(out, r);
    else put_file(out, "draw", "no_hooks", "glsl");
    put_defines(out, r, traits);
    put_flag(out, "VERTEX_STAGE", stage != GL_FRAGMENT_SHADER);
    put_flag(out, "FRAGMENT_STAGE", stage != GL_VERTEX_SHADER);
    if (stage == GL_COMPUTE_SHADER) {
        fprintf(out, "layout(local_size_x = %d, local_size_y = %d) in;\n", traits & PIXEL ? TILE_WIDTH : GROUP,
                traits & PIXEL ? TILE_HEIGHT : 1);
        put_file(out, "render", "stages", "glsl");
    } else {
        fputs("#define SHOAL_SLOT_OF shoal_slot_of\n", out);
    }
    put_file(out, "draw", "view", "glsl");
    put_file(out, "draw", "light", "glsl");
    if (loads) {
        put_file(out, "draw", "color", "glsl");
        put_file(out, "draw", "particle", "glsl");
        put_loader(out, r);
    }
    if (traits & OWN) put_file(out, "render", recipes[id].look, "glsl");
    else put_look(out, r, recipes[id].look, loads);
    if (loads && recipes[id].look && recipes[id].frame) put_file(out, "render", "sprite", "glsl");
    if (recipes[id].frame) put_file(out, "render", recipes[id].frame, "comp");
    fclose(out);
    return source;
}

static fault *compile(const renderer *r, program_id id, shader *s) {
    AUTO_FREE char *log = NULL;
    AUTO_FREE char *first = assemble(r, id, recipes[id].frame ? GL_COMPUTE_SHADER : GL_VERTEX_SHADER);
    AUTO_FREE char *second = recipes[id].frame ? NULL : assemble(r, id, GL_FRAGMENT_SHADER);
    GLuint program = second ? gl_program_finish(gl_program_start(first, second), &log) : gl_program(first, &log);
    if (!program) return fault_new(FAULT_bad_model, "the driver can't draw this model: %.400s", log);
    *s = shader_adopt(program);
    return NULL;
}

void programs_set(renderer *r, const char *name, json_t *value) { json_object_set_new(r->uniforms, name, value); }

fault *programs_use(renderer *r, program_id id) {
    shader *s = &r->shaders[r->scene.form][id];
    if (!s->program) TRY(compile(r, id, s));
    shader_use(s, r->uniforms);
    return NULL;
}

static fault *dispatch(renderer *r, program_id id, size_t columns, size_t rows) {
    TRY(programs_use(r, id));
    glDispatchCompute((GLuint)columns, (GLuint)rows, 1);
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT | GL_TEXTURE_FETCH_BARRIER_BIT |
                    GL_TEXTURE_UPDATE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT | GL_PIXEL_BUFFER_BARRIER_BIT |
                    GL_FRAMEBUFFER_BARRIER_BIT);
    return NULL;
}

fault *programs_run(renderer *r, program_id id, size_t threads) {
    size_t groups = howmany(threads, GROUP), rows = howmany(groups, MAX_GROUPS);
    return groups ? dispatch(r, id, howmany(groups, rows), rows) : NULL;
}

fault *programs_run_over(renderer *r, program_id id, const uint32_t size[2]) {
    return dispatch(r, id, howmany(size[0], TILE_WIDTH), howmany(size[1], TILE_HEIGHT));
}
