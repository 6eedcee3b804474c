#include "model/header.h"

#include "model/images.h"
#include "model/items.h"
#include "model/params.h"
#include "model/passes.h"
#include "model/settings.h"
#include "model/source.h"
#include "model/view.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

/* Within these, the squared radius is a normal float. */
#define MIN_RADIUS 1e-12
#define MAX_RADIUS 1e12

enum { DEFAULT_COUNT = 4096 };

static const char *const reductions[] = {
    [REDUCE_SUM] = "sum", [REDUCE_MIN] = "min", [REDUCE_MAX] = "max", [REDUCE_MEAN] = "mean"};

static const type_choice plain = {0}, uniform = {.bools = true, .longest = MODEL_MAX_ELEMENTS};

/* Reads a section whose items go into a uniform block. */
static fault *read_uniforms(model *m, const char *key, items_reader *read, model_items *items) {
    TRY(items_read(m, json_object_get(m->header, key), key, MODEL_MAX_ITEMS, read, items));
    int elements = 0;
    ITEMS_EACH(item, *items) elements += MAX(item->type.length, 1);
    return elements <= MODEL_MAX_ELEMENTS ? NULL
                                          : check_fault(key, "may have at most %d elements in all", MODEL_MAX_ELEMENTS);
}

static fault *read_field(model *m, json_t *declaration, const char *path, model_item *item) {
    if (source_find_word(m->strand_length ? "id strand vertex" : "id", item->name))
        return check_fault(path, "needs another name: \"%s\" is reserved", item->name);
    return type_parse(declaration, path, plain, &item->type);
}

static fault *read_per_step(model *m, json_t *declaration, const char *path, model_item *item) {
    return type_parse(declaration, path, uniform, &item->type);
}

static fault *read_param(model *m, json_t *declaration, const char *path, model_item *item) {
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
    TRY(type_parse(json_object_get(declaration, "type"), type_path, uniform, &item->type));
    check_rule *rule = &item->rule;
    *rule = type_rule(item->type);
    if (json_object_get(declaration, "min")) rule->min = fmax(rule->min, json_number_at(declaration, "min"));
    if (json_object_get(declaration, "max")) rule->max = fmin(rule->max, json_number_at(declaration, "max"));
    return rule->min <= rule->max ? NULL : check_fault(path, "has a min above its max");
}

static fault *read_sum(model *m, json_t *declaration, const char *path, model_item *item) {
    static const check_rule rules[] = {
        {"type", CHECK_STRING, .required = true}, {"combine", CHECK_STRING, .choices = "add sum min max"}, {0}};
    if (json_is_object(declaration)) {
        TRY(check_object(declaration, path, rules));
        for (int r = REDUCE_MIN; r <= REDUCE_MAX; r++)
            if (json_string_is(json_object_get(declaration, "combine"), reductions[r])) item->reduce = (reduction)r;
        declaration = json_object_get(declaration, "type");
    }
    return type_parse(declaration, path, plain, &item->type);
}

static fault *read_measure(model *m, json_t *declaration, const char *path, model_item *item) {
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

static fault *read_lists(model *m, json_t *lists, const char *section) {
    static const check_rule rules[] = {{"length", CHECK_WHOLE, .required = true, .min = 1, .max = 128},
                                       {"skin", CHECK_NUMBER, .min = 0.01, .max = 1},
                                       {0}};
    if (!lists) return NULL;
    AUTO_FREE char *path = check_path(section, "lists");
    TRY(check_object(lists, path, rules));
    json_object_update_missing_new(lists, json_pack("{sf}", "skin", 0.2));
    m->list_length = roundup((uint32_t)json_whole_at(lists, "length"), 4U);
    m->skin = json_number_at(lists, "skin");
    return m->population ? check_fault(path, "would be outdated by every birth and death; leave it out") : NULL;
}

static fault *read_neighbours(model *m) {
    static const check_rule rules[] = {{"radius", CHECK_ANY, .required = true},
                                       {"sums", CHECK_OBJECT, .required = true},
                                       {"lists", .kind = CHECK_OBJECT},
                                       {0}};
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
    TRY(items_read(m, json_object_get(section, "sums"), sums_path, MODEL_MAX_ITEMS, read_sum, &m->sums));
    if (!m->sums.count) return check_fault(sums_path, "must declare at least one sum");

    TRY(read_lists(m, json_object_get(section, "lists"), key));
    m->radius = json_object_get(section, "radius");
    return items_value_or_param(m, m->radius, radius_path, "float",
                                (check_rule){.kind = CHECK_NUMBER, .min = MIN_RADIUS, .max = MAX_RADIUS});
}

static fault *read_population(model *m) {
    static const check_rule rules[] = {
        {"births", .kind = CHECK_STRING}, {"start", CHECK_WHOLE, .max = JSON_MAX_WHOLE}, {0}};
    json_t *section = json_object_get(m->header, "population");
    m->start = UINT64_MAX;
    if (!section) return NULL;
    TRY(check_object(section, "population", rules));
    m->population = true;
    m->births = json_string_at(section, "births");
    if (m->births || json_object_get(section, "start")) m->start = json_whole_at(section, "start");
    return NULL;
}

static fault *read_strands(model *m) {
    static const check_rule rules[] = {{"length", CHECK_WHOLE, .required = true, .min = 2, .max = 1024}, {0}};
    json_t *section = json_object_get(m->header, "strands");
    if (!section) return NULL;
    TRY(check_object(section, "strands", rules));
    if (m->population) return check_fault("strands", "can't go together with a population");
    m->strand_length = (uint32_t)json_whole_at(section, "length");
    json_object_update_missing_new(m->header,
                                   json_pack("{si}", "count", (int)roundup(DEFAULT_COUNT, m->strand_length)));
    return json_whole_at(m->header, "count") % m->strand_length
               ? check_fault("count", "must be a multiple of the strands' length, %u", m->strand_length)
               : NULL;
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
    if (m->population)
        m->fields.at[m->fields.count++] = (model_item){"id", {"uint", SCALAR_UINT, 1, 0}, .offset = m->words++};
    m->words += m->neighbours;
    return NULL;
}

static fault *read_particles(model *m) {
    json_t *header = m->header;
    TRY(read_population(m));
    TRY(read_strands(m));
    json_object_update_missing_new(header, json_pack("{si}", "count", DEFAULT_COUNT));
    TRY(items_read(m, json_object_get(header, "fields"), "fields", MODEL_MAX_FIELDS, read_field, &m->fields));
    TRY(items_read(m, json_object_get(header, "measures"), "measures", MODEL_MAX_MEASURES, read_measure, &m->measures));
    TRY(read_neighbours(m));
    return lay_out_fields(m);
}

static fault *read_without_particles(model *m) {
    static const char *const needing[] = {"count", "neighbours", "neighbors", "population", "strands", "measures"};
    json_t *header = m->header;
    bool declared =
        json_object_size(json_object_get(header, "images")) || json_object_size(json_object_get(header, "arrays"));
    if (!declared && !json_object_get(header, "size"))
        return check_fault("fields", "is required for particles; an image model has a size");
    for (size_t i = 0; i < COUNT_OF(needing); i++) {
        json_t *value = json_object_get(header, needing[i]);
        if (json_is_number(value) || json_object_size(value))
            return check_fault(needing[i], "is for particles, and the model has no fields");
    }
    json_object_set_new(header, "fields", json_object());
    if (json_object_size(json_object_get(header, "images")) || !json_object_get(header, "size")) return NULL;
    json_object_set_new(header, "images", json_pack("{s{}}", "picture"));
    if (!json_object_get(header, "passes"))
        json_object_update_missing_new(header, json_pack("{s[{ss}]}", "render", "pixels", "pixel"));
    return NULL;
}

static fault *read_images(model *m) {
    TRY(images_read(m));
    if (m->images.count) json_object_update_missing_new(m->header, json_pack("{s[ii]}", "size", 512, 512));
    else if (json_object_get(m->header, "size")) return check_fault("size", "is for images, and the model has none");
    return NULL;
}

fault *header_read(model *m) {
    static const check_rule rules[] = {
        {"description", .kind = CHECK_STRING},
        SETTINGS_COUNT_RULE,
        {"dt", .kind = CHECK_ANY},
        {"max_dt", CHECK_NUMBER, .min = SETTINGS_MIN_DT, .max = 1e30},
        {"rate", .kind = CHECK_ANY},
        {"size", CHECK_WHOLE, .min = 1, .max = MODEL_MAX_SIDE, .components = 2},
        {"fields", .kind = CHECK_OBJECT},
        {"images", .kind = CHECK_OBJECT},
        {"arrays", .kind = CHECK_OBJECT},
        {"passes", .kind = CHECK_ANY},
        {"render", .kind = CHECK_ANY},
        {"population", .kind = CHECK_OBJECT},
        {"strands", .kind = CHECK_OBJECT},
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
    json_object_update_missing_new(header, json_pack("{sfsisis{}s{}s{}}", "dt", 0.01, "max_dt", 1000000, "rate", 60,
                                                     "params", "measures", "view"));
    TRY(settings_check_pace(m, header));
    TRY(read_uniforms(m, "params", read_param, &m->params));
    TRY(read_uniforms(m, "per_step", read_per_step, &m->per_step));
    json_t *fields = json_object_get(header, "fields");
    bool particles = json_object_size(fields) ||
                     (fields && !json_object_get(header, "images") && !json_object_get(header, "arrays"));
    TRY(particles ? read_particles(m) : read_without_particles(m));
    TRY(read_images(m));
    if (!m->foreign) TRY(passes_read(m));
    TRY(params_lay_out(m));
    return view_read(m);
}
