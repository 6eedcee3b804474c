/* The triangles of a PLY file, ready to draw. In memory they have the form that GET .../mesh sends. */
#pragma once

#include "base/blob.h"

#include <stdint.h>

/* The most that a picture draws, in all copies together. */
enum { MESH_MAX_TRIANGLES = 1 << 22 };

typedef struct {
    float position[3], normal[3], uv[2];
    uint8_t color[4];
} mesh_vertex;

/* Three indices for each triangle follow the vertices. */
typedef struct {
    uint32_t vertex_count, triangle_count;
    float girth;      /* The diameter of a point that stands in for it. */
    uint32_t colored; /* 0 if the file has no colours. */
    mesh_vertex vertices[];
} mesh;

static inline const uint32_t *mesh_indices(const mesh *m) { return (const uint32_t *)(m->vertices + m->vertex_count); }

/* Appends the mesh, with the box around it centred on the origin and 1 along its longest side. A fault is bad_ply. */
fault *mesh_read(const char *file, size_t size, blob *out);
