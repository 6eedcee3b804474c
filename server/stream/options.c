#include "stream/options.h"

#include "formats/packed.h"
#include "formats/picture.h"
#include "formats/points.h"
#include "model/settings.h"

#include <string.h>
#include <sys/param.h>

enum { DEFAULT_FPS = 60, DEFAULT_QUALITY = 85, DEFAULT_BITRATE = 6000000 };

/* Those that a message can change. */
// clang-format off
#define LIVE_RULES                                  \
    {"fps", CHECK_NUMBER, .min = 0.01, .max = 240}, \
    {"window", CHECK_WHOLE, .min = 1, .max = 64},   \
    PICTURE_RULES,                                  \
    PICTURE_QUALITY_RULE,                           \
    {"bitrate", CHECK_WHOLE, .min = 5e4, .max = 2e8}
// clang-format on

static const char *const picture_keys[] = {"width",    "height", "camera",  "size",    "brightness", "color",
                                           "colormap", "range",  "quality", "bitrate", NULL};

static const check_rule rules[] = {
    {"format", CHECK_STRING, .choices = POINTS_FORMATS " " PICTURE_FORMATS},
    LIVE_RULES,
    {"max_points", CHECK_WHOLE, .min = 1, .max = JSON_MAX_WHOLE},
    {"fields", .kind = CHECK_STRING},
    {"field_bits", CHECK_STRING, .choices = "8 32"},
    {"bits", CHECK_WHOLE, .min = PACKED_MIN_BITS, .max = PACKED_MAX_BITS},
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

/* A copy in which equal numbers are equal JSON, as 2 and 2.0 are not. */
static json_t *normal(json_t *value) {
    if (json_is_number(value)) return json_from_double(json_number_value(value));
    json_t *copy = json_copy(value), *item;
    const char *key;
    size_t index;
    json_object_foreach(value, key, item) json_object_set_new(copy, key, normal(item));
    json_array_foreach(value, index, item) json_array_set_new(copy, index, normal(item));
    return copy;
}

/* Puts the checked options that are `given` into the form of a picture. Null stands for the default. */
static fault *shape_picture(const session *s, json_t *given, double fps, json_t *form) {
    bool video = json_string_is(json_object_get(form, "format"), "vp8");
    TRY(refuse_options(given, (const char *[]){video ? "quality" : "bitrate", NULL}, json_string_at(form, "format")));
    json_t *camera = json_object_get(given, "camera"), *own = json_object_get(form, "camera");
    if (json_is_object(camera))
        TRY(settings_complete_camera(camera, "camera", own ? own : json_object_get(s->settings, "camera")));
    for (const char *const *key = picture_keys; *key; key++) {
        json_t *value = json_object_get(given, *key);
        if (json_is_null(value)) json_object_del(form, *key);
        else if (value) json_object_set_new(form, *key, normal(value));
    }
    TRY(picture_check(s->source.model, form, ""));
    json_object_update_missing_new(form,
                                   json_pack("{sisisi}", "size", 1, "brightness", 1, video ? "bitrate" : "quality",
                                             video ? DEFAULT_BITRATE : DEFAULT_QUALITY));
    if (!video) return NULL;
    /* Each viewer of a VP8 stream gets all of its frames. */
    json_object_set_new(form, "fps", json_from_double(fps));
    const char *longer = json_number_at(form, "width") >= json_number_at(form, "height") ? "width" : "height";
    const check_rule side = {.kind = CHECK_WHOLE, .min = 1, .max = PICTURE_MAX_VP8_SIDE};
    return json_object_get(form, longer) ? check_value(json_object_get(form, longer), longer, &side) : NULL;
}

static fault *describe_picture(const session *s, json_t *query, json_t *form) {
    TRY(refuse_options(query, (const char *[]){"max_points", "fields", "field_bits", NULL},
                       json_string_at(form, "format")));
    return shape_picture(s, query, json_number_at(query, "fps"), form);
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
    TRY(refuse_options(query, picture_keys, json_string_at(form, "format")));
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
    json_object_update_missing_new(query, json_pack("{sssi}", "format", "f32", "fps", DEFAULT_FPS));
    TRY(check_query(query, rules));
    json_t *format = json_object_get(query, "format");
    if (json_string_is(format, "packed"))
        json_object_update_missing_new(query, json_pack("{si}", "bits", PACKED_DEFAULT_BITS));
    else TRY(refuse_options(query, (const char *[]){"bits", NULL}, json_string_value(format)));
    *options = (stream_options){json_pack("{sOsO*}", "format", format, "bits", json_object_get(query, "bits")),
                                json_number_at(query, "fps"), json_whole_at(query, "window")};
    return (picture_is_format(format) ? describe_picture : describe_points)(s, query, options->form);
}

static fault *check_message(json_t *message) {
    static const check_rule accepted[] = {
        LIVE_RULES,
        {"ack", CHECK_WHOLE, .max = JSON_MAX_WHOLE},
        {"ping", CHECK_NUMBER, .max = JSON_MAX_WHOLE},
        {"key", .kind = CHECK_BOOL},
        {0},
    };
    if (!json_object_size(message))
        return fault_new(FAULT_bad_value, "a message must be an object with one or more keys");
    json_auto_t *values = json_copy(message);
    for (const check_rule *rule = accepted; strcmp(rule->key, "ack") != 0; rule++)
        if (json_is_null(json_object_get(message, rule->key))) json_object_del(values, rule->key);
    return check_object(values, "", accepted);
}

fault *options_update(const session *s, json_t *message, stream_options *options) {
    TRY(check_message(message));
    json_t *given = json_object_get(message, "fps"), *format = json_object_get(options->form, "format");
    double fps = !given ? options->fps : json_is_null(given) ? DEFAULT_FPS : json_number_value(given);
    if (picture_is_format(format)) {
        json_auto_t *form = json_copy(options->form);
        TRY(shape_picture(s, message, fps, form));
        json_decref(options->form);
        options->form = json_incref(form);
    } else {
        TRY(refuse_options(message, picture_keys, json_string_value(format)));
        TRY(refuse_options(message, (const char *[]){"key", NULL}, json_string_value(format)));
    }
    options->fps = fps;
    if (json_object_get(message, "window")) options->window = json_whole_at(message, "window");
    return NULL;
}
