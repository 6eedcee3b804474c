/* Reads a PLY file row by row, in ASCII or either binary order. Every fault is bad_ply. */
#pragma once

#include "formats/binary.h"

enum { PLY_MAX_NAME = 72, PLY_MAX_ELEMENTS = 64, PLY_MAX_PROPERTIES = 1024, PLY_MAX_LIST = 1 << 16 };

typedef enum { PLY_CHAR, PLY_UCHAR, PLY_SHORT, PLY_USHORT, PLY_INT, PLY_UINT, PLY_FLOAT, PLY_DOUBLE } ply_type;

typedef struct {
    char name[PLY_MAX_NAME + 1];
    ply_type type, length_type;
    bool list;
    /* Once ply_take has chosen it: what it has in the present row, exactly as its type holds it. */
    double *values;
    size_t length; /* 1, unless it is a list. */
} ply_property;

typedef struct {
    char name[PLY_MAX_NAME + 1];
    size_t rows; /* Never more than the file has room for. */
    ply_property *properties;
    size_t property_count;
} ply_element;

typedef struct ply ply;

bool ply_recognises(const char *file, size_t size);
/* Reads the header of a file, which must outlast *p. Close *p either way. */
fault *ply_open(const char *file, size_t size, ply **p);
/* Frees *p, if any, and nulls it. */
void ply_close(ply **p);

/* NULL if the file has none of this name. Names ignore case. */
ply_element *ply_find(ply *p, const char *name);
/* Chooses a property to be read, which must be a list, or must not be one. Those not chosen are passed over unchecked.
 * Gives NULL if the element has no such property. */
const ply_property *ply_take(ply_element *e, const char *name, bool list);

/* Goes to just before an element's first row. That is fastest in the order of the file. */
fault *ply_seek(ply *p, const ply_element *e);
/* Reads the next row of that element, which must have one. */
fault *ply_next(ply *p);
/* In place of ply_next: passes over all the element's rows and gives their bytes, if they are binary and of one length.
 * Otherwise it gives NULL. */
const char *ply_take_block(ply *p, size_t *stride);
binary_type ply_binary_type(const ply *p, ply_type type);
/* Passes over what has not been read, and checks that the file ends where its header says. */
fault *ply_finish(ply *p);

/* A fault whose message starts with the element and row last read, and with the property unless that is NULL. */
fault *ply_fault(const ply *p, const ply_property *property, const char *format, ...) PRINTF_LIKE(3)
    __attribute__((returns_nonnull));
