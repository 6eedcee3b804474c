#include "formats/npy.h"

#include <endian.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(BYTE_ORDER == LITTLE_ENDIAN, "fields and frames are written in the host's byte order");

static const char magic[] = "\x93NUMPY", kinds[] = {[SCALAR_FLOAT] = 'f', [SCALAR_INT] = 'i', [SCALAR_UINT] = 'u'};
enum { MAGIC_SIZE = 6, MAX_HEADER = 65535, MAX_RANK = 4, HALF_MAX = 65504 };

typedef struct {
    char kind;
    size_t item_size;
    bool big_endian, fortran;
    const char *data;
    size_t data_size;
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

bool npy_recognises(const char *file, size_t size) { return size >= 12 && memcmp(file, magic, MAGIC_SIZE) == 0; }

static char *header_of(char kind, int item_size, const char *shape) {
    AUTO_FREE char *dictionary = memory_format("{'descr': '%c%c%d', 'fortran_order': False, 'shape': %s, }",
                                               item_size == 1 ? '|' : '<', kind, item_size, shape);
    return memory_format("%s\1%c%c%c%-*s\n", magic, 0, NPY_HEADER_SIZE - 10, 0, NPY_HEADER_SIZE - 11, dictionary);
}

char *npy_header(const layout *l) {
    layout exact = *l;
    exact.any_size = false;
    AUTO_FREE char *shape = shape_text(&exact);
    return header_of(kinds[l->field->type.scalar], 4, shape);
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

/* The text of a key's value in the header, a Python dictionary; "" if it is missing. */
static const char *value_of(const char *header, const char *key) {
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static fault *take_shape(const char *shape, layout *l) {
    if (*shape != '(') return fault_new(FAULT_bad_array, "the NPY header gives no shape");
    size_t sizes[MAX_RANK] = {1, 1, 1, 1}, longest = l->rank == 3 ? MODEL_MAX_SIDE_3D : MODEL_MAX_SIDE;
    int rank = 0;
    const char *at = shape + 1;
    for (char *end; *(at += strspn(at, " ,L")) >= '0' && *at <= '9' && rank <= l->rank; at = end)
        sizes[rank++] = strtoull(at, &end, 10);
    bool fits = *at == ')' && rank >= l->rank && sizes[l->rank] == (size_t)l->field->type.components;
    for (int axis = 0; axis < l->rank; axis++)
        fits = fits && (l->any_size ? sizes[axis] >= 1 && sizes[axis] <= longest : sizes[axis] == l->sizes[axis]);
    if (fits) {
        memcpy(l->sizes, sizes, (size_t)l->rank * sizeof *sizes);
        return NULL;
    }
    AUTO_FREE char *wanted = shape_text(l);
    AUTO_FREE char *bounds = l->any_size ? memory_format(" with sides of 1 to %zu", longest) : NULL;
    return fault_new(FAULT_bad_array, "%s needs an array of shape %s%s, not %.*s)", l->field->name, wanted,
                     bounds ? bounds : "", (int)strcspn(shape, ")"), shape);
}

static fault *read_header(const char *file, size_t size, layout *l, array *a) {
    if (!npy_recognises(file, size))
        return fault_new(FAULT_bad_array,
                         "the body is not an NPY file; write one with numpy.save, and send it with curl -T");
    if (file[6] < 1 || file[6] > 3) return fault_new(FAULT_bad_array, "NPY version %d is not supported", file[6]);
    uint32_t length = 0;
    size_t start = file[6] == 1 ? 10 : 12;
    memcpy(&length, file + 8, start - 8);
    if (length > size - start || length > MAX_HEADER)
        return fault_new(FAULT_bad_array, "the NPY header is cut short or damaged");
    AUTO_FREE char *header = memory_format("%.*s", (int)length, file + start);

    const char *descr = value_of(header, "descr"), *order = value_of(header, "fortran_order");
    size_t descr_length = strcspn(descr, "'\"");
    AUTO_FREE char *code = memory_format(" %.2s ", *descr ? descr + 1 : "");
    if (descr_length != 3 || !strchr("<>|=", *descr) || !strstr(" f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8 b1 ", code) ||
        !code[3])
        return fault_new(FAULT_bad_array,
                         "the array must hold floats or integers of up to 64 bits, not the dtype \"%.*s\"",
                         (int)descr_length, descr);
    if (*order != 'T' && *order != 'F') return fault_new(FAULT_bad_array, "the NPY header gives no fortran_order");
    TRY(take_shape(value_of(header, "shape"), l));
    *a = (array){descr[1],      (size_t)(descr[2] - '0'), *descr == '>',
                 *order == 'T', file + start + length,    size - start - length};
    size_t needed = layout_values(l) * a->item_size;
    if (a->data_size == needed) return NULL;
    return fault_new(FAULT_bad_array, "the array has %zu bytes of data, but its shape and dtype need %zu", a->data_size,
                     needed);
}

static double from_half(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double magnitude = exponent == 31 ? INFINITY
                       : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                      : ldexp(fraction, -24);
    return bits & 0x8000 ? -magnitude : magnitude;
}

static inline double item_at(const array *a, size_t index, size_t item_size) {
    union {
        uint64_t bits;
        double f8;
        float f4;
    } item = {0};
    memcpy(&item.bits, a->data + index * item_size, item_size);
    unsigned spare_bits = 64 - 8 * (unsigned)item_size;
    if (a->big_endian) item.bits = be64toh(item.bits) >> spare_bits;
    if (a->kind == 'f') return item_size == 8 ? item.f8 : item_size == 4 ? item.f4 : from_half(item.bits);
    return a->kind == 'i' ? (double)((int64_t)(item.bits << spare_bits) >> spare_bits) : (double)item.bits;
}

/* Constant sizes let the compiler make single loads of the common cases. */
static double value_at(const array *a, size_t index) {
    return a->item_size == 8   ? item_at(a, index, 8)
           : a->item_size == 4 ? item_at(a, index, 4)
                               : item_at(a, index, a->item_size);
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
    size_t sizes[MAX_RANK] = {1, 1, 1, (size_t)l->field->type.components}, strides[MAX_RANK], stride = 1;
    memcpy(sizes + 3 - l->rank, l->sizes, (size_t)l->rank * sizeof *sizes);
    for (int i = 0; i < MAX_RANK; i++) {
        int axis = a->fortran ? i : MAX_RANK - 1 - i;
        strides[axis] = stride;
        stride *= sizes[axis];
    }
    check_rule rule = rule_of(l);
    bool levels = l->precision == PRECISION_BYTE && a->kind == 'u' && a->item_size == 1;
    for (size_t row = 0; row < sizes[0] * sizes[1]; row++) {
        size_t z = row / sizes[1], y = row % sizes[1];
        for (size_t x = 0; x < sizes[2]; x++) {
            for (size_t c = 0; c < sizes[3]; c++, words++) {
                double value = value_at(a, z * strides[0] + y * strides[1] + x * strides[2] + c * strides[3]);
                if (levels) value /= UINT8_MAX;
                if (!(value >= rule.min && value <= rule.max) || (rule.kind == CHECK_WHOLE && value != floor(value)))
                    return refuse_value(l, z, y, x, value);
                if (rule.kind == CHECK_WHOLE) *words = (uint32_t)(int64_t)value;
                else memcpy(words, &(float){(float)value}, sizeof *words);
            }
        }
    }
    return NULL;
}

static bool usable_as_is(const array *a, const layout *l) {
    if (a->kind != kinds[l->field->type.scalar] || a->item_size != 4 || a->big_endian || a->fortran ||
        (uintptr_t)a->data % 4)
        return false;
    if (a->kind != 'f') return true;
    check_rule rule = rule_of(l);
    const float *values = (const void *)a->data, min = (float)rule.min, max = (float)rule.max;
    int fit = 1;
    for (size_t i = 0; i < a->data_size / 4; i++) fit &= (values[i] >= min) & (values[i] <= max);
    return fit;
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
    if (a.kind == kinds[l->field->type.scalar] && a.item_size == 4 && !a.big_endian && !a.fortran) return NULL;
    return fault_new(FAULT_bad_array, "%s must hold 32-bit values of its own type, in C order", l->field->name);
}

fault *npy_read_bytes(const char *file, size_t size, const char **bytes, size_t *length) {
    *length = size > NPY_HEADER_SIZE ? size - NPY_HEADER_SIZE : 0;
    *bytes = file + size - *length;
    AUTO_FREE char *header = npy_bytes_header(*length);
    if (size >= NPY_HEADER_SIZE && memcmp(file, header, NPY_HEADER_SIZE) == 0) return NULL;
    return fault_new(FAULT_bad_array, "it is not a list of uint8");
}
