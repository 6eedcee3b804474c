#include "model/settings.h"

#include "model/items.h"
#include "model/params.h"
#include "model/view.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

/* About a fifth of a second a step on a large GPU, and several seconds on a few cores. */
#define GPU_PAIRS 2e10
#define SOFTWARE_PAIRS 2.5e8

enum { FIRST_SAVED = 3, FIRST_CHANGEABLE = 8 };

/* In the order of their INPUT_ bits. */
static const char *const input_keys[] = {"pointer", "keys", "camera"};

static const check_rule rules[] = {
    {"name", CHECK_STRING, .required = true},
    {"model", CHECK_STRING, .required = true},
    {"device", .kind = CHECK_ANY},
    [FIRST_SAVED] = SETTINGS_COUNT_RULE,
    {"size", CHECK_WHOLE, .min = 1, .max = MODEL_MAX_SIDE, .components = 2},
    {"files", .kind = CHECK_OBJECT},
    {"seed", CHECK_WHOLE, .min = 0, .max = UINT32_MAX},
    {"measure_every", CHECK_WHOLE, .min = 1, .max = JSON_MAX_WHOLE},
    [FIRST_CHANGEABLE] = {"params", .kind = CHECK_OBJECT},
    {"dt", .kind = CHECK_ANY},
    {"paused", .kind = CHECK_BOOL},
    {"rate", .kind = CHECK_ANY},
    {"camera", .kind = CHECK_ANY},
    {"pointer", .kind = CHECK_ANY},
    {"keys", .kind = CHECK_ANY},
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

static fault *check_input(json_t *change) {
    static const check_rule pointer_rules[] = {
        {"x", CHECK_NUMBER, .min = -10, .max = 10},
        {"y", CHECK_NUMBER, .min = -10, .max = 10},
        {"down", .kind = CHECK_BOOL},
        {0},
    };
    json_t *pointer = json_object_get(change, "pointer"), *keys = json_object_get(change, "keys");
    if (pointer) TRY(check_object(pointer, "pointer", pointer_rules));
    if (keys && (!json_is_array(keys) || json_array_size(keys) > MODEL_KEYS))
        return check_fault("keys", "must be a list of the key codes that are held, such as [37] for the left arrow");
    for (size_t i = 0; i < json_array_size(keys); i++) {
        AUTO_FREE char *path = memory_format("keys[%zu]", i);
        TRY(check_value(json_array_get(keys, i), path, &(check_rule){.kind = CHECK_WHOLE, .max = MODEL_KEYS - 1}));
    }
    return NULL;
}

static fault *check_values(const model *m, json_t *settings, json_t *change) {
    json_t *params = json_object_get(change, "params"), *camera = json_object_get(change, "camera");
    TRY(settings_check_pace(m, change));
    TRY(check_input(change));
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

static fault *check_strands(const model *m, json_t *settings) {
    uint64_t count = json_whole_at(settings, "count"), length = m->strand_length;
    if (!length || count % length == 0) return NULL;
    return check_fault("count",
                       "must be a multiple of the strands' length, %" PRIu64 "; the nearest to %" PRIu64 " is %" PRIu64,
                       length, count, MAX((count + length / 2) / length, 1) * length);
}

static fault *check_file(const model *m, const char *key, json_t *file) {
    AUTO_FREE char *path = check_path("files", key);
    const model_item *image = model_find(&m->images, key);
    if (!image && !view_is_choice(m, key)) {
        json_auto_t *known = m->position ? json_pack("{snsn}", "mesh", "texture") : json_object();
        json_object_update(known, json_object_get(m->header, "images"));
        return check_unknown_key("files", key, known);
    }
    if (image && image->image.keyboard) return check_fault(path, "holds the keys, and takes no file");
    TRY(check_value(file, path, &(check_rule){.kind = CHECK_STRING}));
    const char *name = json_string_value(file);
    return image ? check_file_name(name, path) : view_check_choice(m, key, name, path);
}

static fault *check_files(const model *m, json_t *files) {
    const char *key;
    json_t *file;
    json_object_foreach(files, key, file) TRY(check_file(m, key, file));
    return NULL;
}

/* Checks what is fixed when a session is created. */
static fault *check_fixed(const model *m, json_t *request) {
    bool sized = json_object_get(m->header, "size");
    if (!m->fields.count && json_object_get(request, "count"))
        return check_fault("count", "can't be set, because the model has no particles%s",
                           sized ? "; its images take \"size\"" : "");
    if (!sized && json_object_get(request, "size"))
        return check_fault("size", "can't be set, because the model has no images%s",
                           m->fields.count ? "; its particles take \"count\"" : "");
    TRY(check_strands(m, request));
    return check_files(m, json_object_get(request, "files"));
}

static json_t *camera_of(const model *m) { return json_object_get(json_object_get(m->header, "view"), "camera"); }

/* Those that follow from the model. "tuned" has a key for each parameter that a user has set. */
static json_t *model_defaults(const model *m) {
    return json_pack("{sIsO?s{}sos{}}", "count", (json_int_t)json_whole_at(m->header, "count"), "size",
                     json_object_get(m->header, "size"), "files", "params", params_defaults(m), "tuned");
}

fault *settings_create(const model *m, json_t *request, bool software, json_t **settings) {
    *settings = model_defaults(m);
    json_object_update_new(*settings,
                           json_pack("{sisOsbsOsO?s{sisisb}s[]sisf}", "seed", 0, "dt", json_object_get(m->header, "dt"),
                                     "paused", false, "rate", json_object_get(m->header, "rate"), "camera",
                                     camera_of(m), "pointer", "x", 0, "y", 0, "down", false, "keys", "measure_every",
                                     100, "max_pairs", software ? SOFTWARE_PAIRS : GPU_PAIRS));
    TRY(check_fixed(m, request));
    TRY(check_values(m, *settings, request));
    settings_apply(*settings, request);
    return NULL;
}

fault *settings_restore(const model *m, json_t *saved, json_t **settings) {
    json_auto_t *request = json_deep_copy(saved);
    json_object_del(request, "tuned");
    if (!m->fields.count) json_object_del(request, "count");
    if (json_is_null(json_object_get(request, "size"))) json_object_del(request, "size");
    TRY(check_object(request, "", rules + FIRST_SAVED));
    TRY(settings_create(m, request, false, settings));
    json_t *tuned = json_object_get(*settings, "tuned");
    ITEMS_EACH(param, m->params) {
        if (!json_object_get(json_object_get(saved, "tuned"), param->name)) json_object_del(tuned, param->name);
    }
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
    const char *key;
    json_t *value;
    json_object_foreach(change, key, value) {
        json_t *present = json_object_get(settings, key);
        if (strcmp(key, "params") == 0 || strcmp(key, "pointer") == 0) json_object_update(present, value);
        else if (present) json_object_set(settings, key, value);
    }
    json_object_foreach(json_object_get(change, "params"), key, value) {
        json_object_set(json_object_get(settings, "tuned"), key, json_true());
    }
}

static void carry_params(json_t *settings, const model *m, json_t *adapted, json_t *renewed) {
    const char *name;
    json_t *unused;
    json_object_foreach(json_object_get(settings, "tuned"), name, unused) {
        json_auto_t *change =
            json_pack("{s{sO}}", "params", name, json_object_get(json_object_get(settings, "params"), name));
        json_auto_t *misfit = params_check(m, json_object_get(change, "params"));
        if (!misfit) settings_apply(adapted, change);
        else if (model_find(&m->params, name)) json_array_append_new(renewed, json_sprintf("params.%s", name));
    }
}

fault *settings_adapt(const model *old, json_t *settings, const model *m, json_t **out, json_t *renewed) {
    json_t *adapted = *out = json_deep_copy(settings), *file;
    json_auto_t *defaults = model_defaults(m);
    if (old->fields.count && m->fields.count) json_object_del(defaults, "count");
    if (json_object_get(old->header, "size") && json_object_get(m->header, "size")) json_object_del(defaults, "size");
    if (camera_of(m) && !camera_of(old) && json_is_null(json_object_get(settings, "camera")))
        json_object_set(defaults, "camera", camera_of(m));
    json_object_update(adapted, defaults);
    carry_params(settings, m, adapted, renewed);
    const char *key;
    json_object_foreach(json_object_get(settings, "files"), key, file) {
        json_auto_t *misfit = check_file(m, key, file);
        if (!misfit && view_is_choice(m, key) == view_is_choice(old, key))
            json_object_set(json_object_get(adapted, "files"), key, file);
    }
    fault *f = check_strands(m, adapted);
    if (!f) f = settings_check_pace(m, adapted);
    return f ? fault_with(f, "message", json_sprintf("under the new source, the session's %s", fault_message(f)))
             : NULL;
}

void settings_show(json_t *settings, json_t *shown) {
    json_object_update(shown, settings);
    json_object_del(shown, "tuned");
}

json_t *settings_view(json_t *settings, const model *m) { return view_with(m, json_object_get(settings, "files")); }

const char *settings_file(json_t *settings, const model *m, int slot) {
    if (slot >= MODEL_MESH_FILE) {
        json_auto_t *view = settings_view(settings, m);
        return view_file(view, slot == MODEL_MESH_FILE ? "mesh" : "texture");
    }
    if (slot >= m->images.count) return NULL;
    const model_item *image = &m->images.at[slot];
    const char *chosen = json_string_at(json_object_get(settings, "files"), image->name);
    return chosen ? chosen : image->image.file;
}

void settings_size(json_t *settings, uint32_t size[2]) {
    for (size_t axis = 0; axis < 2; axis++)
        size[axis] = (uint32_t)json_number_value(json_array_get(json_object_get(settings, "size"), axis));
}

unsigned settings_inputs(json_t *change) {
    unsigned inputs = 0;
    for (size_t i = 0; i < COUNT_OF(input_keys); i++)
        if (json_object_get(change, input_keys[i])) inputs |= 1U << i;
    return inputs;
}

json_t *settings_input_names(unsigned inputs) {
    json_t *names = json_array();
    for (size_t i = 0; i < COUNT_OF(input_keys); i++)
        if (inputs >> i & 1) json_array_append_new(names, json_string(input_keys[i]));
    return names;
}
