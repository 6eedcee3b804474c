/* What the header of a NumPy file says. Every fault is bad_array. */
#pragma once

#include "formats/binary.h"

#define NPY_FORM_MAGIC "\x93NUMPY"
enum { NPY_FORM_MAX_BYTES = 12 + 65535, NPY_FORM_MAX_RANK = 4, NPY_FORM_TEXT = 80 };

/* An array's dtype, or a named part of a structured one. */
typedef struct {
    char name[NPY_FORM_TEXT], dtype[NPY_FORM_TEXT];
    binary_type type;
    size_t offset, width; /* It has `width` values, from this byte of an item on. */
} npy_member;

typedef struct {
    size_t start, item_size;
    size_t data_size; /* SIZE_MAX if it is too large to count. */
    bool fortran, structured;
    int rank;                        /* It may exceed NPY_FORM_MAX_RANK. */
    size_t sizes[NPY_FORM_MAX_RANK]; /* 1 past the rank. */
    char shape[NPY_FORM_TEXT];       /* As it is written. */
    npy_member *members;
    size_t member_count;
} npy_form;

#define AUTO_NPY_FORM __attribute__((cleanup(npy_form_free)))

/* It needs only the file's first NPY_FORM_MAX_BYTES. Start with zeros, and free *form either way. */
fault *npy_form_read(const char *file, size_t size, npy_form *form);
/* Refuses a member that binary_load can't read. */
fault *npy_form_check_numbers(const npy_member *member);
/* Refuses a file whose length isn't what its header needs. */
fault *npy_form_check_size(const npy_form *form, size_t size);
void npy_form_free(npy_form *form);
