#include "engine/lattice.h"

#include <math.h>
#include <stdbool.h>

enum { TRIES = 1500 };

typedef struct {
    double at[3];
} vector;

static double dot(vector a, vector b) { return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2]; }

/* Shortens `v` by a whole multiple of `by`, if one does. */
static bool shorten(vector *v, vector by) {
    double times = round(dot(*v, by) / dot(by, by));
    vector shorter = {{v->at[0] - times * by.at[0], v->at[1] - times * by.at[1], v->at[2] - times * by.at[2]}};
    if (dot(shorter, shorter) >= dot(*v, *v)) return false;
    *v = shorter;
    return true;
}

/* The length of the lattice's shortest vector, over that of a cubic lattice whose cell has the same `volume`. */
static double spread(vector *basis, int rank, double volume) {
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = 0; i < rank; i++) {
            vector a = basis[(i + 1) % rank], b = basis[(i + rank - 1) % rank];
            changed |= shorten(&basis[i], a);
            if (rank < 3) continue;
            changed |= shorten(&basis[i], b);
            for (int sign = -1; sign <= 1; sign += 2)
                changed |=
                    shorten(&basis[i],
                            (vector){{a.at[0] + sign * b.at[0], a.at[1] + sign * b.at[1], a.at[2] + sign * b.at[2]}});
        }
    }
    double shortest = INFINITY;
    for (int i = 0; i < rank; i++) shortest = fmin(shortest, dot(basis[i], basis[i]));
    return sqrt(shortest) / pow(volume, 1.0 / rank);
}

/* Of an odd number, modulo 2^32. Each round doubles the bits that are right. */
static uint32_t inverse(uint32_t odd) {
    uint32_t x = odd;
    for (int i = 0; i < 4; i++) x *= 2 - odd * x;
    return x;
}

static double score(lattice_strides strides, uint32_t buckets) {
    double n = buckets, ratio = strides.z * inverse(strides.y) & (buckets - 1);
    vector along_x = {{n / 4, 0, 0}}, step_y = {{strides.y / -4.0, 1, 0}}, step_z = {{strides.z / -4.0, 0, 1}};
    double planes = fmin(spread((vector[]){along_x, step_y}, 2, n / 4), spread((vector[]){along_x, step_z}, 2, n / 4));
    planes = fmin(planes, spread((vector[]){{{0, n, 0}}, {{0, -ratio, 1}}}, 2, n));
    return fmin(spread((vector[]){along_x, step_y, step_z}, 3, n / 4), 1.25 * planes);
}

lattice_strides lattice_choose(uint32_t buckets) {
    /* No longer than a layer of a dense cube of cells, so that neighbouring rows are still in the cache. */
    uint32_t longest = (uint32_t)(4 * pow(buckets / 4.0, 2.0 / 3));
    lattice_strides best = {0};
    double best_score = 0;
    uint64_t random = 1;
    for (int i = 0; i < TRIES; i++) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        /* Odd numbers, so that a line along y or z visits every bucket. */
        lattice_strides strides = {(uint32_t)(random >> 40) % longest | 1, (uint32_t)(random >> 16) % longest | 1};
        double found = score(strides, buckets);
        if (found <= best_score) continue;
        best_score = found;
        best = strides;
    }
    return best;
}
