#include "base/json.h"
#include "formats/fields.h"
#include "formats/points.h"
#include "pack/state.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

packer *pack_create(engine *e, const model *m, const device_limits *limits) {
    packer *p = memory_new(sizeof *p);
    *p = (packer){.engine = e, .model = m, .max_block = limits->max_block, .times = json_object()};
    glGenQueries(COUNT_OF(p->marks), p->marks);
    return p;
}

void pack_destroy(packer **gone) {
    packer *p = *gone;
    if (!p) return;
    for (size_t i = 0; i < COUNT_OF(p->programs); i++) gl_program_release(p->programs[i]);
    glDeleteBuffers(COUNT_OF(p->buffers), p->buffers);
    glDeleteBuffers(1, &p->downloads.buffer);
    glDeleteQueries(COUNT_OF(p->marks), p->marks);
    json_decref(p->times);
    free(p);
    *gone = NULL;
}

static bool is_packed(json_t *form) { return json_string_is(json_object_get(form, "format"), "packed"); }

/* NULL if new source has dropped the field, or an upload has given an image another size than the positions. */
static const model_item *find_field(const packer *p, const char *name) {
    const model_item *field;
    json_auto_t *gone = model_point_field(p->model, name, &field);
    if (gone || field->kind != ITEM_IMAGE) return gone ? NULL : field;
    engine_shape shape = engine_shape_of(p->engine, field);
    size_t texels = 1;
    for (int axis = 0; axis < shape.rank; axis++) texels *= shape.sizes[axis];
    return texels == engine_alive(p->engine) ? field : NULL;
}

static void find_fields(packer *p, json_t *names) {
    p->field_count = 0;
    for (size_t i = 0; i < MIN(json_array_size(names), COUNT_OF(p->fields)); i++) {
        const model_item *field = find_field(p, json_string_value(json_array_get(names, i)));
        if (field) p->fields[p->field_count++] = field;
    }
}

/* Where a field starts in the downloads. The one after the last gives their size. */
static size_t field_offset(const packer *p, size_t index) {
    size_t offset = p->position_bytes;
    for (size_t i = 0; i < index; i++) offset += 4 * p->count * (size_t)p->fields[i]->type.components;
    return offset;
}

fault *pack_read(packer *p, json_t *form, size_t capacity, size_t *count) {
    bool packed = is_packed(form);
    p->milliseconds = 0;
    find_fields(p, json_object_get(form, "fields"));
    TRY(subset_choose(p, json_whole_at(form, "max_points"), capacity, !packed));
    if (packed) TRY(sort_points(p, (uint32_t)json_whole_at(form, "bits")));
    p->position_bytes = packed ? packed_escapes_offset(&p->layout) + 12 * p->layout.escapes : 12 * p->count;

    TRY(passes_begin(p, field_offset(p, p->field_count)));
    TRY(packed ? sort_download(p) : subset_download(p, NULL, 0, p->count, 0));
    for (size_t i = 0; i < p->field_count; i++) TRY(subset_download(p, p->fields[i], 0, p->count, field_offset(p, i)));
    TRY(passes_end(p));
    json_object_set_new(p->times, json_string_at(form, "format"), json_real(round(p->milliseconds * 1e6) / 1e6));
    *count = p->count;
    return NULL;
}

fault *pack_write(const packer *p, json_t *form, blob *out, json_t *header) {
    size_t start = out->size;
    json_t *entries = json_array();
    json_object_update_new(
        header, json_pack("{sIsIso}", "count", (json_int_t)p->count, "total", (json_int_t)p->total, "fields", entries));
    if (is_packed(form)) packed_describe(&p->layout, header);
    TRY(is_packed(form) ? blob_append(out, p->downloads.data, p->position_bytes)
                        : points_write(out, json_string_at(form, "format"), p->downloads.data, p->count, header));
    for (size_t i = 0; i < p->field_count; i++) {
        json_t *entry = json_pack("{sssI}", "name", p->fields[i]->name, "offset", (json_int_t)(out->size - start));
        json_array_append_new(entries, entry);
        TRY(fields_write(out, p->fields[i]->type, (int)json_whole_at(form, "field_bits"),
                         (const char *)p->downloads.data + field_offset(p, i), p->count, entry));
    }
    return NULL;
}

json_t *pack_timings(const packer *p) { return p ? json_copy(p->times) : json_object(); }
