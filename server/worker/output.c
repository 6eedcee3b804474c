#include "worker/output.h"

#include "formats/bitmap.h"
#include "formats/fields.h"
#include "formats/npy.h"
#include "formats/picture.h"
#include "formats/points.h"

#include <sys/param.h>

/* Gives a GPU its next steps to work on while what was read is encoded. */
static void step_meanwhile(runner *r) {
    if (!r->limits.software) runner_advance(r);
}

fault *output_field(runner *r, const char *name, blob *out) {
    const model_item *field;
    const void *values;
    TRY(model_field(r->program.model, name, &field));
    TRY(engine_read(r->program.engine, field, &values));
    layout l = program_layout(&r->program, field);
    step_meanwhile(r);
    return npy_write(out, &l, values);
}

fault *output_picture(runner *r, json_t *form, blob *out, json_t *header) {
    const program *p = &r->program;
    TRY(picture_check(p->model));
    const model_item *image = p->model->picture;
    uint32_t size[2] = {1280, 720};
    GLuint texture = 0;
    if (image) {
        engine_shape shape = engine_shape_of(p->engine, image);
        size[0] = (uint32_t)shape.sizes[1];
        size[1] = (uint32_t)shape.sizes[0];
        texture = engine_texture(p->engine, image);
    }
    picture_scale(form, size);
    render_view view = {size[0], size[1], json_object_get(p->settings, "camera"), .size = 1, .brightness = 1};
    if (!image) TRY(render_draw(p->renderer, p->settings, view, header, &texture));
    const void *pixels;
    TRY(engine_read_picture(p->engine, texture, image ? image->type.components : 4, size[0], size[1], &pixels));
    step_meanwhile(r);
    json_object_update_new(header, json_pack("{sisi}", "width", (int)size[0], "height", (int)size[1]));
    return bitmap_write(out, json_string_at(form, "format"), size[0], size[1], pixels);
}

/* One of how many points, or strands, leaves at most `most` points. For a population that follows from its capacity, so
 * that it doesn't change with every birth. */
static uint32_t run_for(const program *p, uint64_t most) {
    size_t total = engine_alive(p->engine), length = MAX(p->model->strand_length, 1);
    if (!most || total <= most) return 1;
    if (p->model->population && p->model->position->kind == ITEM_FIELD) total = json_whole_at(p->settings, "count");
    return (uint32_t)howmany(total / length, MAX(most / length, 1));
}

/* NULL if new source has dropped the field, or an upload has given an image another size than the positions. */
static const model_item *point_field(const program *p, const char *name) {
    const model_item *field;
    json_auto_t *gone = model_point_field(p->model, name, &field);
    if (gone || field->kind != ITEM_IMAGE) return gone ? NULL : field;
    layout l = program_layout(p, field);
    return layout_values(&l) == engine_alive(p->engine) * (size_t)field->type.components ? field : NULL;
}

static fault *output_points(runner *r, json_t *form, blob *out, json_t *header) {
    const program *p = &r->program;
    TRY(points_check(p->model));
    json_t *names = json_object_get(form, "fields");
    const model_item *fields[1 + MODEL_MAX_ITEMS] = {p->model->position};
    size_t field_count = 1, count, start = out->size;
    for (size_t i = 0; i < MIN(json_array_size(names), MODEL_MAX_ITEMS); i++) {
        fields[field_count] = point_field(p, json_string_value(json_array_get(names, i)));
        field_count += fields[field_count] != NULL;
    }
    const void *data;
    TRY(engine_read_points(p->engine, fields, field_count, run_for(p, json_whole_at(form, "max_points")), &data,
                           &count));
    TRY(render_survey(p->renderer, p->settings, count, header));
    json_t *listed = json_array();
    json_object_update_new(header, json_pack("{sIsIso}", "count", (json_int_t)count, "total",
                                             (json_int_t)engine_alive(p->engine), "fields", listed));
    step_meanwhile(r);

    TRY(points_write(out, json_string_at(form, "format"), data, count, header));
    const char *values = (const char *)data + 12 * count;
    for (size_t i = 1; i < field_count; i++) {
        json_t *entry = json_pack("{sssI}", "name", fields[i]->name, "offset", (json_int_t)(out->size - start));
        json_array_append_new(listed, entry);
        TRY(fields_write(out, fields[i]->type, (int)json_whole_at(form, "field_bits"), values, count, entry));
        values += 4 * count * (size_t)fields[i]->type.components;
    }
    return NULL;
}

fault *output_frame(runner *r, json_t *form, blob *out, json_t *header) {
    const engine *e = r->program.engine;
    json_t *format = json_object_get(form, "format");
    json_object_update_new(header, json_pack("{sIsosO}", "step", (json_int_t)engine_step(e), "time",
                                             json_from_double(engine_time(e)), "format", format));
    return (json_string_is(format, "jpeg") ? output_picture : output_points)(r, form, out, header);
}
