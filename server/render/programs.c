/* Joins the files of kernels/draw and kernels/render into programs. */
#include "base/assets.h"
#include "engine/rewrite.h"
#include "model/hooks.h"
#include "model/items.h"
#include "render/state.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { GROUP = 128, TILE_WIDTH = 16, TILE_HEIGHT = 8, MAX_GROUPS = 32768, RAMP_STOPS = 8 };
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

#define PUT_BINDING(name) fprintf(out, "#define SHOAL_%s %d\n", #name, ENGINE_FREE_BINDING + BUFFER_##name);

static void put_defines(FILE *out, const renderer *r, unsigned traits) {
    const model *m = r->model;
    bool chosen = r->paint.chosen;
    const model_item *color = chosen ? NULL : r->paint.field;
    bool rgb = color && r->paint.kind == PAINT_RGB, direction = color && r->paint.kind == PAINT_DIRECTION;
    bool scenery = has_scenery(r), particles = (traits & POINTS) && !(traits & PROPS);
    form f = r->scene.form;
    put_flag(out, "COLOR_CHOSEN", chosen);
    put_flag(out, "COLOR_RGB", rgb);
    put_flag(out, "COLOR_DIRECTION", direction);
    put_flag(out, "COLOR_RAMP", color && !rgb && !direction);
    put_flag(out, "HOOK_VERTEX", hooks_define(m, "vertex"));
    put_flag(out, "HOOK_SHADE", particles && !chosen && hooks_define(m, "shade"));
    put_flag(out, "SOLIDS", has_solids(r));
    put_flag(out, "GLOW", f == FORM_GLOW);
    put_flag(out, "GRADED", !chosen && !rgb && !hooks_define(m, "vertex"));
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

static const model_items *point_items(const model *m) {
    return m->position->kind == ITEM_IMAGE ? &m->images : &m->fields;
}

static void put_color_value(FILE *out, const model *m, const model_item *field) {
    static const char *const padding[] = {"", ", 0, 0, 0", ", 0, 0", ", 0", ""};
    fprintf(out, "return vec4(shoal_field_%s(SHOAL_SLOT_OF(row))%s);\n", field->name,
            padding[paint_components(m, field)]);
}

/* The uniform shoal_color_field picks among all the fields, so that one program serves every viewer's choice. */
static void put_color_choice(FILE *out, const model *m) {
    const model_items *items = point_items(m);
    const model_item *field;
    ITEMS_EACH(item, *items) {
        json_auto_t *missing = model_point_field(m, item->name, &field);
        if (missing) continue;
        fprintf(out, "if (shoal_color_field == %td) ", item - items->at);
        put_color_value(out, m, field);
    }
    fputs("return vec4(shoal_field_id(SHOAL_SLOT_OF(row)), 0, 0, 0);\n", out);
}

/* Defines what kernels/draw/particle.glsl asks of its host. */
static void put_loader(FILE *out, const renderer *r) {
    const model *m = r->model;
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
    fputs("return p;\n}\nuniform int shoal_color_field;\nvec4 shoal_color_value(uint row) {\n", out);
    if (r->paint.chosen) put_color_choice(out, m);
    else if (r->paint.field) put_color_value(out, m, r->paint.field);
    else fputs("return vec4(0);\n", out);
    fputs("}\n", out);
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

/* The stops of the library's colour map of this name, or else of its first. */
static json_t *read_ramp(const char *name) {
    const char *library = assets_find("kernels/lib/", "colormaps.glsl")->data;
    AUTO_FREE char *declaration = memory_format("shoal_%s[", name);
    const char *at = strstr(library, declaration) ? strstr(library, declaration) : library;
    json_t *stops = json_array();
    for (int i = 0; i < RAMP_STOPS && (at = strstr(at, "0x")); i++, at++)
        json_array_append_new(stops, json_integer(strtol(at, NULL, 16)));
    return stops;
}

fault *programs_paint(renderer *r, json_t *colors) {
    paint *p = &r->paint;
    TRY(paint_read(r->model, colors, "", p));
    const model_items *items = point_items(r->model);
    const model_item *listed = p->field ? model_find(items, p->field->name) : NULL;
    programs_set(r, "shoal_color_field", json_integer(listed ? listed - items->at : -1));
    programs_set(r, "shoal_component", json_integer(p->component));
    programs_set(r, "shoal_map", json_integer(p->kind));
    programs_set(r, "shoal_ramp", read_ramp(p->map));
    return NULL;
}

fault *programs_use(renderer *r, program_id id) {
    shader *s = &r->shaders[r->paint.chosen][r->scene.form][id];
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
