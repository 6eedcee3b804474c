#include "stream/options.h"

#include "formats/packed.h"
#include "formats/picture.h"
#include "formats/points.h"

#include <string.h>
#include <sys/param.h>

static const check_rule rules[] = {
    {"format", CHECK_STRING, .choices = POINTS_FORMATS " jpeg"},
    {"fps", CHECK_NUMBER, .min = 0.01, .max = 240},
    {"window", CHECK_WHOLE, .min = 1, .max = 64},
    {"max_points", CHECK_WHOLE, .min = 1, .max = JSON_MAX_WHOLE},
    {"fields", .kind = CHECK_STRING},
    {"field_bits", CHECK_STRING, .choices = "8 32"},
    {"bits", CHECK_WHOLE, .min = PACKED_MIN_BITS, .max = PACKED_MAX_BITS},
    PICTURE_RULES,
    {"token", .kind = CHECK_ANY},
    {0},
};

static fault *list_fields(const model *m, const char *list, json_t *names) {
    json_auto_t *seen = json_object();
    for (const char *at = list; *(at += strspn(at, ", ")); at += strcspn(at, ", ")) {
        AUTO_FREE char *name = memory_format("%.*s", (int)strcspn(at, ", "), at);
        const model_item *field;
        TRY(model_point_field(m, name, &field));
        if (json_object_get(seen, name)) return check_fault("fields", "names %s twice", name);
        json_object_set(seen, name, json_null());
        json_array_append_new(names, json_string(name));
    }
    return NULL;
}

static fault *refuse_options(json_t *query, const char *const *keys, const char *format) {
    for (; *keys; keys++)
        if (json_object_get(query, *keys)) return check_fault(*keys, "doesn't apply to the format %s", format);
    return NULL;
}

static fault *describe_picture(const session *s, json_t *query, json_t *form) {
    TRY(picture_check(s->source.model));
    TRY(refuse_options(query, (const char *[]){"max_points", "fields", "field_bits", NULL}, "jpeg"));
    json_object_update_new(form, json_pack("{sO*sO*}", "width", json_object_get(query, "width"), "height",
                                           json_object_get(query, "height")));
    return NULL;
}

/* The least max_points that picks the same particles, so that more viewers share frames. */
static uint64_t least_equal(const session *s, uint64_t most) {
    const model *m = s->source.model;
    uint64_t count = json_whole_at(s->settings, "count");
    if (m->position->kind != ITEM_FIELD || m->population || m->strand_length) return most;
    return most ? howmany(count, howmany(count, most)) : 0;
}

static fault *describe_points(const session *s, json_t *query, json_t *form) {
    const model *m = s->source.model;
    TRY(points_check(m, json_string_at(form, "format")));
    TRY(refuse_options(query, (const char *[]){"width", "height", NULL}, json_string_at(form, "format")));
    json_auto_t *fields = json_array();
    if (json_object_get(query, "fields")) TRY(list_fields(m, json_string_at(query, "fields"), fields));
    /* Without fields the bits make no difference, and viewers that differ only in them can share frames. */
    bool coarse = json_array_size(fields) && json_string_is(json_object_get(query, "field_bits"), "8");
    json_object_update_new(form, json_pack("{sIsOsi}", "max_points",
                                           (json_int_t)least_equal(s, json_whole_at(query, "max_points")), "fields",
                                           fields, "field_bits", coarse ? 8 : 32));
    return NULL;
}

fault *options_parse(const session *s, json_t *query, stream_options *options) {
    json_object_update_missing_new(query, json_pack("{sssi}", "format", "f32", "fps", 60));
    TRY(check_query(query, rules));
    json_t *format = json_object_get(query, "format");
    if (json_string_is(format, "packed"))
        json_object_update_missing_new(query, json_pack("{si}", "bits", PACKED_DEFAULT_BITS));
    else TRY(refuse_options(query, (const char *[]){"bits", NULL}, json_string_value(format)));
    *options = (stream_options){json_pack("{sOsO*}", "format", format, "bits", json_object_get(query, "bits")),
                                json_number_at(query, "fps"), json_whole_at(query, "window")};
    return (json_string_is(format, "jpeg") ? describe_picture : describe_points)(s, query, options->form);
}
