/* Meshes and strands, which the driver draws as triangles. Each is a few grids of knots that its vertex stage places,
 * or an uploaded mesh with a knot for each vertex. */
#include "base/assets.h"
#include "base/clock.h"
#include "render/state.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { FINE_TRIANGLES = 1 << 21, PIXELS_PER_DETAIL = 18, INSTANCE_KNOTS = 4096, MAX_GRIDS = 8 };

typedef struct {
    uint32_t cells[MAX_GRIDS][2], count, triangles, knots;
} grids;

const char *shapes_mesh_name(const renderer *r) { return r->uploaded ? "file" : json_string_at(r->view, "mesh"); }

void shapes_create(renderer *r) {
    if (!json_string_is(json_object_get(r->view, "draw"), "mesh")) return;
    AUTO_FREE char *name = memory_format("mesh_%s.glsl", shapes_mesh_name(r));
    r->mesh = r->uploaded
                  ? json_pack("{sfsf}", "girth", r->uploaded->girth, "version", clock_now())
                  : json_loads(assets_find("kernels/draw/", name)->data + strlen("/*"), JSON_DISABLE_EOF_CHECK, NULL);
    texture_create(r);
}

bool shapes_painted(const renderer *r) {
    return r->scene.form == FORM_MESH && (r->skin.present || (r->uploaded && r->uploaded->colored));
}

void shapes_describe(const renderer *r, json_t *shown) {
    if (!r->mesh) return;
    json_object_update_new(shown, json_pack("{s{sIsOsO*}so*}", "mesh", "most", (json_int_t)shapes_most_meshes(r),
                                            "girth", json_object_get(r->mesh, "girth"), "version",
                                            json_object_get(r->mesh, "version"), "texture", texture_json(r)));
}

double shapes_girth(const renderer *r) { return r->mesh ? json_number_at(r->mesh, "girth") : 1; }

static void add_grid(grids *g, double columns, double rows) {
    uint32_t *cells = g->cells[g->count++];
    cells[0] = (uint32_t)columns;
    cells[1] = (uint32_t)rows;
    g->triangles += 2 * cells[0] * cells[1];
    g->knots += (cells[0] + 1) * (cells[1] + 1);
}

/* Each level of detail doubles the cells along both axes. */
static grids grids_of(const renderer *r, int detail) {
    if (r->uploaded) return (grids){.triangles = r->uploaded->triangle_count, .knots = r->uploaded->vertex_count};
    grids g = {0};
    json_t *list = json_object_get(r->mesh, "grids");
    if (!list) add_grid(&g, r->model->strand_length - 1, 1);
    for (size_t i = 0; i < json_array_size(list); i++) {
        double columns = 0, rows = 0;
        json_unpack(json_array_get(list, i), "[FF]", &columns, &rows);
        add_grid(&g, ldexp(columns, detail), ldexp(rows, detail));
    }
    return g;
}

size_t shapes_most_meshes(const renderer *r) {
    return (size_t)1 << ilogb((double)MESH_MAX_TRIANGLES / grids_of(r, 0).triangles);
}

static int choose_detail(const renderer *r, size_t count, double pixels) {
    int detail = json_is_true(json_object_get(r->mesh, "curved")) ? STATE_DETAILS - 1 : 0;
    while (detail && (PIXELS_PER_DETAIL << detail > pixels || count * grids_of(r, detail).triangles > FINE_TRIANGLES))
        detail--;
    return detail;
}

/* Appends one copy's knots, as kernels/draw/particle.glsl explains them, and its triangles. */
static void write_copy(const grids *g, uint32_t copy, FILE *knots, FILE *indices) {
    uint32_t here = copy * g->knots;
    for (uint32_t grid = 0; grid < g->count; grid++) {
        uint32_t columns = g->cells[grid][0], rows = g->cells[grid][1];
        for (uint32_t x = 0; x <= columns; x++) {
            for (uint32_t y = 0; y <= rows; y++, here++) {
                uint32_t left = here - rows - 1;
                float knot[] = {(float)x / (float)MAX(columns, 1), (float)y / (float)MAX(rows, 1), (float)grid,
                                (float)copy};
                fwrite(knot, sizeof knot, 1, knots);
                if (x && y) fwrite((const uint32_t[]){left - 1, here - 1, here, left - 1, here, left}, 4, 6, indices);
            }
        }
    }
}

static void fill_with_grids(batch *b, const grids *g) {
    AUTO_FREE char *knots = NULL;
    AUTO_FREE char *indices = NULL;
    size_t sizes[2];
    FILE *knots_out = memory_stream(&knots, &sizes[0]), *indices_out = memory_stream(&indices, &sizes[1]);
    for (uint32_t copy = 0; copy < b->copies; copy++) write_copy(g, copy, knots_out, indices_out);
    fclose(knots_out);
    fclose(indices_out);
    b->knots = gl_buffer_of(knots, sizes[0]);
    b->indices = gl_buffer_of(indices, sizes[1]);
}

static void add_attribute(const batch *b, GLuint location, GLint components, GLenum kind, GLuint offset) {
    glVertexArrayAttribFormat(b->vertex_array, location, components, kind, kind != GL_FLOAT, offset);
    glVertexArrayAttribBinding(b->vertex_array, location, location > 0);
    glEnableVertexArrayAttrib(b->vertex_array, location);
}

/* The locations are those of kernels/draw/mesh_file.glsl. */
static void fill_with_upload(batch *b, const mesh *m) {
    size_t count = m->vertex_count, bytes = count * sizeof(mesh_vertex);
    size_t knot_bytes = 4 * sizeof(float) * count * b->copies,
           index_bytes = 4 * (size_t)b->indices_per_copy * b->copies;
    AUTO_FREE float *knots = memory_new(knot_bytes);
    AUTO_FREE uint32_t *indices = memory_new(index_bytes);
    b->vertices = gl_buffer(bytes * b->copies);
    for (size_t copy = 0; copy < b->copies; copy++) {
        glNamedBufferSubData(b->vertices, (GLintptr)(copy * bytes), (GLsizeiptr)bytes, m->vertices);
        for (size_t i = 0; i < count; i++) knots[4 * (copy * count + i) + 3] = (float)copy;
        for (size_t i = 0; i < b->indices_per_copy; i++)
            indices[copy * b->indices_per_copy + i] = (uint32_t)(copy * count) + mesh_indices(m)[i];
    }
    b->knots = gl_buffer_of(knots, knot_bytes);
    b->indices = gl_buffer_of(indices, index_bytes);
    glVertexArrayVertexBuffer(b->vertex_array, 1, b->vertices, 0, sizeof(mesh_vertex));
    add_attribute(b, 1, 3, GL_FLOAT, offsetof(mesh_vertex, position));
    add_attribute(b, 2, 3, GL_FLOAT, offsetof(mesh_vertex, normal));
    add_attribute(b, 3, 2, GL_FLOAT, offsetof(mesh_vertex, uv));
    add_attribute(b, 4, 4, GL_UNSIGNED_BYTE, offsetof(mesh_vertex, color));
}

static void release(batch *b) {
    glDeleteVertexArrays(1, &b->vertex_array);
    glDeleteBuffers(3, (const GLuint[]){b->knots, b->vertices, b->indices});
    *b = (batch){0};
}

static fault *make_batch(const renderer *r, int detail, batch *b) {
    grids g = grids_of(r, detail);
    /* An upload may have any number of triangles between a few vertices. */
    uint32_t weight = MAX(g.knots, g.triangles / 2 + 1);
    *b = (batch){.copies = howmany(INSTANCE_KNOTS, weight), .indices_per_copy = 3 * g.triangles};
    glCreateVertexArrays(1, &b->vertex_array);
    if (r->uploaded) fill_with_upload(b, r->uploaded);
    else fill_with_grids(b, &g);
    glVertexArrayElementBuffer(b->vertex_array, b->indices);
    glVertexArrayVertexBuffer(b->vertex_array, 0, b->knots, 0, 4 * sizeof(float));
    add_attribute(b, 0, 4, GL_FLOAT, 0);
    fault *f = device_check();
    if (f) release(b);
    return f;
}

fault *shapes_draw(renderer *r, program_id id, double pixels) {
    size_t count = engine_alive(r->engine) / (r->mesh ? 1 : r->model->strand_length);
    int detail = choose_detail(r, count, pixels);
    batch *b = &r->batches[detail];
    if (!b->vertex_array) TRY(make_batch(r, detail, b));
    /* The last instance may hold more copies, which the vertex stage hides. */
    const GLuint command[5] = {(GLuint)MIN(count, b->copies) * b->indices_per_copy, (GLuint)howmany(count, b->copies)};
    if (!r->commands) r->commands = gl_buffer(sizeof command);
    glNamedBufferSubData(r->commands, 0, sizeof command, command);
    programs_set(r, "shoal_copies", json_integer(b->copies));
    TRY(programs_use(r, id));
    glBindVertexArray(b->vertex_array);
    glBindBuffer(GL_DRAW_INDIRECT_BUFFER, r->commands);
    glEnable(GL_DEPTH_TEST);
    glDrawElementsIndirect(GL_TRIANGLES, GL_UNSIGNED_INT, NULL);
    glDisable(GL_DEPTH_TEST);
    return NULL;
}

void shapes_destroy(renderer *r) {
    for (int detail = 0; detail < STATE_DETAILS; detail++) release(&r->batches[detail]);
    texture_destroy(r);
    json_decref(r->mesh);
    glDeleteBuffers(1, &r->commands);
}
