/* The strides are checked by trying every offset, not by the reduction that chose them. */
#include "engine/lattice.h"
#include "unit.h"

#include <math.h>

/* In cells, the distance to the nearest other place in the same bucket, within `reach` along y and z. */
static double nearest_alias(uint32_t buckets, int reach_y, int reach_z) {
    lattice_strides strides = lattice_choose(buckets);
    double nearest = INFINITY;
    for (int z = 0; z <= reach_z; z++) {
        for (int y = z ? -reach_y : 1; y <= reach_y; y++) {
            uint32_t ahead = ((uint32_t)y * strides.y + (uint32_t)z * strides.z) & (buckets - 1);
            nearest = fmin(nearest, hypot(fmin(ahead, buckets - ahead) / 4, hypot(y, z)));
        }
    }
    return nearest;
}

/* The search would count a neighbour twice if two of a particle's nine rows shared a bucket. */
static void rows_of_one_search_never_overlap(void **state) {
    for (int bits = 12; bits <= 30; bits++) assert_true(nearest_alias(1U << bits, 2, 2) > hypot(2.5, hypot(2, 2)));
}

static void a_ball_spreads_over_the_table(void **state) {
    for (int bits = 12; bits <= 30; bits++) {
        double side = cbrt(ldexp(1, bits - 2));
        assert_true(nearest_alias(1U << bits, (int)side, (int)side) > 0.75 * side);
    }
}

static void a_sheet_spreads_over_the_table(void **state) {
    for (int bits = 12; bits <= 30; bits++) {
        double side = sqrt(ldexp(1, bits - 2));
        assert_true(nearest_alias(1U << bits, (int)side, 0) > 0.6 * side);
        assert_true(nearest_alias(1U << bits, 0, (int)side) > 0.6 * side);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_of_one_search_never_overlap),
        cmocka_unit_test(a_ball_spreads_over_the_table),
        cmocka_unit_test(a_sheet_spreads_over_the_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
