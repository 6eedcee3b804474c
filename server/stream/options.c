#include "stream/options.h"

#include "formats/points.h"

#include <string.h>
#include <sys/param.h>

static const check_rule rules[] = {
    {"format", CHECK_STRING, .choices = POINTS_FORMATS},
    {"fps", CHECK_NUMBER, .min = 0.01, .max = 240},
    {"window", CHECK_WHOLE, .min = 1, .max = 64},
    {"max_points", CHECK_WHOLE, .min = 1, .max = JSON_MAX_WHOLE},
    {"fields", .kind = CHECK_STRING},
    {"field_bits", CHECK_STRING, .choices = "8 32"},
    {"token", .kind = CHECK_ANY},
    {0},
};

static fault *list_fields(const model *m, const char *list, json_t *names) {
    uint64_t seen = 0;
    for (const char *at = list; *(at += strspn(at, ", ")); at += strcspn(at, ", ")) {
        AUTO_FREE char *name = memory_format("%.*s", (int)strcspn(at, ", "), at);
        const model_item *field;
        TRY(model_field(m, name, &field));
        uint64_t bit = UINT64_C(1) << (field - m->fields.at);
        if (seen & bit) return check_fault("fields", "names %s twice", name);
        seen |= bit;
        json_array_append_new(names, json_string(name));
    }
    return NULL;
}

fault *options_parse(const session *s, json_t *query, stream_options *options) {
    json_auto_t *given = json_pack("{sssissss}", "format", "f32", "fps", 60, "fields", "", "field_bits", "32");
    json_object_update(given, query);
    for (const check_rule *rule = rules; rule->key; rule++) {
        const char *text = json_string_at(given, rule->key);
        json_t *number = text && rule->max > 0 ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
        if (number) json_object_set_new(given, rule->key, number);
    }
    TRY(check_object(given, "", rules));
    json_auto_t *fields = json_array();
    TRY(list_fields(s->source.model, json_string_at(given, "fields"), fields));
    uint64_t count = json_whole_at(s->settings, "count"), most = json_whole_at(given, "max_points");
    /* Without fields the bits make no difference, and viewers that differ only in them can share frames. */
    bool coarse = json_array_size(fields) && json_string_is(json_object_get(given, "field_bits"), "8");
    *options = (stream_options){
        .form =
            json_pack("{sOsIsOsi}", "format", json_object_get(given, "format"), "run",
                      (json_int_t)(most ? howmany(count, most) : 1), "fields", fields, "field_bits", coarse ? 8 : 32),
        .fps = json_number_at(given, "fps"),
        .window = json_whole_at(given, "window"),
    };
    return NULL;
}
