/* Cuts a face of a mesh into triangles. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A concave face takes time with the square of its corners. */
enum { MESH_POLYGON_MAX_CONCAVE = 256 };

/* Gives count - 2 triangles, each as three places in `corners`. Fails if it is concave and has too many corners. */
bool mesh_polygon_cut(const double *const *corners, uint32_t count, uint32_t *triangles);
/* The normal of a triangle, times twice its area. */
void mesh_polygon_normal(const double a[3], const double b[3], const double c[3], double normal[3]);
