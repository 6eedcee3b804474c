#include "formats/npy_form.h"

#include "formats/npy.h"

#include <ctype.h>
#include <stdlib.h>

enum { MAX_MEMBERS = 1024, MAX_ITEM_SIZE = 1 << 24 };

/* The text of a key's value in the header, a Python dictionary; "" if it is missing. */
static const char *value_of(const char *header, const char *key) {
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static size_t product(size_t a, size_t b) { return b && a > SIZE_MAX / b ? SIZE_MAX : a * b; }

/* Passes over a tuple of whole numbers, whose product is *count. */
static bool take_tuple(const char **at, int *rank, size_t *sizes, size_t *count) {
    if (**at != '(') return false;
    char *end = (char *)*at + 1;
    for (*rank = 0, *count = 1; isdigit((unsigned char)*(end += strspn(end, " ,L"))); ++*rank) {
        size_t size = strtoull(end, &end, 10);
        if (*rank < NPY_FORM_MAX_RANK) sizes[*rank] = size;
        *count = product(*count, size);
    }
    *at = end + (*end == ')');
    return *end == ')';
}

/* Passes over a quoted string and the comma behind it. */
static bool take_string(const char **at, char *text) {
    const char *end = **at == '\'' || **at == '"' ? strchr(*at + 1, **at) : NULL;
    if (!end) return false;
    snprintf(text, NPY_FORM_TEXT, "%.*s", (int)(end - *at - 1), *at + 1);
    *at = end + 1 + strspn(end + 1, ", ");
    return true;
}

static fault *refuse_dtype(const char *dtype) {
    return fault_new(FAULT_bad_array, "the array must hold floats or integers of up to 64 bits, not the dtype \"%s\"",
                     dtype);
}

static fault *add_member(npy_form *form, npy_member member) {
    const char *dtype = member.dtype;
    if (strlen(dtype) < 3 || !strchr("<>|=", *dtype)) return refuse_dtype(dtype);
    size_t size = product(strtoull(dtype + 2, NULL, 10), dtype[1] == 'U' ? 4 : 1);
    if (product(size, member.width) > MAX_ITEM_SIZE) return refuse_dtype(dtype);
    if (form->member_count == MAX_MEMBERS)
        return fault_new(FAULT_bad_array, "a structured array may have at most %d names", MAX_MEMBERS);
    member.type = (binary_type){dtype[1], size, *dtype == '>'};
    member.offset = form->item_size;
    form->item_size += size * member.width;
    if (form->structured && !*member.name) return NULL; /* Padding. */
    form->members = memory_checked(reallocarray(form->members, form->member_count + 1, sizeof member));
    form->members[form->member_count++] = member;
    return NULL;
}

/* Passes over a list such as [('mass', '<f4'), ('position', '<f8', (3,))]. */
static fault *take_members(const char **at, npy_form *form) {
    for (++*at; **at == '('; *at += strspn(*at + 1, ", ") + 1) {
        npy_member member = {.width = 1};
        ++*at;
        if (!take_string(at, member.name) || !take_string(at, member.dtype)) break;
        take_tuple(at, &(int){0}, (size_t[NPY_FORM_MAX_RANK]){0}, &member.width);
        if (**at != ')') break;
        TRY(add_member(form, member));
    }
    if (**at == ']') return NULL;
    return fault_new(FAULT_bad_array, "the array's dtype is nested or damaged; give it one level of names");
}

static fault *read_dictionary(const char *header, npy_form *form) {
    const char *descr = value_of(header, "descr");
    if ((form->structured = *descr == '[')) {
        TRY(take_members(&descr, form));
        header = descr; /* A member may have the name of a key. */
    } else {
        npy_member only = {.width = 1};
        snprintf(only.dtype, sizeof only.dtype, "%.*s", (int)strcspn(descr, "'\""), descr);
        TRY(add_member(form, only));
    }
    const char *order = value_of(header, "fortran_order"), *shape = value_of(header, "shape"), *end = shape;
    if (*order != 'T' && *order != 'F') return fault_new(FAULT_bad_array, "the NPY header gives no fortran_order");
    form->fortran = *order == 'T';
    size_t items;
    if (!take_tuple(&end, &form->rank, form->sizes, &items))
        return fault_new(FAULT_bad_array, "the NPY header gives no shape");
    for (int axis = form->rank; axis < NPY_FORM_MAX_RANK; axis++) form->sizes[axis] = 1;
    snprintf(form->shape, sizeof form->shape, "%.*s", (int)(end - shape), shape);
    form->data_size = product(items, form->item_size);
    return NULL;
}

fault *npy_form_read(const char *file, size_t size, npy_form *form) {
    if (!npy_recognises(file, size))
        return fault_new(FAULT_bad_array,
                         "the body is not an NPY file; write one with numpy.save, and send it with curl -T");
    if (file[6] < 1 || file[6] > 3) return fault_new(FAULT_bad_array, "NPY version %d is not supported", file[6]);
    uint32_t length = 0;
    size_t start = file[6] == 1 ? 10 : 12;
    memcpy(&length, file + 8, start - 8);
    form->start = start + length;
    if (form->start > size || form->start > NPY_FORM_MAX_BYTES)
        return fault_new(FAULT_bad_array, "the NPY header is cut short or damaged");
    AUTO_FREE char *header = memory_format("%.*s", (int)length, file + start);
    return read_dictionary(header, form);
}

fault *npy_form_check_numbers(const npy_member *member) {
    AUTO_FREE char *code = memory_format(" %s ", member->dtype + 1);
    bool known = strlen(code) == 4 && strstr(" f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8 b1 ", code);
    return known ? NULL : refuse_dtype(member->dtype);
}

fault *npy_form_check_size(const npy_form *form, size_t size) {
    if (size - form->start == form->data_size) return NULL;
    return fault_new(FAULT_bad_array, "the array has %zu bytes of data, but its shape and dtype need %zu",
                     size - form->start, form->data_size);
}

void npy_form_free(npy_form *form) { free(form->members); }
