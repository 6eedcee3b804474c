#pragma once

#include <inttypes.h>
#include <jansson.h>
#include <xxhash.h>

/* The XXH3-128 of a file in hex, by which the API knows it. */
static inline json_t *digest_json(const void *data, size_t size) {
    XXH128_hash_t hash = XXH3_128bits(data, size);
    return json_sprintf("%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}
