#include "worker/commands.h"

#include "formats/fields.h"
#include "formats/npy.h"
#include "formats/points.h"
#include "worker/change.h"

#include <string.h>
#include <sys/param.h>

static fault *list_devices(runner *r, command *c) {
    c->result = device_list();
    return NULL;
}

static fault *load_model(runner *r, command *c, device_limits *limits) {
    TRY(blob_map(c->attached));
    TRY(model_parse(c->attached->data, c->attached->size, &r->model));
    return device_open((int)json_whole_at(c->request, "egl_index"), limits);
}

static fault *check_model(runner *r, command *c) {
    device_limits limits;
    TRY(load_model(r, c, &limits));
    return engine_check_model(r->model, &limits);
}

static fault *create(runner *r, command *c) {
    json_t *settings = r->settings = json_incref(json_object_get(c->request, "settings"));
    engine_desc desc = {.count = json_whole_at(settings, "count"),
                        .seed = (uint32_t)json_whole_at(settings, "seed"),
                        .measure_every = json_whole_at(settings, "measure_every")};
    TRY(load_model(r, c, &desc.limits));
    desc.model = r->model;
    for (size_t i = 0; i < 2; i++)
        desc.size[i] = (uint32_t)json_number_value(json_array_get(json_object_get(r->model->header, "size"), i));
    engine *e;
    TRY(engine_create(&desc, &e));
    r->engine = e;
    r->count = desc.count;
    r->software = desc.limits.software;
    r->paused = json_is_true(json_object_get(settings, "paused"));
    engine_configure(e, settings);
    json_auto_t *reset = json_pack("{sb}", "reset", true);
    return change_apply(r, reset, &(blob *){NULL});
}

static fault *change(runner *r, command *c) {
    c->result = json_incref(json_object_get(c->request, "change"));
    return change_apply(r, c->result, &c->attached);
}

static fault *step(runner *r, command *c) {
    if (r->stepping)
        return fault_new(FAULT_busy, "another step call is running; wait for it, or pause the session to end it");
    bool absolute = json_object_get(c->request, "until");
    TRY(runner_start_step_call(r, absolute ? json_whole_at(c->request, "until")
                                           : engine_step(r->engine) + json_whole_at(c->request, "steps")));
    c->deferred = true;
    return NULL;
}

/* Reads fields, then gives a GPU its next steps to work on while the caller encodes what was read. */
static fault *read_fields(runner *r, const model_item *const *fields, size_t count, uint32_t run, const void **data) {
    TRY(fields[0] == r->model->position ? engine_read_points(r->engine, fields, count, run, data, &(size_t){0})
                                        : engine_read(r->engine, fields[0], data));
    if (!r->software) runner_advance(r);
    return NULL;
}

static fault *download(runner *r, command *c) {
    const model_item *field;
    const void *values;
    TRY(model_field(r->model, json_string_at(c->request, "field"), &field));
    TRY(read_fields(r, &field, 1, 1, &values));
    TRY(blob_create(&c->reply));
    return npy_write(c->reply, field, r->count, values);
}

static fault *frame(runner *r, command *c) {
    json_t *names = json_object_get(c->request, "fields");
    const char *format = json_string_at(c->request, "format");
    const model_item *fields[1 + MODEL_MAX_FIELDS] = {model_find(&r->model->fields, "position")};
    size_t extra = MIN(json_array_size(names), MODEL_MAX_FIELDS);
    for (size_t i = 0; i < extra; i++)
        TRY(model_field(r->model, json_string_value(json_array_get(names, i)), &fields[1 + i]));
    size_t run = json_whole_at(c->request, "run"), count = howmany(r->count, run),
           start = json_whole_at(c->request, "offset");
    const void *data;
    TRY(read_fields(r, fields, 1 + extra, (uint32_t)run, &data));

    json_t *listed = json_array();
    json_t *header = json_pack("{sIsosssIsIso}", "step", (json_int_t)engine_step(r->engine), "time",
                               json_from_double(engine_time(r->engine)), "format", format, "count", (json_int_t)count,
                               "total", (json_int_t)r->count, "fields", listed);
    c->result = json_pack("{so}", "header", header);
    blob *out = c->attached;
    out->size = start;
    TRY(points_write(out, format, data, count, header));
    const char *values = (const char *)data + 12 * count;
    for (size_t i = 1; i <= extra; i++) {
        json_t *entry = json_pack("{sssI}", "name", fields[i]->name, "offset", (json_int_t)(out->size - start));
        json_array_append_new(listed, entry);
        TRY(fields_write(out, fields[i]->type, (int)json_whole_at(c->request, "field_bits"), values, count, entry));
        values += 4 * count * (size_t)fields[i]->type.components;
    }
    json_object_set_new(c->result, "size", json_integer((json_int_t)(out->size - start)));
    return NULL;
}

static fault *stats(runner *r, command *c) {
    json_auto_t *body = NULL;
    TRY(engine_stats(r->engine, &body));
    AUTO_FREE char *text = json_text(body, true);
    return blob_from(text, strlen(text), &c->reply);
}

fault *commands_run(runner *r, command *c) {
    static const struct {
        const char *op;
        fault *(*run)(runner *r, command *c);
    } commands[] = {
        {"devices", list_devices}, {"check", check_model}, {"create", create}, {"change", change}, {"step", step},
        {"field", download},       {"frame", frame},       {"stats", stats},
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (json_string_is(json_object_get(c->request, "op"), commands[i].op)) return commands[i].run(r, c);
    return fault_new(FAULT_internal, "the worker got an unknown request");
}
