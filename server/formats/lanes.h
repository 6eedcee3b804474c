/* Lets the compiler vectorise loops over points of 1 to 4 interleaved components. They take LANES values at a time,
 * against tables that repeat each component's constants. */
#pragma once

#include <stddef.h>

enum {
    LANES = 384,   /* A multiple of each number of components, and of any vector's width. */
    CHUNK = 16384, /* This many encoded points are still in the cache when they are copied out. */
};

/* Marks a function that is also compiled for wider vectors, which the loader picks if the processor has them.
 * Clang 14 exports the picker of a static function, and two of one name then fail to link. */
#if defined(__x86_64__) && !defined(__clang__)
#define WIDE_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define WIDE_VECTORS
#endif

/* Repeats the first `components` entries over the whole table. */
static inline void lanes_repeat(float table[LANES], size_t components) {
    for (size_t lane = components; lane < LANES; lane++) table[lane] = table[lane - components];
}
