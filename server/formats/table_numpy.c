/* An NPY or NPZ file as a state. */
#include "formats/intake.h"
#include "formats/npy.h"
#include "formats/npy_form.h"
#include "formats/npz.h"

#include <stdlib.h>
#include <sys/param.h>

enum { MAX_COLUMNS = 1024 };

/* An array with a row for each particle. */
typedef struct {
    char *name; /* NULL for one that stands alone. */
    npy_form form;
    size_t index, size; /* As a member of an archive. */
    intake_column *columns;
    size_t count;
    fault *unreadable;
} source;

typedef struct {
    intake *in;
    npz *archive;
    source sources[MAX_COLUMNS];
    intake_column columns[MAX_COLUMNS];
    size_t source_count, column_count;
    size_t unpacked; /* Bytes so far. */
    char start[NPY_FORM_MAX_BYTES];
} reading;

static void release(reading **job) {
    for (source *s = (*job)->sources; s < (*job)->sources + (*job)->source_count; s++) {
        free(s->name);
        npy_form_free(&s->form);
        json_decref(s->unreadable);
    }
    npz_close(&(*job)->archive);
    free(*job);
}

static fault *blame(const char *name, fault *f) {
    if (!f || !name) return f;
    json_auto_t *cause = f;
    return fault_new(fault_code_of(cause), "in the array %.80s, %s", name, fault_message(cause));
}

/* A structured array has a column for each name. One that stands alone has unnamed columns, or is the position. */
static fault *list_columns(reading *job, source *s) {
    const npy_form *form = &s->form;
    bool split = !s->name && (form->sizes[1] != 3 || json_object_get(job->in->options, "columns"));
    s->columns = job->columns + job->column_count;
    s->count = form->structured ? form->member_count : split ? form->sizes[1] : 1;
    if (s->count > MAX_COLUMNS - job->column_count)
        return fault_new(FAULT_bad_array, "the shape %s has more than %d columns; give each particle a row, as .T does",
                         form->shape, MAX_COLUMNS);
    job->column_count += s->count;
    for (size_t i = 0; i < s->count; i++) {
        if (form->structured) s->columns[i] = (intake_column){form->members[i].name, .width = form->members[i].width};
        else if (split) s->columns[i] = (intake_column){.width = 1};
        else s->columns[i] = (intake_column){s->name ? s->name : "position", .width = form->sizes[1]};
    }
    return NULL;
}

static bool is_used(const source *s) {
    for (size_t i = 0; i < s->count; i++)
        if (s->columns[i].part) return true;
    return false;
}

static fault *check_shape(const source *s) {
    if (s->form.rank == 1 || (s->form.rank == 2 && !s->form.structured)) return NULL;
    return fault_new(FAULT_bad_array, "the shape must be (N, k) or (N,), with a row for each particle, not %s",
                     s->form.shape);
}

static fault *check_source(const reading *job, const source *s) {
    TRY(json_incref(s->unreadable));
    TRY(check_shape(s));
    for (size_t i = 0; i < s->count; i++)
        if (s->columns[i].part) TRY(npy_form_check_numbers(&s->form.members[s->form.structured ? i : 0]));
    TRY(npy_form_check_size(&s->form, s->size));
    return intake_check_rows(job->in, s->form.sizes[0]);
}

static fault *copy_source(reading *job, const source *s, const char *file, bool lasting) {
    const npy_form *form = &s->form;
    size_t rows = form->sizes[0];
    for (size_t i = 0; i < s->count; i++) {
        intake_column *c = &s->columns[i];
        const npy_member *member = &form->members[form->structured ? i : 0];
        bool by_column = form->fortran && !form->structured;
        c->type = member->type;
        c->stride = c->type.size * (by_column ? rows : 1);
        c->row_stride = form->item_size * (by_column ? 1 : form->sizes[1]);
        c->data = file + form->start + (form->structured ? member->offset : i * c->stride);
    }
    return intake_copy(job->in, s->columns, s->count, rows, lasting);
}

static reading *start_reading(intake *in) {
    reading *job = memory_new(sizeof *job);
    job->in = in;
    in->code = FAULT_bad_array;
    return job;
}

fault *table_numpy_read_array(intake *in, const char *file, size_t size) {
    __attribute__((cleanup(release))) reading *job = start_reading(in);
    source *s = &job->sources[job->source_count++];
    s->size = size;
    TRY(npy_form_read(file, size, &s->form));
    TRY(check_shape(s));
    TRY(list_columns(job, s));
    TRY(intake_match(in, s->columns, s->count));
    TRY(check_source(job, s));
    TRY(copy_source(job, s, file, true));
    return intake_finish(in, s->form.sizes[0]);
}

/* Its header has shown that it needs this size. */
static fault *view_member(reading *job, size_t index, size_t size, const char **file, char **unpacked) {
    TRY(npz_view(job->archive, index, TABLE_MAX_BYTES - job->unpacked, file, unpacked));
    job->unpacked += size;
    return NULL;
}

static fault *read_image_or_array(reading *job, size_t index, size_t size, table_part *part) {
    if (part->layout.field->image.keyboard) return NULL;
    if (part->values) return fault_new(FAULT_bad_archive, "the archive has this name twice");
    TRY(npy_check_header(job->start, MIN(size, sizeof job->start), size, part->layout));
    AUTO_FREE char *unpacked = NULL;
    const char *file;
    TRY(view_member(job, index, size, &file, &unpacked));
    TRY(npy_read(file, size, &part->layout, &part->values, &part->owned));
    if (part->owned) return NULL;
    part->owned = unpacked;
    unpacked = NULL;
    return NULL;
}

static fault *list_member(reading *job, size_t index, const char *name) {
    const model *m = job->in->model;
    size_t size;
    TRY(npz_peek(job->archive, index, job->start, sizeof job->start, &size));
    size_t length = MIN(size, sizeof job->start);
    if (!npy_recognises(job->start, length))
        return fault_new(FAULT_bad_archive,
                         "%.80s in this archive is no NPY file; use numpy.savez, or save a spreadsheet as CSV", name);
    const model_item *item = model_find(model_find(&m->images, name) ? &m->images : &m->arrays, name);
    if (item) return blame(name, read_image_or_array(job, index, size, intake_part(job->in, item)));
    if (job->source_count == MAX_COLUMNS)
        return fault_new(FAULT_bad_archive, "the archive has more than %d arrays", MAX_COLUMNS);
    source *s = &job->sources[job->source_count++];
    *s = (source){.index = index, .size = size};
    /* An array that can't be read may still be skipped. */
    if ((s->unreadable = npy_form_read(job->start, length, &s->form))) {
        s->form.structured = false;
        s->form.sizes[1] = 1;
    }
    bool alone = !s->unreadable && strcmp(name, "arr_0") == 0 && npz_count(job->archive) == 1;
    if (!alone) s->name = memory_format("%s", name);
    return blame(name, list_columns(job, s));
}

static fault *list_members(reading *job) {
    for (size_t i = 0; i < npz_count(job->archive); i++) {
        const char *member = npz_name(job->archive, i);
        size_t length = strlen(member);
        if (length > 4 && strcmp(member + length - 4, ".npy") == 0) length -= 4;
        AUTO_FREE char *name = memory_format("%.*s", (int)length, member);
        if (strncmp(name, "shoal/", 6) != 0) TRY(list_member(job, i, name));
    }
    return NULL;
}

static fault *read_member(reading *job, const source *s) {
    AUTO_FREE char *unpacked = NULL;
    const char *file;
    TRY(view_member(job, s->index, s->size, &file, &unpacked));
    TRY(copy_source(job, s, file, !unpacked || s->count == 1));
    table_part *part = s->columns->part;
    if (s->count > 1 || part->owned) return NULL;
    part->owned = unpacked;
    unpacked = NULL;
    return NULL;
}

fault *table_numpy_read_archive(intake *in, const char *file, size_t size) {
    __attribute__((cleanup(release))) reading *job = start_reading(in);
    in->noun = "array";
    in->archive = true;
    TRY(npz_open(file, size, &job->archive));
    TRY(list_members(job));
    TRY(intake_match(in, job->columns, job->column_count));
    const source *first = NULL, *end = job->sources + job->source_count;
    for (const source *s = job->sources; s < end; s++) {
        if (!is_used(s)) continue;
        TRY(blame(s->name, check_source(job, s)));
        if (!first) first = s;
        if (s->form.sizes[0] != first->form.sizes[0])
            return fault_new(FAULT_bad_array,
                             "the array %.80s has %zu rows, but %.80s has %zu; each needs one a particle", s->name,
                             s->form.sizes[0], first->name, first->form.sizes[0]);
    }
    for (const source *s = job->sources; s < end; s++)
        if (is_used(s)) TRY(read_member(job, s));
    return first ? intake_finish(in, first->form.sizes[0]) : NULL;
}
