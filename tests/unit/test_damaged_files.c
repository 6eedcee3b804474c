/* Every prefix and many one-byte changes of good files. Each is read from a block of its exact size, so that a
 * sanitizer sees any read past it. */
#include "base/assets.h"
#include "formats/bitmap.h"
#include "formats/mesh.h"
#include "formats/npy.h"
#include "formats/picture.h"
#include "unit.h"
#include "video/still.h"

static const char replacements[] = {'\0', '"', '\\', '{', '}', '(', ')', '*', '#', '9', '\r', '\xff'};

/* Calls `read` on each damaged copy, and gives the number that it accepted. */
static size_t damage(const char *file, size_t size, bool (*read)(const char *file, size_t size),
                     size_t *prefixes_accepted) {
    size_t accepted = 0;
    for (size_t at = 0; at < size; at++) {
        AUTO_FREE char *prefix = memcpy(memory_new(at), file, at);
        AUTO_FREE char *changed = memcpy(memory_new(size), file, size);
        *prefixes_accepted += read(prefix, at);
        for (size_t r = at % 3; r < sizeof replacements; r += 3) {
            changed[at] = replacements[r];
            accepted += read(changed, size);
        }
    }
    return accepted;
}

static bool read_model(const char *file, size_t size) {
    AUTO_MODEL model *m = NULL;
    json_auto_t *f = model_parse(file, size, &m);
    if (!f) return true;
    assert_int_equal(fault_code_of(f), FAULT_bad_model);
    assert_in_range(json_whole_at(json_array_get(json_object_get(f, "diagnostics"), 0), "line"), 1, 100);
    return false;
}

static void a_damaged_model_is_read_or_refused_with_a_line(void **state) {
    const asset *file = assets_find("kernels/models/", "boids.glsl");
    size_t prefixes = 0;
    assert_true(read_model(file->data, file->size));
    assert_in_range(damage(file->data, file->size, read_model, &prefixes), 1, 3 * file->size);
}

static const model_item field = {.name = "position", .type = {"vec3", SCALAR_FLOAT, 3, 0}};
static const float values[] = {1, 2, 3, -4, 5.5F, 1e30F};

static bool read_array(const char *file, size_t size) {
    AUTO_FREE void *converted = NULL;
    const void *read;
    json_auto_t *f = npy_read(file, size, &(layout){&field, .rank = 1, .sizes = {2}}, &read, &converted);
    if (f) assert_int_equal(fault_code_of(f), FAULT_bad_array);
    return !f;
}

static void an_array_that_is_cut_short_is_always_refused(void **state) {
    AUTO_BLOB blob *file = NULL;
    size_t prefixes = 0;
    assert_no_fault(blob_create(&file));
    assert_no_fault(npy_write(file, &(layout){&field, .rank = 1, .sizes = {2}}, values));
    assert_no_fault(blob_map(file));
    assert_true(read_array(file->data, file->size));
    damage(file->data, file->size, read_array, &prefixes);
    assert_int_equal(prefixes, 0);
}

static bool read_picture(const char *file, size_t size) {
    static const model_item image = {.name = "photo", .type = {"vec3", SCALAR_FLOAT, 3, 0}, .kind = ITEM_IMAGE};
    if (!bitmap_recognises(file, size)) return false;
    AUTO_FREE void *read = NULL;
    json_auto_t *f = picture_read(file, size, &(layout){&image, .rank = 2, .any_size = true}, &read);
    if (f) assert_int_equal(fault_code_of(f), FAULT_bad_image);
    return !f;
}

static void a_picture_that_lacks_pixels_is_always_refused(void **state) {
    /* All that a PNG may lack is its last checksums and its closing chunk. */
    enum { PNG_TRAILER = 20 };
    for (int png = 0; png < 2; png++) {
        AUTO_BLOB blob *file = NULL;
        size_t prefixes = 0;
        assert_no_fault(blob_create(&file));
        const raster picture = {RASTER_RGBX, 3, 2, (uint8_t *)values};
        assert_no_fault(png ? still_png(&picture, file) : still_jpeg(&picture, 90, file));
        assert_no_fault(blob_map(file));
        assert_true(read_picture(file->data, file->size));
        damage(file->data, file->size, read_picture, &prefixes);
        assert_in_range(prefixes, 0, png ? PNG_TRAILER : 0);
    }
}

static bool read_mesh(const char *file, size_t size) {
    AUTO_BLOB blob *out = NULL;
    assert_no_fault(blob_create(&out));
    json_auto_t *f = mesh_read(file, size, out);
    if (f) assert_int_equal(fault_code_of(f), FAULT_bad_ply);
    return !f;
}

#define PLY_HEADER(format)                                                                                 \
    "ply\nformat " format " 1.0\nelement vertex 4\nproperty uchar x\nproperty uchar y\nproperty short z\n" \
    "element face 1\nproperty list uchar char vertex_index\nproperty list char uchar texcoord\nend_header\n"

static void a_mesh_that_is_cut_short_is_always_refused(void **state) {
    static const char text[] = PLY_HEADER("ascii") "0 0 0\n4 0 0\n1 1 0\n0 4 0\n4 1 2 3 0 8 0 0 1 0 1 1 0 1";
    static const char binary[] =
        PLY_HEADER("binary_big_endian") "\0\0\0\0\4\0\0\0\1\1\0\0\0\4\0\0\4\1\2\3\0\10\0\0\1\0\1\1\0\1";
    size_t prefixes = 0;
    assert_true(read_mesh(text, sizeof text - 1) && read_mesh(binary, sizeof binary - 1));
    damage(text, sizeof text - 1, read_mesh, &prefixes);
    damage(binary, sizeof binary - 1, read_mesh, &prefixes);
    assert_int_equal(prefixes, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_damaged_model_is_read_or_refused_with_a_line),
        cmocka_unit_test(an_array_that_is_cut_short_is_always_refused),
        cmocka_unit_test(a_picture_that_lacks_pixels_is_always_refused),
        cmocka_unit_test(a_mesh_that_is_cut_short_is_always_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
