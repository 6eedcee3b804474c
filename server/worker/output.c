#include "worker/output.h"

#include "formats/bitmap.h"
#include "formats/npy.h"
#include "formats/picture.h"
#include "formats/points.h"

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

static fault *output_points(runner *r, json_t *form, blob *out, json_t *header) {
    const program *p = &r->program;
    size_t count;
    TRY(points_check(p->model, json_string_at(form, "format")));
    TRY(pack_read(p->packer, form, json_whole_at(p->settings, "count"), &count));
    TRY(render_survey(p->renderer, p->settings, count, header));
    step_meanwhile(r);
    return pack_write(p->packer, form, out, header);
}

fault *output_frame(runner *r, json_t *form, blob *out, json_t *header) {
    const engine *e = r->program.engine;
    json_t *format = json_object_get(form, "format");
    json_object_update_new(header, json_pack("{sIsosO}", "step", (json_int_t)engine_step(e), "time",
                                             json_from_double(engine_time(e)), "format", format));
    return (json_string_is(format, "jpeg") ? output_picture : output_points)(r, form, out, header);
}
