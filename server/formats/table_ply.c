/* The vertices of a PLY file as a state. */
#include "formats/intake.h"
#include "formats/ply.h"
#include "model/source.h"

#include <stdlib.h>

static fault *read_rows(intake *in, ply *p, ply_element *e, const intake_column *columns) {
    TRY(intake_reserve(in, columns, e->property_count, e->rows));
    for (size_t i = 0; i < e->property_count; i++)
        if (columns[i].part) ply_take(e, e->properties[i].name, false);
    for (size_t row = 0; row < e->rows; row++) {
        TRY(ply_next(p));
        for (size_t i = 0; i < e->property_count; i++) {
            if (!columns[i].part) continue;
            double value = *e->properties[i].values;
            if (columns[i].levels) value /= UINT8_MAX;
            if (intake_put(&columns[i], row, 0, value)) continue;
            AUTO_FREE char *objection = intake_objection(&columns[i], value);
            return ply_fault(p, &e->properties[i], "%s", objection);
        }
    }
    return NULL;
}

static fault *match(intake *in, const ply_element *e, intake_column *columns) {
    for (size_t i = 0; i < e->property_count; i++)
        columns[i] = (intake_column){e->properties[i].list ? "" : e->properties[i].name, .width = 1};
    TRY(intake_match(in, columns, e->property_count));
    for (size_t i = 0; i < e->property_count; i++) {
        if (columns[i].part && e->properties[i].list)
            return fault_new(FAULT_bad_columns, "the property %s is a list, which no field takes",
                             e->properties[i].name);
        columns[i].levels = e->properties[i].type == PLY_UCHAR && columns[i].rule.kind == CHECK_NUMBER &&
                            source_find_word("red green blue alpha", e->properties[i].name);
    }
    return NULL;
}

static fault *read_vertices(intake *in, ply *p, ply_element *e) {
    AUTO_FREE intake_column *columns = memory_new(e->property_count * sizeof *columns);
    TRY(match(in, e, columns));
    TRY(ply_seek(p, e));
    size_t stride;
    const char *block = ply_take_block(p, &stride);
    if (!block) return read_rows(in, p, e, columns);
    for (size_t i = 0; i < e->property_count; block += columns[i++].type.size) {
        columns[i].data = block;
        columns[i].row_stride = stride;
        columns[i].type = ply_binary_type(p, e->properties[i].type);
    }
    return intake_copy(in, columns, e->property_count, e->rows, false);
}

fault *table_ply_read(intake *in, const char *file, size_t size) {
    __attribute__((cleanup(ply_close))) ply *p = NULL;
    in->code = FAULT_bad_ply;
    in->noun = "property";
    in->row = "vertex";
    in->mesh = true;
    TRY(ply_open(file, size, &p));
    ply_element *e = ply_find(p, "vertex");
    if (!e) return fault_new(FAULT_bad_ply, "the file has no element vertex");
    TRY(read_vertices(in, p, e));
    TRY(ply_finish(p));
    return intake_finish(in, e->rows);
}
