/* How unbounded space folds onto a table of buckets: bucket = (x + y * stride.y + z * stride.z) mod buckets, with x in
 * quarters of a cell and y and z in cells. Places that share a bucket form a lattice. */
#pragma once

#include <stdint.h>

typedef struct {
    uint32_t y, z;
} lattice_strides;

/* Strides under which places that share a bucket are far apart, in space and within each plane of two axes. So a ball,
 * a sheet and a line all spread evenly over the table. They depend on `buckets` alone, a power of two from 4096 up. */
lattice_strides lattice_choose(uint32_t buckets);
