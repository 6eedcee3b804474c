#include "worker/output.h"

#include "formats/npy.h"
#include "formats/points.h"

fault *output_field(runner *r, const char *name, blob *out) {
    const model_item *field;
    const void *values;
    TRY(model_field(r->program.model, name, &field));
    TRY(engine_read(r->program.engine, field, &values));
    layout l = program_layout(&r->program, field);
    runner_step_meanwhile(r);
    return npy_write(out, &l, values);
}

fault *output_points(runner *r, json_t *form, blob *out, json_t *header) {
    const program *p = &r->program;
    size_t count;
    TRY(points_check(p->model, json_string_at(form, "format")));
    TRY(pack_read(p->packer, form, json_whole_at(p->settings, "count"), &count));
    TRY(render_survey(p->renderer, p->settings, count, header));
    runner_step_meanwhile(r);
    return pack_write(p->packer, form, out, header);
}
