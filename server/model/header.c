#include "model/header.h"

#include "model/params.h"
#include "model/settings.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

/* Within these, the squared radius is a normal float. */
#define MIN_RADIUS 1e-12
#define MAX_RADIUS 1e12

static const char *const reductions[] = {
    [REDUCE_SUM] = "sum", [REDUCE_MIN] = "min", [REDUCE_MAX] = "max", [REDUCE_MEAN] = "mean"};

typedef fault *item_reader(json_t *declaration, const char *path, model_item *item);

static fault *read_items(json_t *section, const char *path, int limit, item_reader *read, model_items *items) {
    if (json_object_size(section) > (size_t)limit) return check_fault(path, "may have at most %d entries", limit);
    const char *name;
    json_t *declaration;
    int elements = 0;
    json_object_foreach(section, name, declaration) {
        AUTO_FREE char *item_path = check_path(path, name);
        model_item *item = &items->at[items->count++];
        item->name = name;
        TRY(type_check_identifier(name, item_path));
        TRY(read(declaration, item_path, item));
        elements += MAX(item->type.length, 1);
    }
    return elements <= MODEL_MAX_ELEMENTS
               ? NULL
               : check_fault(path, "may have at most %d elements in all", MODEL_MAX_ELEMENTS);
}

static fault *read_field(json_t *declaration, const char *path, model_item *item) {
    if (strcmp(item->name, "id") == 0) return check_fault(path, "needs another name: \"id\" is reserved");
    return type_parse(declaration, path, false, &item->type);
}

static fault *read_per_step(json_t *declaration, const char *path, model_item *item) {
    return type_parse(declaration, path, true, &item->type);
}

static fault *read_param(json_t *declaration, const char *path, model_item *item) {
    static const check_rule rules[] = {
        {"type", CHECK_STRING, .required = true},
        {"default", CHECK_ANY, .required = true},
        {"min", CHECK_NUMBER, .min = -FLT_MAX, .max = FLT_MAX},
        {"max", CHECK_NUMBER, .min = -FLT_MAX, .max = FLT_MAX},
        {"description", .kind = CHECK_STRING},
        {0},
    };
    TRY(check_object(declaration, path, rules));
    AUTO_FREE char *type_path = check_path(path, "type");
    TRY(type_parse(json_object_get(declaration, "type"), type_path, true, &item->type));
    check_rule *rule = &item->rule;
    *rule = type_rule(item->type);
    if (json_object_get(declaration, "min")) rule->min = fmax(rule->min, json_number_at(declaration, "min"));
    if (json_object_get(declaration, "max")) rule->max = fmin(rule->max, json_number_at(declaration, "max"));
    return rule->min <= rule->max ? NULL : check_fault(path, "has a min above its max");
}

static fault *read_sum(json_t *declaration, const char *path, model_item *item) {
    static const check_rule rules[] = {
        {"type", CHECK_STRING, .required = true}, {"combine", CHECK_STRING, .choices = "sum min max"}, {0}};
    if (json_is_object(declaration)) {
        TRY(check_object(declaration, path, rules));
        for (int r = REDUCE_MIN; r <= REDUCE_MAX; r++)
            if (json_string_is(json_object_get(declaration, "combine"), reductions[r])) item->reduce = (reduction)r;
        declaration = json_object_get(declaration, "type");
    }
    return type_parse(declaration, path, false, &item->type);
}

static fault *read_measure(json_t *declaration, const char *path, model_item *item) {
    static const check_rule rules[] = {
        {"sum", .kind = CHECK_STRING}, {"mean", .kind = CHECK_STRING}, {"min", .kind = CHECK_STRING},
        {"max", .kind = CHECK_STRING}, {"length", .kind = CHECK_BOOL}, {0},
    };
    TRY(check_object(declaration, path, rules));
    int given = 0;
    for (size_t r = 0; r < COUNT_OF(reductions); r++) {
        if (!json_object_get(declaration, reductions[r])) continue;
        item->expression = json_string_at(declaration, reductions[r]);
        item->reduce = (reduction)r;
        given++;
    }
    item->length = json_is_true(json_object_get(declaration, "length"));
    return given == 1 ? NULL : check_fault(path, "needs exactly one of sum, mean, min and max");
}

static fault *read_neighbours(model *m) {
    static const check_rule rules[] = {
        {"radius", CHECK_ANY, .required = true}, {"sums", CHECK_OBJECT, .required = true}, {0}};
    const char *key = json_object_get(m->header, "neighbors") ? "neighbors" : "neighbours";
    json_t *section = json_object_get(m->header, key);
    if (!section) return NULL;
    m->neighbours = true;
    TRY(check_object(section, key, rules));
    if (strcmp(key, "neighbors") == 0) {
        if (json_object_get(m->header, "neighbours")) return check_fault(key, "repeats neighbours");
        json_object_set(m->header, "neighbours", section);
        json_object_del(m->header, key);
    }
    AUTO_FREE char *sums_path = check_path(key, "sums");
    AUTO_FREE char *radius_path = check_path(key, "radius");
    TRY(read_items(json_object_get(section, "sums"), sums_path, MODEL_MAX_ITEMS, read_sum, &m->sums));
    if (!m->sums.count) return check_fault(sums_path, "must declare at least one sum");

    m->radius = json_object_get(section, "radius");
    const char *name = json_string_value(m->radius);
    if (!name)
        return check_value(m->radius, radius_path,
                           &(check_rule){.kind = CHECK_NUMBER, .min = MIN_RADIUS, .max = MAX_RADIUS});
    const model_item *param = model_find(&m->params, name);
    if (!param)
        return fault_suggest(check_fault(radius_path, "names \"%.80s\", which is no parameter", name), name,
                             json_object_get(m->header, "params"));
    if (strcmp(param->type.glsl, "float") != 0 || param->type.length)
        return check_fault(radius_path, "must name a float parameter");
    check_rule *rule = &m->params.at[param - m->params.at].rule;
    rule->min = fmax(rule->min, MIN_RADIUS);
    rule->max = fmin(rule->max, MAX_RADIUS);
    return NULL;
}

static fault *lay_out_fields(model *m) {
    const model_item *position = model_find(&m->fields, "position");
    if (!position || strcmp(position->type.glsl, "vec3") != 0)
        return check_fault("fields.position", "is required, as a vec3");
    m->words = 3;
    for (model_item *field = m->fields.at; field < m->fields.at + m->fields.count; field++) {
        if (field == position) continue;
        field->offset = m->words;
        m->words += field->type.components;
    }
    if (m->words > MODEL_MAX_COMPONENTS)
        return check_fault("fields", "may have at most %d components in all", MODEL_MAX_COMPONENTS);
    m->words += m->neighbours;
    return NULL;
}

static fault *read_view(model *m) {
    static const check_rule rules[] = {
        {"draw", CHECK_STRING, .choices = "points"},
        {"color", .kind = CHECK_STRING},
        {"colormap", CHECK_STRING, .choices = "viridis ember ice direction rgb"},
        {"range", CHECK_NUMBER, .min = -FLT_MAX, .max = FLT_MAX, .components = 2},
        {"blend", CHECK_STRING, .choices = "solid additive"},
        {"size", CHECK_NUMBER, .min = 1e-30, .max = 1e30},
        {"camera", .kind = CHECK_OBJECT},
        {"orbit", CHECK_NUMBER, .min = -360, .max = 360},
        {0},
    };
    json_t *view = json_object_get(m->header, "view"), *camera = json_object_get(view, "camera");
    TRY(check_object(view, "view", rules));
    json_object_update_missing_new(
        view, json_pack("{sssssssi}", "draw", "points", "colormap", "viridis", "blend", "solid", "orbit", 0));
    if (camera) TRY(settings_complete_camera(camera, "view.camera", NULL));

    const char *color = json_string_at(view, "color");
    const model_item *field = model_find(&m->fields, color);
    if (color && !field)
        return fault_suggest(check_fault("view.color", "names \"%.80s\", which is no field", color), color,
                             json_object_get(m->header, "fields"));
    json_t *map = json_object_get(view, "colormap");
    if (field && field->type.components < 3 && (json_string_is(map, "direction") || json_string_is(map, "rgb")))
        return check_fault("view.colormap", "needs a field of three components or more");
    return NULL;
}

fault *header_read(model *m) {
    static const check_rule rules[] = {
        {"description", .kind = CHECK_STRING},
        SETTINGS_COUNT_RULE,
        {"dt", .kind = CHECK_ANY},
        {"max_dt", CHECK_NUMBER, .min = SETTINGS_MIN_DT, .max = 1e30},
        {"rate", .kind = CHECK_ANY},
        {"fields", CHECK_OBJECT, .required = true},
        {"params", .kind = CHECK_OBJECT},
        {"per_step", .kind = CHECK_OBJECT},
        {"neighbours", .kind = CHECK_OBJECT},
        {"neighbors", .kind = CHECK_OBJECT},
        {"measures", .kind = CHECK_OBJECT},
        {"view", .kind = CHECK_OBJECT},
        {0},
    };
    json_t *header = m->header;
    TRY(check_object(header, "", rules));
    json_object_update_missing_new(header, json_pack("{sisfsisis{}s{}s{}}", "count", 4096, "dt", 0.01, "max_dt",
                                                     1000000, "rate", 60, "params", "measures", "view"));
    TRY(settings_check_pace(m, header));
    TRY(read_items(json_object_get(header, "fields"), "fields", MODEL_MAX_FIELDS, read_field, &m->fields));
    TRY(read_items(json_object_get(header, "params"), "params", MODEL_MAX_ITEMS, read_param, &m->params));
    TRY(read_items(json_object_get(header, "per_step"), "per_step", MODEL_MAX_ITEMS, read_per_step, &m->per_step));
    TRY(read_items(json_object_get(header, "measures"), "measures", MODEL_MAX_MEASURES, read_measure, &m->measures));
    TRY(read_neighbours(m));
    TRY(lay_out_fields(m));
    TRY(params_lay_out(m));
    return read_view(m);
}
