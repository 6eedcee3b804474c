#include "model/params.h"

#include <string.h>
#include <sys/param.h>

static fault *check_param(const model_item *param, json_t *value, const char *path) {
    if (!param->type.length) return check_value(value, path, &param->rule);
    if (!json_is_array(value) || json_array_size(value) > (size_t)param->type.length)
        return check_fault(path, "must be a list of at most %d items", param->type.length);
    for (size_t i = 0; i < json_array_size(value); i++) {
        AUTO_FREE char *item_path = memory_format("%s[%zu]", path, i);
        TRY(check_value(json_array_get(value, i), item_path, &param->rule));
    }
    return NULL;
}

static json_t *default_of(const model *m, const model_item *param) {
    return json_object_get(json_object_get(json_object_get(m->header, "params"), param->name), "default");
}

fault *params_lay_out(model *m) {
    for (model_item *param = m->params.at; param < m->params.at + m->params.count; param++) {
        AUTO_FREE char *path = memory_format("params.%s.default", param->name);
        TRY(check_param(param, default_of(m, param), path));
        AUTO_FREE char *length_name = memory_format("%s_count", param->name);
        if (param->type.length && model_find(&m->params, length_name)) {
            AUTO_FREE char *clash = check_path("params", length_name);
            return check_fault(clash, "needs another name: this one holds the length of %s", param->name);
        }
        /* As std140 has it. A list's length follows it. */
        int size = param->type.length ? PARAMS_SLOT * param->type.length + 4 : 4 * param->type.components;
        param->offset = roundup(m->params_bytes, size > 8 ? PARAMS_SLOT : size);
        m->params_bytes = param->offset + size;
    }
    m->params_bytes = roundup(m->params_bytes, PARAMS_SLOT);
    return NULL;
}

json_t *params_defaults(const model *m) {
    json_t *values = json_object();
    for (int i = 0; i < m->params.count; i++)
        json_object_set(values, m->params.at[i].name, default_of(m, &m->params.at[i]));
    return values;
}

fault *params_check(const model *m, json_t *values) {
    TRY(check_value(values, "params", &(check_rule){.kind = CHECK_OBJECT}));
    const char *name;
    json_t *value;
    json_object_foreach(values, name, value) {
        const model_item *param = model_find(&m->params, name);
        if (!param) return check_unknown_key("params", name, json_object_get(m->header, "params"));
        AUTO_FREE char *path = check_path("params", name);
        TRY(check_param(param, value, path));
    }
    return NULL;
}

static void pack_element(type t, json_t *element, uint32_t *slot) {
    for (int c = 0; c < t.components; c++) {
        double number = json_number_value(t.components > 1 ? json_array_get(element, (size_t)c) : element);
        if (t.scalar == SCALAR_FLOAT) memcpy(&slot[c], &(float){(float)number}, sizeof(float));
        else slot[c] = t.scalar == SCALAR_BOOL ? json_is_true(element) : (uint32_t)(int64_t)number;
    }
}

void params_pack(const model *m, json_t *values, void *block) {
    for (const model_item *param = m->params.at; param < m->params.at + m->params.count; param++) {
        uint32_t(*slots)[4] = (void *)((char *)block + param->offset);
        json_t *value = json_object_get(values, param->name);
        if (!param->type.length) {
            pack_element(param->type, value, slots[0]);
            continue;
        }
        for (size_t i = 0; i < json_array_size(value); i++)
            pack_element(param->type, json_array_get(value, i), slots[i]);
        slots[param->type.length][0] = (uint32_t)json_array_size(value);
    }
}

double params_resolve(json_t *number, json_t *values) {
    return json_is_string(number) ? json_number_at(values, json_string_value(number)) : json_number_value(number);
}
