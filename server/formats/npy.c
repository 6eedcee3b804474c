#include "formats/npy.h"

#include <endian.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(BYTE_ORDER == LITTLE_ENDIAN, "fields and frames are written in the host's byte order");

static const char magic[] = "\x93NUMPY", kinds[] = {[SCALAR_FLOAT] = 'f', [SCALAR_INT] = 'i', [SCALAR_UINT] = 'u'};
enum { MAGIC_SIZE = 6, HEADER_SIZE = 128, MAX_HEADER = 65535 };

typedef struct {
    char kind;
    size_t item_size;
    bool big_endian, fortran;
    const char *data;
    size_t data_size;
} array;

static char *shape_text(size_t count, int components) {
    return components > 1 ? memory_format("(%zu, %d)", count, components) : memory_format("(%zu,)", count);
}

fault *npy_write(blob *out, const model_item *field, size_t count, const void *values) {
    AUTO_FREE char *shape = shape_text(count, field->type.components);
    AUTO_FREE char *dictionary =
        memory_format("{'descr': '<%c4', 'fortran_order': False, 'shape': %s, }", kinds[field->type.scalar], shape);
    AUTO_FREE char *header =
        memory_format("%s\1%c%c%c%-*s\n", magic, 0, HEADER_SIZE - 10, 0, HEADER_SIZE - 11, dictionary);
    TRY(blob_append(out, header, HEADER_SIZE));
    return blob_append(out, values, 4 * count * (size_t)field->type.components);
}

/* The text of a key's value in the header, a Python dictionary; "" if it is missing. */
static const char *value_of(const char *header, const char *key) {
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static fault *check_shape(const char *shape, const model_item *field, size_t count) {
    if (*shape != '(') return fault_new(FAULT_bad_array, "the NPY header gives no shape");
    size_t sizes[2] = {0, 1}, rank = 0;
    const char *at = shape + 1;
    for (char *end; *(at += strspn(at, " ,L")) >= '0' && *at <= '9'; at = end, rank++)
        sizes[rank > 0] = strtoull(at, &end, 10);
    if (*at == ')' && rank <= 2 && sizes[0] == count && sizes[1] == (size_t)field->type.components) return NULL;
    AUTO_FREE char *wanted = shape_text(count, field->type.components);
    return fault_new(FAULT_bad_array, "%s needs an array of shape %s, not %.*s)", field->name, wanted,
                     (int)strcspn(shape, ")"), shape);
}

static fault *read_header(const char *file, size_t size, const model_item *field, size_t count, array *a) {
    if (size < 12 || memcmp(file, magic, MAGIC_SIZE) != 0)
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
    TRY(check_shape(value_of(header, "shape"), field, count));
    *a = (array){descr[1],      (size_t)(descr[2] - '0'), *descr == '>',
                 *order == 'T', file + start + length,    size - start - length};
    size_t needed = count * (size_t)field->type.components * a->item_size;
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

static fault *convert(const array *a, const model_item *field, size_t count, uint32_t *words) {
    size_t components = (size_t)field->type.components;
    check_rule rule = type_rule(field->type);
    for (size_t row = 0; row < count; row++) {
        for (size_t c = 0; c < components; c++, words++) {
            double value = value_at(a, a->fortran ? c * count + row : row * components + c);
            if (!isfinite(value))
                return fault_new(FAULT_bad_array, "row %zu of %s is not finite: it holds NaN or infinity", row,
                                 field->name);
            if (value < rule.min || value > rule.max || (rule.kind == CHECK_WHOLE && value != floor(value)))
                return fault_new(FAULT_bad_array, "row %zu of %s holds %.10g, which the type %s can't hold", row,
                                 field->name, value, field->type.glsl);
            if (rule.kind == CHECK_WHOLE) *words = (uint32_t)(int64_t)value;
            else memcpy(words, &(float){(float)value}, sizeof *words);
        }
    }
    return NULL;
}

static bool usable_as_is(const array *a, const model_item *field) {
    if (a->kind != kinds[field->type.scalar] || a->item_size != 4 || a->big_endian || a->fortran ||
        (uintptr_t)a->data % 4)
        return false;
    const uint32_t *words = (const void *)a->data;
    uint32_t not_finite = 0;
    for (size_t i = 0; i < a->data_size / 4; i++) not_finite |= (words[i] & 0x7f800000) == 0x7f800000;
    return a->kind != 'f' || !not_finite;
}

fault *npy_read(const char *file, size_t size, const model_item *field, size_t count, const void **values,
                void **converted) {
    array a = {.data = file};
    TRY(read_header(file, size, field, count, &a));
    *values = a.data;
    if (usable_as_is(&a, field)) return NULL;
    *values = *converted = memory_new(4 * count * (size_t)field->type.components);
    return convert(&a, field, count, *converted);
}
