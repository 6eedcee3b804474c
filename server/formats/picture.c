#include "formats/picture.h"

#include "formats/bitmap.h"

#include <math.h>
#include <sys/param.h>

/* For an image that takes the size of its file. A few kilobytes of PNG can stand for gigabytes of floats. */
enum { MAX_PIXELS = 1 << 26 };

bool picture_is_format(const json_t *format) { return json_string_is(format, "jpeg") || json_string_is(format, "vp8"); }

fault *picture_check(const model *m, json_t *options, const char *path) {
    if (json_string_is(json_object_get(json_object_get(m->header, "view"), "draw"), "none"))
        return fault_new(FAULT_no_picture, "the model's view draws nothing; download its fields");
    return m->picture ? NULL : paint_read(m, options, path, &(paint){0});
}

void picture_scale(json_t *options, uint32_t size[2]) {
    double asked[2] = {json_number_at(options, "width"), json_number_at(options, "height")};
    if (asked[0] == 0 && asked[1] == 0) return;
    if (asked[0] == 0 || asked[1] == 0) {
        double factor =
            fmin(asked[0] / size[0] + asked[1] / size[1], fmax(1, (double)PICTURE_MAX_SIDE / MAX(size[0], size[1])));
        for (int axis = 0; axis < 2; axis++) asked[axis] = fmax(round(factor * size[axis]), 1);
    }
    for (int axis = 0; axis < 2; axis++) size[axis] = (uint32_t)asked[axis];
}

void picture_shrink(uint32_t size[2], uint32_t most) {
    double factor = fmin((double)most / MAX(size[0], size[1]), 1);
    for (int axis = 0; axis < 2; axis++) size[axis] = (uint32_t)fmax(round(factor * size[axis]), 1);
}

static fault *take_size(layout *l, size_t width, size_t height) {
    const char *name = l->field->name;
    if (!l->any_size && (width != l->sizes[1] || height != l->sizes[0]))
        return fault_new(FAULT_bad_image,
                         "%s needs a picture of %zu x %zu pixels, not %zu x %zu, because a pass writes it", name,
                         l->sizes[1], l->sizes[0], width, height);
    if (l->any_size && (MAX(width, height) > MODEL_MAX_SIDE || width * height > MAX_PIXELS))
        return fault_new(FAULT_bad_image, "the picture has %zu x %zu pixels; the most is %d a side and %d in all",
                         width, height, MODEL_MAX_SIDE, MAX_PIXELS);
    l->sizes[0] = height;
    l->sizes[1] = width;
    return NULL;
}

/* Where the image's pixel (x, y) lies among those of the file: at first + x * right + y * up. */
typedef struct {
    ptrdiff_t first, right, up;
} walk;

static walk walk_of(const bitmap *b, const layout *l) {
    ptrdiff_t row = b->width;
    const ptrdiff_t rights[] = {1, -1, -1, 1, row, -row, -row, row}, downs[] = {row, row, -row, -row, 1, 1, -1, -1};
    walk w = {0, rights[b->orientation - 1], (l->field->image.flip ? 1 : -1) * downs[b->orientation - 1]};
    w.first = MAX(-w.right, 0) * ((ptrdiff_t)l->sizes[1] - 1) + MAX(-w.up, 0) * ((ptrdiff_t)l->sizes[0] - 1);
    return w;
}

static void convert(const bitmap *b, const void *pixels, const layout *l, float *values) {
    walk w = walk_of(b, l);
    int channels = l->field->type.components;
    for (size_t y = 0; y < l->sizes[0]; y++) {
        ptrdiff_t at = 4 * (w.first + (ptrdiff_t)y * w.up);
        for (size_t x = 0; x < l->sizes[1]; x++, at += 4 * w.right) {
            for (int c = 0; c < channels; c++)
                *values++ = b->bytes == 2 ? (float)((const uint16_t *)pixels)[at + c] / UINT16_MAX
                                          : (float)((const uint8_t *)pixels)[at + c] / UINT8_MAX;
        }
    }
}

fault *picture_read(const char *file, size_t size, layout *l, void **values) {
    if (l->field->kind != ITEM_IMAGE || l->rank != 2)
        return fault_new(FAULT_bad_image, "%s is not a 2D image, so it takes NPY and no PNG or JPEG", l->field->name);
    bitmap b;
    TRY(bitmap_measure(file, size, &b));
    bool turned = b.orientation > 4;
    TRY(take_size(l, turned ? b.height : b.width, turned ? b.width : b.height));
    AUTO_FREE void *pixels = memory_new((size_t)4 * b.width * b.height * (size_t)b.bytes);
    TRY(bitmap_decode(file, size, &b, pixels));
    *values = memory_new(sizeof(float) * layout_values(l));
    convert(&b, pixels, l, *values);
    return NULL;
}
