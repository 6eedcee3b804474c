/* Sorts the state by grid cell. kernels/engine/grid.glsl defines the grid. */
#include "engine/state.h"

#include <math.h>
#include <string.h>

void grid_set_radius(engine *e, double radius) {
    /* Cells are 1/128 wider than the radius, which covers the rounding of places and of the distance test. */
    int exponent;
    double fraction = frexp((1 - 1.0 / 128) / radius, &exponent);
    float cells_per_unit = (float)ldexp(floor(fraction * 4096), exponent - 12);
    if (cells_per_unit != e->run.cells_per_unit) e->binned = e->sorted = false;
    e->run.cells_per_unit = cells_per_unit;
    e->run.radius2 = (float)radius * (float)radius;
}

fault *grid_sort(engine *e, uint32_t offset) {
    if (!e->sorted) {
        uint32_t count = e->run.count, tiles = (e->run.bucket_mask + 1) / SHOAL_TILE;
        kernel_args none = {0}, budget = {0};
        memcpy(&budget.x, &e->max_pairs, sizeof budget.x);
        storage_bind(e, e->side, !e->side);
        if (!e->binned) {
            gl_clear(e->counts);
            TRY(piece_pass(e, KERNEL_BIN, count, offset, none));
        }
        TRY(piece_pass(e, KERNEL_SCAN, tiles * kernel_group(KERNEL_SCAN), offset, budget));
        TRY(piece_pass(e, KERNEL_PLACE, count, offset, none));
        TRY(piece_pass(e, KERNEL_MOVE, count, offset, none));
        e->binned = false;
        e->sorted = true;
    }
    storage_bind(e, !e->side, e->side);
    return NULL;
}
