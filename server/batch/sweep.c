#include "batch/sweep.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define WHOLE_KEYS "count", "size", "seed", "measure_every", "steps", "average_from"
#define OTHER_KEYS "params", "files", "dt", "camera", "pointer", "keys", "max_pairs", "state"
#define INNER_KEYS "camera.eye", "camera.target", "camera.fov", "pointer.x", "pointer.y", "pointer.down"

typedef struct {
    json_t *spec;
    const char *name;
    bool whole, logarithmic;
    size_t count;
} range;

static fault *check_key(const model *m, const char *name) {
    static const char *const plain[] = {WHOLE_KEYS, OTHER_KEYS, INNER_KEYS};
    json_auto_t *known = json_object();
    for (size_t i = 0; i < COUNT_OF(plain); i++) json_object_set_new(known, plain[i], json_null());
    for (int i = 0; i < m->params.count; i++) {
        AUTO_FREE char *path = check_path("params", m->params.at[i].name);
        json_object_set_new(known, path, json_null());
    }
    if (json_object_get(known, name) || strncmp(name, "files.", strlen("files.")) == 0) return NULL;
    AUTO_FREE char *path = check_path("sweep", name);
    return model_find(&m->params, name) ? check_fault(path, "is a parameter; write \"params.%s\"", name)
                                        : check_unknown_key("sweep", name, known);
}

static bool takes_whole_numbers(const model *m, const char *name) {
    static const char *const whole[] = {WHOLE_KEYS};
    for (size_t i = 0; i < COUNT_OF(whole); i++)
        if (strcmp(name, whole[i]) == 0) return true;
    const model_item *param = strncmp(name, "params.", 7) == 0 ? model_find(&m->params, name + 7) : NULL;
    return param && param->rule.kind == CHECK_WHOLE;
}

static double end_of(const range *r, const char *end, size_t component) {
    json_t *value = json_object_get(r->spec, end);
    return json_number_value(json_is_array(value) ? json_array_get(value, component) : value);
}

/* From 0 up to 1. It depends on nothing but its place, so more samples extend the same list. */
static double draw(const range *r, size_t index, size_t component) {
    AUTO_FREE char *place = memory_format("%s %zu %zu", r->name, index, component);
    return ldexp((double)(XXH3_64bits_withSeed(place, strlen(place), json_whole_at(r->spec, "seed")) >> 11), -53);
}

/* Gives 0.3 for 0.1 + 0.2, and the same number under any maths library. */
static double tidy(double number, double span) {
    char text[32];
    snprintf(text, sizeof text, "%.10g", number);
    return fabs(number) < 1e-12 * span ? 0 : strtod(text, NULL);
}

static double number_at(const range *r, size_t index, size_t component) {
    double from = end_of(r, "from", component), to = end_of(r, "to", component);
    double low = fmin(from, to), high = fmax(from, to), share = (double)index / fmax((double)r->count - 1, 1);
    if (json_object_get(r->spec, "samples")) {
        share = draw(r, index, component);
        if (r->whole && !r->logarithmic) return low + floor(share * (high - low + 1));
    } else if (!json_object_get(r->spec, "count") && high > low) {
        share = (double)index * json_number_at(r->spec, "by") / (high - low);
    }
    double number = r->logarithmic ? from * pow(to / from, share) : from + share * (to - from);
    return r->whole ? round(number) : fmin(fmax(tidy(number, r->logarithmic ? 0 : high - low), low), high);
}

static json_t *value_at(const range *r, size_t index) {
    size_t components = json_array_size(json_object_get(r->spec, "from"));
    if (!components) return json_from_double(number_at(r, index, 0));
    json_t *vector = json_array();
    for (size_t c = 0; c < components; c++) json_array_append_new(vector, json_from_double(number_at(r, index, c)));
    return vector;
}

static fault *check_range(range *r, const char *path) {
    int components = (int)json_array_size(json_object_get(r->spec, "from"));
    const check_rule rules[] = {
        {"from", CHECK_NUMBER, true, -FLT_MAX, FLT_MAX, .components = components},
        {"to", CHECK_NUMBER, true, -FLT_MAX, FLT_MAX, .components = components},
        {"by", CHECK_NUMBER, .min = 1e-30, .max = FLT_MAX},
        {"count", CHECK_WHOLE, .min = 1, .max = SWEEP_MAX_RUNS},
        {"samples", CHECK_WHOLE, .min = 1, .max = SWEEP_MAX_RUNS},
        {"scale", CHECK_STRING, .choices = "linear log"},
        {"seed", CHECK_WHOLE, .max = UINT32_MAX},
        {0},
    };
    if (json_object_get(r->spec, "step")) return check_fault(path, "takes its step as \"by\"");
    TRY(check_object(r->spec, path, rules));
    r->logarithmic = json_string_is(json_object_get(r->spec, "scale"), "log");
    bool counted = json_object_get(r->spec, "count"), sampled = json_object_get(r->spec, "samples");
    if (r->whole && !counted && !sampled) json_object_update_missing_new(r->spec, json_pack("{si}", "by", 1));
    bool stepped = json_object_get(r->spec, "by");
    if (counted + sampled + stepped != 1)
        return check_fault(path, "must have one of \"count\", \"by\" and \"samples\"");
    if (stepped && (components || r->logarithmic))
        return check_fault(path, "needs \"count\" or \"samples\" for vectors or a log scale");
    if (!sampled && json_object_get(r->spec, "seed")) return check_fault(path, "takes \"seed\" only with \"samples\"");
    for (size_t c = 0; r->logarithmic && (c == 0 || c < (size_t)components); c++)
        if (end_of(r, "from", c) * end_of(r, "to", c) <= 0)
            return check_fault(path, "has a log scale, so it can't start at, end at or cross 0");
    double count =
        stepped ? floor(fabs(end_of(r, "to", 0) - end_of(r, "from", 0)) / json_number_at(r->spec, "by") + 1e-9) + 1
                : json_number_at(r->spec, sampled ? "samples" : "count");
    if (count > SWEEP_MAX_RUNS) return check_fault(path, "has %.0f values, and the limit is %d", count, SWEEP_MAX_RUNS);
    r->count = (size_t)count;
    return NULL;
}

static fault *read_key(const model *m, json_t *spec, sweep_key *key) {
    AUTO_FREE char *path = check_path("sweep", key->name);
    TRY(check_key(m, key->name));
    if (json_array_size(spec)) {
        key->values = json_incref(spec);
        return NULL;
    }
    if (!json_is_object(spec))
        return check_fault(path, "must be a list of values, or a range such as {\"from\": 1, \"to\": 2, \"count\": 5}");
    const char *inner = json_object_iter_key(json_object_iter(spec));
    if (inner && strcmp(key->name, "params") == 0)
        return check_fault(path, "takes a list; to vary one parameter, write \"params.%.80s\"", inner);
    range r = {spec, key->name, .whole = takes_whole_numbers(m, key->name)};
    TRY(check_range(&r, path));
    *key = (sweep_key){key->name, json_array(), 0, json_object_get(spec, "samples"), r.logarithmic};
    for (size_t i = 0; i < r.count; i++) {
        json_array_append_new(key->values, value_at(&r, i));
        if (i && !key->sampled && json_equal(json_array_get(key->values, i - 1), json_array_get(key->values, i)))
            return check_fault(path, "has fewer than %zu different values in its range; ask for fewer", r.count);
    }
    return NULL;
}

/* The sampled keys vary together, in the place of the last of them. */
static fault *lay_out(sweep *s) {
    const sweep_key *sampled = NULL;
    for (int k = s->count - 1; k >= 0; k--) {
        sweep_key *key = &s->keys[k];
        size_t count = json_array_size(key->values);
        if (key->sampled && sampled) {
            key->stride = sampled->stride;
            if (count == json_array_size(sampled->values)) continue;
            return check_fault("sweep", "draws %s and %s together, so they need the same number of samples", key->name,
                               sampled->name);
        }
        if (key->sampled) sampled = key;
        key->stride = s->runs;
        if ((s->runs *= count) > SWEEP_MAX_RUNS)
            return check_fault("sweep", "has more than the limit of %d runs", SWEEP_MAX_RUNS);
    }
    return NULL;
}

bool sweep_is_set_by(const sweep_key *key, json_t *settings) {
    size_t length = strcspn(key->name, "."), i;
    json_t *set = json_object_getn(settings, key->name, length), *value, *unused;
    if (key->name[length]) return json_object_get(set, key->name + length + 1);
    if (!json_is_object(set)) return set;
    const char *inner;
    json_array_foreach(key->values, i, value) {
        json_object_foreach(value, inner, unused) {
            if (json_object_get(set, inner)) return true;
        }
    }
    return false;
}

/* "params.speed" beside a "params" that has a speed would label runs with values that they never had. */
static fault *check_overlap(const sweep *s, const sweep_key *key) {
    const char *dot = strchr(key->name, '.');
    json_auto_t *settings = json_object();
    if (dot) json_object_setn_new(settings, key->name, (size_t)(dot - key->name), json_pack("{sn}", dot + 1));
    for (const sweep_key *other = s->keys; other < s->keys + s->count; other++)
        if (other != key && sweep_is_set_by(other, settings))
            return check_fault("sweep", "varies %s twice, because %s has it too", key->name, other->name);
    return NULL;
}

fault *sweep_read(json_t *spec, const model *m, sweep *s) {
    *s = (sweep){.runs = 1};
    if (json_object_size(spec) > SWEEP_MAX_KEYS)
        return check_fault("sweep", "may have at most %d keys", SWEEP_MAX_KEYS);
    const char *name;
    json_t *values;
    json_object_foreach(spec, name, values) {
        s->keys[s->count].name = name;
        TRY(read_key(m, values, &s->keys[s->count++]));
    }
    for (int k = 0; k < s->count; k++) TRY(check_overlap(s, &s->keys[k]));
    return lay_out(s);
}

void sweep_free(sweep *s) {
    for (int k = 0; k < s->count; k++) json_decref(s->keys[k].values);
}

size_t sweep_index(const sweep_key *key, size_t run) { return run / key->stride % json_array_size(key->values); }

json_t *sweep_value(const sweep_key *key, size_t run) { return json_array_get(key->values, sweep_index(key, run)); }

void sweep_apply(const sweep *s, size_t run, json_t *keys) {
    for (const sweep_key *key = s->keys; key < s->keys + s->count; key++) {
        size_t length = strcspn(key->name, ".");
        json_t *value = sweep_value(key, run), *present = json_object_getn(keys, key->name, length);
        value = key->name[length] ? json_pack("{sO}", key->name + length + 1, value) : json_copy(value);
        json_object_update_missing(value, present);
        json_object_setn_new(keys, key->name, length, value);
    }
}
