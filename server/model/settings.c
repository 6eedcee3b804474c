#include "model/settings.h"

#include "model/params.h"

/* About a fifth of a second a step on a large GPU, and several seconds on a few cores. */
#define GPU_PAIRS 2e10
#define SOFTWARE_PAIRS 2.5e8

enum { FIRST_CHANGEABLE = 6 };

static const check_rule rules[] = {
    {"name", CHECK_STRING, .required = true},
    {"model", CHECK_STRING, .required = true},
    {"device", .kind = CHECK_ANY},
    SETTINGS_COUNT_RULE,
    {"seed", CHECK_WHOLE, .min = 0, .max = UINT32_MAX},
    {"measure_every", CHECK_WHOLE, .min = 1, .max = JSON_MAX_WHOLE},
    [FIRST_CHANGEABLE] = {"params", .kind = CHECK_OBJECT},
    {"dt", .kind = CHECK_ANY},
    {"paused", .kind = CHECK_BOOL},
    {"rate", .kind = CHECK_ANY},
    {"camera", .kind = CHECK_ANY},
    {"max_pairs", CHECK_NUMBER, .min = 1, .max = 1e13},
    {0},
};

fault *settings_check_pace(const model *m, json_t *object) {
    json_t *dt = json_object_get(object, "dt"), *rate = json_object_get(object, "rate");
    if (dt)
        TRY(check_value(
            dt, "dt",
            &(check_rule){.kind = CHECK_NUMBER, .min = SETTINGS_MIN_DT, .max = json_number_at(m->header, "max_dt")}));
    if (!rate || json_string_is(rate, "max")) return NULL;
    fault *f = check_value(rate, "rate", &(check_rule){.kind = CHECK_NUMBER, .min = 0.01, .max = 1e6});
    return f ? fault_with(f, "message", json_sprintf("%s; for full speed, use \"max\"", fault_message(f))) : NULL;
}

fault *settings_complete_camera(json_t *camera, const char *path, json_t *previous) {
    static const check_rule camera_rules[] = {
        {"eye", CHECK_NUMBER, .min = -1e30, .max = 1e30, .components = 3},
        {"target", CHECK_NUMBER, .min = -1e30, .max = 1e30, .components = 3},
        {"fov", CHECK_NUMBER, .min = 1, .max = 179},
        {0},
    };
    TRY(check_object(camera, path, camera_rules));
    json_object_update_missing(camera, previous);
    json_object_update_missing_new(camera,
                                   json_pack("{s[iii]s[iii]si}", "eye", 0, 0, 10, "target", 0, 0, 0, "fov", 45));
    json_t *eye = json_object_get(camera, "eye"), *target = json_object_get(camera, "target");
    for (size_t axis = 0; axis < 3; axis++)
        if (json_number_value(json_array_get(eye, axis)) != json_number_value(json_array_get(target, axis)))
            return NULL;
    return check_fault(path, "has its eye on its target");
}

static fault *check_values(const model *m, json_t *settings, json_t *change) {
    json_t *params = json_object_get(change, "params"), *camera = json_object_get(change, "camera");
    TRY(settings_check_pace(m, change));
    if (params) TRY(params_check(m, params));
    return !camera || json_is_null(camera)
               ? NULL
               : settings_complete_camera(camera, "camera", json_object_get(settings, "camera"));
}

/* Like check_object, but it knows a parameter that is in the wrong place. */
static fault *check_keys(const model *m, json_t *object, const check_rule *accepted) {
    fault *f = check_object(object, "", accepted);
    const char *key = json_string_at(f, "field");
    if (!m || fault_code_of(f) != FAULT_unknown_key || !model_find(&m->params, key)) return f;
    json_object_del(f, "suggestion");
    return fault_with(f, "message", json_sprintf("\"%s\" is a parameter, and belongs under \"params\"", key));
}

fault *settings_check_request(const model *m, json_t *request) { return check_keys(m, request, rules); }

fault *settings_create(const model *m, json_t *request, bool software, json_t **settings) {
    json_t *header = m->header, *camera = json_object_get(json_object_get(header, "view"), "camera");
    *settings = json_pack("{sOsisOsosbsOsO?sisf}", "count", json_object_get(header, "count"), "seed", 0, "dt",
                          json_object_get(header, "dt"), "params", params_defaults(m), "paused", false, "rate",
                          json_object_get(header, "rate"), "camera", camera, "measure_every", 100, "max_pairs",
                          software ? SOFTWARE_PAIRS : GPU_PAIRS);
    TRY(check_values(m, *settings, request));
    settings_apply(*settings, request);
    return NULL;
}

fault *settings_check_change(const model *m, json_t *settings, json_t *change) {
    for (int i = 0; i < FIRST_CHANGEABLE; i++) {
        if (!json_object_get(change, rules[i].key)) continue;
        fault *f = fault_new(FAULT_unknown_key, "%s is fixed when a session is created", rules[i].key);
        return fault_with(f, "field", json_string(rules[i].key));
    }
    TRY(check_keys(m, change, rules + FIRST_CHANGEABLE));
    return check_values(m, settings, change);
}

void settings_apply(json_t *settings, json_t *change) {
    json_auto_t *params = json_incref(json_object_get(settings, "params"));
    json_object_update(params, json_object_get(change, "params"));
    json_object_update_existing(settings, change);
    json_object_set(settings, "params", params);
}
