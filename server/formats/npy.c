#include "formats/npy.h"

#include "formats/npy_form.h"

#include <stdlib.h>

_Static_assert(BYTE_ORDER == LITTLE_ENDIAN, "fields and frames are written in the host's byte order");

enum { MAGIC_SIZE = 6, MAX_RANK = NPY_FORM_MAX_RANK, HALF_MAX = 65504 };

typedef struct {
    binary_type type;
    bool fortran;
    const char *data;
} array;

static char *shape_text(const layout *l) {
    static const char *const free_sizes[] = {"depth", "height", "width"};
    char *text;
    size_t length;
    FILE *out = memory_stream(&text, &length);
    for (int axis = 0; axis < l->rank; axis++) {
        fputs(axis ? ", " : "(", out);
        if (l->any_size) fputs(free_sizes[3 - l->rank + axis], out);
        else fprintf(out, "%zu", l->sizes[axis]);
    }
    if (l->field->type.components > 1) fprintf(out, ", %d)", l->field->type.components);
    else fputs(l->rank == 1 ? ",)" : ")", out);
    fclose(out);
    return text;
}

bool npy_recognises(const char *file, size_t size) {
    return size >= 12 && memcmp(file, NPY_FORM_MAGIC, MAGIC_SIZE) == 0;
}

static char *header_of(char kind, int item_size, const char *shape) {
    AUTO_FREE char *dictionary = memory_format("{'descr': '%c%c%d', 'fortran_order': False, 'shape': %s, }",
                                               item_size == 1 ? '|' : '<', kind, item_size, shape);
    return memory_format("%s\1%c%c%c%-*s\n", NPY_FORM_MAGIC, 0, NPY_HEADER_SIZE - 10, 0, NPY_HEADER_SIZE - 11,
                         dictionary);
}

char *npy_header(const layout *l) {
    layout exact = *l;
    exact.any_size = false;
    AUTO_FREE char *shape = shape_text(&exact);
    return header_of(layout_kind(l), 4, shape);
}

char *npy_bytes_header(size_t size) {
    AUTO_FREE char *shape = memory_format("(%zu,)", size);
    return header_of('u', 1, shape);
}

fault *npy_write(blob *out, const layout *l, const void *values) {
    AUTO_FREE char *header = npy_header(l);
    TRY(blob_append(out, header, NPY_HEADER_SIZE));
    return blob_append(out, values, 4 * layout_values(l));
}

static fault *take_shape(const npy_form *form, layout *l) {
    const size_t *sizes = form->sizes, longest = l->rank == 3 ? MODEL_MAX_SIDE_3D : MODEL_MAX_SIDE;
    bool fits =
        form->rank >= l->rank && form->rank <= l->rank + 1 && sizes[l->rank] == (size_t)l->field->type.components;
    for (int axis = 0; axis < l->rank; axis++)
        fits = fits && (l->any_size ? sizes[axis] >= 1 && sizes[axis] <= longest : sizes[axis] == l->sizes[axis]);
    if (fits) {
        memcpy(l->sizes, sizes, (size_t)l->rank * sizeof *sizes);
        return NULL;
    }
    AUTO_FREE char *wanted = shape_text(l);
    AUTO_FREE char *bounds = l->any_size ? memory_format(" with sides of 1 to %zu", longest) : NULL;
    return fault_new(FAULT_bad_array, "%s needs an array of shape %s%s, not %s", l->field->name, wanted,
                     bounds ? bounds : "", form->shape);
}

static fault *take_form(const npy_form *form, layout *l) {
    if (form->structured)
        return fault_new(FAULT_bad_array, "%s needs floats or integers, not a structured dtype", l->field->name);
    TRY(npy_form_check_numbers(form->members));
    return take_shape(form, l);
}

static fault *read_header(const char *file, size_t size, layout *l, array *a) {
    AUTO_NPY_FORM npy_form form = {0};
    TRY(npy_form_read(file, size, &form));
    TRY(take_form(&form, l));
    *a = (array){form.members->type, form.fortran, file + form.start};
    return npy_form_check_size(&form, size);
}

static check_rule rule_of(const layout *l) {
    if (l->precision == PRECISION_FLOAT) return type_rule(l->field->type);
    bool half = l->precision == PRECISION_HALF;
    return (check_rule){.kind = CHECK_NUMBER, .min = half ? -HALF_MAX : 0, .max = half ? HALF_MAX : 1};
}

static fault *refuse_value(const layout *l, size_t z, size_t y, size_t x, double value) {
    AUTO_FREE char *place = l->rank == 1   ? memory_format("row %zu", x)
                            : l->rank == 2 ? memory_format("pixel (%zu, %zu)", x, y)
                                           : memory_format("pixel (%zu, %zu, %zu)", x, y, z);
    if (!isfinite(value))
        return fault_new(FAULT_bad_array, "%s of %s is not finite: it holds NaN or infinity", place, l->field->name);
    if (l->precision == PRECISION_FLOAT)
        return fault_new(FAULT_bad_array, "%s of %s holds %.10g, which the type %s can't hold", place, l->field->name,
                         value, l->field->type.glsl);
    return fault_new(FAULT_bad_array, "%s of %s holds %.10g, but %s", place, l->field->name, value,
                     l->precision == PRECISION_HALF ? "a half image holds -65504 to 65504"
                                                    : "a byte image holds 0 to 1; for 0 to 255, send uint8");
}

static fault *convert(const array *a, const layout *l, uint32_t *words) {
    size_t sizes[MAX_RANK] = {1, 1, 1, (size_t)l->field->type.components}, strides[MAX_RANK], stride = a->type.size;
    memcpy(sizes + 3 - l->rank, l->sizes, (size_t)l->rank * sizeof *sizes);
    for (int i = 0; i < MAX_RANK; i++) {
        int axis = a->fortran ? i : MAX_RANK - 1 - i;
        strides[axis] = stride;
        stride *= sizes[axis];
    }
    check_rule rule = rule_of(l);
    bool levels = l->precision == PRECISION_BYTE && a->type.kind == 'u' && a->type.size == 1;
    for (size_t row = 0; row < sizes[0] * sizes[1]; row++) {
        size_t z = row / sizes[1], y = row % sizes[1];
        for (size_t x = 0; x < sizes[2]; x++) {
            for (size_t c = 0; c < sizes[3]; c++, words++) {
                size_t offset = z * strides[0] + y * strides[1] + x * strides[2] + c * strides[3];
                double value = binary_load(a->data + offset, a->type);
                if (levels) value /= UINT8_MAX;
                if (!binary_store(value, &rule, words)) return refuse_value(l, z, y, x, value);
            }
        }
    }
    return NULL;
}

static bool is_native(const array *a, const layout *l) { return layout_is_native(l, a->type) && !a->fortran; }

static bool usable_as_is(const array *a, const layout *l) {
    if (!is_native(a, l) || (uintptr_t)a->data % 4) return false;
    check_rule rule = rule_of(l);
    return a->type.kind != 'f' || binary_floats_fit(a->data, layout_values(l), &rule);
}

fault *npy_check_header(const char *start, size_t length, size_t size, layout l) {
    AUTO_NPY_FORM npy_form form = {0};
    TRY(npy_form_read(start, length, &form));
    TRY(take_form(&form, &l));
    return npy_form_check_size(&form, size);
}

fault *npy_read(const char *file, size_t size, layout *l, const void **values, void **converted) {
    array a = {.data = file};
    TRY(read_header(file, size, l, &a));
    *values = a.data;
    if (usable_as_is(&a, l)) return NULL;
    *values = *converted = memory_new(4 * layout_values(l));
    return convert(&a, l, *converted);
}

fault *npy_read_exact(const char *file, size_t size, layout *l, const void **values) {
    array a = {.data = file};
    TRY(read_header(file, size, l, &a));
    *values = a.data;
    if (is_native(&a, l)) return NULL;
    return fault_new(FAULT_bad_array, "%s must hold 32-bit values of its own type, in C order", l->field->name);
}

fault *npy_read_bytes(const char *file, size_t size, const char **bytes, size_t *length) {
    *length = size > NPY_HEADER_SIZE ? size - NPY_HEADER_SIZE : 0;
    *bytes = file + size - *length;
    AUTO_FREE char *header = npy_bytes_header(*length);
    if (size >= NPY_HEADER_SIZE && memcmp(file, header, NPY_HEADER_SIZE) == 0) return NULL;
    return fault_new(FAULT_bad_array, "it is not a list of uint8");
}
