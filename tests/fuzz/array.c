/* An NPY file as the upload of a field or an image, and as the member of a checkpoint. */
#include "formats/npy.h"
#include "support/fuzz.h"

#include <xxhash.h>

static const model_item position = {.name = "position", .type = {"vec3", SCALAR_FLOAT, 3, 0}},
                        kind = {.name = "kind", .type = {"int", SCALAR_INT, 1, 0}},
                        cell = {.name = "cell", .type = {"uvec2", SCALAR_UINT, 2, 0}},
                        image = {.name = "heat", .type = {"vec2", SCALAR_FLOAT, 2, 0}, .kind = ITEM_IMAGE};

static const layout layouts[] = {
    {&position, .rank = 1, .sizes = {5}},
    {&kind, .rank = 1, .sizes = {5}},
    {&cell, .rank = 1, .sizes = {5}},
    {&image, .rank = 2, .sizes = {2, 3}, .precision = PRECISION_HALF},
    {&image, .rank = 2, .any_size = true, .precision = PRECISION_BYTE},
    {&image, .rank = 3, .any_size = true},
};

void fuzz_start(void) {}

/* Reads every byte, which ASan checks. */
static void touch(const void *bytes, size_t size) {
    AUTO_FREE void *copy = memcpy(memory_new(size), bytes, size);
    REQUIRE(XXH3_64bits(copy, size) == XXH3_64bits(bytes, size));
}

void fuzz_one(const char *data, size_t size) {
    const void *values;
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        layout l = layouts[i], exact = layouts[i];
        AUTO_FREE void *converted = NULL;
        if (fuzz_accepted(npy_read(data, size, &l, &values, &converted))) touch(values, 4 * layout_values(&l));
        if (fuzz_accepted(npy_read_exact(data, size, &exact, &values))) touch(values, 4 * layout_values(&exact));
    }
    const char *bytes;
    size_t length;
    if (fuzz_accepted(npy_read_bytes(data, size, &bytes, &length))) touch(bytes, length);
}
