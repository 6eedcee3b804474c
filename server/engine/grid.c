/* Sorts the state by grid cell. kernels/engine/grid.glsl defines the grid. */
#include "engine/lattice.h"
#include "engine/state.h"

#include <math.h>
#include <string.h>

void grid_lay_out(engine *e, uint32_t buckets) {
    /* Opposite rows follow one another, so that particles get about as many hits from them wherever they lie in their
     * cells: four edges, four corners, the middle, and one that is out of reach. */
    static const int sides[][2] = {{1, 0}, {-1, 0}, {0, 1},  {0, -1}, {-1, -1},
                                   {1, 1}, {-1, 1}, {1, -1}, {0, 0},  {2, 2}};
    lattice_strides strides = lattice_choose(buckets);
    run_block *run = &e->run;
    run->all_buckets = e->room * buckets;
    run->bucket_mask = buckets - 1;
    run->stride_y = strides.y;
    run->stride_z = strides.z;
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        run->rows[i].side[0] = (float)sides[i][0];
        run->rows[i].side[1] = (float)sides[i][1];
        run->rows[i].offset = (uint32_t)sides[i][0] * strides.y + (uint32_t)sides[i][1] * strides.z;
    }
}

void grid_set_radius(engine *e, double radius) {
    /* Cells are 1/128 wider than the radius, which covers the rounding of places and of the distance test. */
    int exponent;
    double fraction = frexp((1 - 1.0 / 128) / (radius * (1 + e->model->skin)), &exponent);
    float cells_per_unit = (float)ldexp(floor(fraction * 4096), exponent - 12);
    if (cells_per_unit != e->run.own.cells_per_unit || (float)radius * (float)radius != e->run.own.radius2)
        grid_forget(e);
    e->run.own.cells_per_unit = cells_per_unit;
    e->run.own.radius2 = (float)radius * (float)radius;
}

void grid_forget(engine *e) {
    e->binned = e->sorted = e->indexed = false;
    e->lists.age = 0;
}

/* A sort leaves the counts at zero, and a clear is slow: 0.3 ms for a million particles on an H100. */
void grid_start_counting(engine *e) {
    if (e->counted) gl_clear_start(e->bound[SHOAL_COUNTS], 4 * (size_t)e->run.all_buckets);
    e->counted = true;
}

fault *grid_sort(engine *e) {
    if (e->sorted) return NULL;
    uint32_t count = e->run.count, tiles = (e->run.bucket_mask + 1) / SHOAL_TILE * e->member_count;
    kernel_args none = {0}, budget = {.z = true};
    memcpy(&budget.x, &e->max_pairs, sizeof budget.x);
    memcpy(&budget.y, &(float){(float)(4.1 / pow(1 + e->model->skin, 3))}, sizeof budget.y);
    uint8_t target = storage_spare(e->now.particles, e->before_step.particles);
    storage_bind(e, e->now.particles, target);
    if (!e->binned) {
        grid_start_counting(e);
        TRY(piece_pass(e, KERNEL_BIN, count, none));
    }
    TRY(piece_pass(e, KERNEL_SCAN, tiles * e->kernels.at[KERNEL_SCAN].group, budget));
    e->counted = false;
    TRY(piece_pass(e, KERNEL_MOVE, count, none));
    /* The sorted copy holds the same state, which frees the other. */
    if (e->before_step.particles == e->now.particles) e->before_step.particles = target;
    e->now.particles = target;
    grid_forget(e);
    e->sorted = true;
    return NULL;
}

fault *grid_index(engine *e) {
    if (e->indexed || !e->model->neighbours) return NULL;
    e->indexed = true;
    storage_bind(e, e->now.particles, e->now.particles);
    return piece_pass(e, KERNEL_INDEX, e->run.count, (kernel_args){0});
}
