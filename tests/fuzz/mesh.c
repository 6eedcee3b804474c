/* A PLY file as a mesh. What is accepted must be safe to draw. */
#include "formats/mesh.h"
#include "support/fuzz.h"

#include <math.h>

void fuzz_start(void) {}

void fuzz_one(const char *data, size_t size) {
    AUTO_BLOB blob *out = NULL;
    fuzz_must(blob_create(&out));
    if (!fuzz_accepted(mesh_read(data, size, out))) return;
    fuzz_must(blob_map(out));
    const mesh *m = (const mesh *)out->data;
    REQUIRE(out->size == sizeof *m + m->vertex_count * sizeof(mesh_vertex) + m->triangle_count * 12UL);
    REQUIRE(m->triangle_count && isfinite(m->girth));
    for (size_t i = 0; i < 3UL * m->triangle_count; i++) REQUIRE(mesh_indices(m)[i] < m->vertex_count);
    for (const mesh_vertex *v = m->vertices; v < m->vertices + m->vertex_count; v++)
        for (int axis = 0; axis < 3; axis++)
            REQUIRE(isfinite(v->position[axis]) && isfinite(v->normal[axis]) && isfinite(v->uv[axis % 2]));
}
