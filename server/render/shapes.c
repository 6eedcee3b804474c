/* Meshes and strands, which the driver draws as triangles. Each is a few grids of knots that its vertex stage places.
 */
#include "base/assets.h"
#include "render/state.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    MESH_TRIANGLES = 1 << 22,
    FINE_TRIANGLES = 1 << 21,
    PIXELS_PER_DETAIL = 18,
    INSTANCE_KNOTS = 4096,
    MAX_GRIDS = 8
};

typedef struct {
    uint32_t cells[MAX_GRIDS][2], count, triangles, knots;
} grids;

json_t *shapes_mesh_header(json_t *view) {
    if (!json_string_is(json_object_get(view, "draw"), "mesh")) return NULL;
    AUTO_FREE char *name = memory_format("mesh_%s.glsl", json_string_at(view, "mesh"));
    return json_loads(assets_find("kernels/draw/", name)->data + strlen("/*"), JSON_DISABLE_EOF_CHECK, NULL);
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
    return (size_t)1 << ilogb((double)MESH_TRIANGLES / grids_of(r, 0).triangles);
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

static batch new_batch(const grids *g) {
    batch b = {.copies = howmany(INSTANCE_KNOTS, g->knots), .indices_per_copy = 3 * g->triangles};
    AUTO_FREE char *knots = NULL;
    AUTO_FREE char *indices = NULL;
    size_t sizes[2];
    FILE *knots_out = memory_stream(&knots, &sizes[0]), *indices_out = memory_stream(&indices, &sizes[1]);
    for (uint32_t copy = 0; copy < b.copies; copy++) write_copy(g, copy, knots_out, indices_out);
    fclose(knots_out);
    fclose(indices_out);
    glNamedBufferSubData(b.knots = gl_buffer(sizes[0]), 0, (GLsizeiptr)sizes[0], knots);
    glNamedBufferSubData(b.indices = gl_buffer(sizes[1]), 0, (GLsizeiptr)sizes[1], indices);
    glCreateVertexArrays(1, &b.vertex_array);
    glVertexArrayElementBuffer(b.vertex_array, b.indices);
    glVertexArrayVertexBuffer(b.vertex_array, 0, b.knots, 0, 4 * sizeof(float));
    glVertexArrayAttribFormat(b.vertex_array, 0, 4, GL_FLOAT, GL_FALSE, 0);
    glEnableVertexArrayAttrib(b.vertex_array, 0);
    return b;
}

fault *shapes_draw(renderer *r, program_id id, double pixels) {
    size_t count = engine_alive(r->engine) / (r->mesh ? 1 : r->model->strand_length);
    int detail = choose_detail(r, count, pixels);
    batch *b = &r->batches[detail];
    if (!b->vertex_array) {
        grids g = grids_of(r, detail);
        *b = new_batch(&g);
    }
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
    for (batch *b = r->batches; b < r->batches + STATE_DETAILS; b++) {
        glDeleteVertexArrays(1, &b->vertex_array);
        glDeleteBuffers(2, (const GLuint[]){b->knots, b->indices});
    }
    glDeleteBuffers(1, &r->commands);
}
