#include "model/items.h"

#include "model/source.h"

#include <math.h>
#include <string.h>

fault *items_read(model *m, json_t *section, const char *path, int limit, items_reader *read, model_items *items) {
    if (json_object_size(section) > (size_t)limit) return check_fault(path, "may have at most %d entries", limit);
    const char *name;
    json_t *declaration;
    json_object_foreach(section, name, declaration) {
        AUTO_FREE char *item_path = check_path(path, name);
        model_item *item = &items->at[items->count++];
        item->name = name;
        TRY(type_check_identifier(name, item_path));
        TRY(read(m, declaration, item_path, item));
    }
    return NULL;
}

void items_list_names(const model_items *items, json_t *names) {
    ITEMS_EACH(item, *items) json_object_set_new(names, item->name, json_null());
}

fault *items_named(const model_items *items, const char *name, const char *path, const char *noun,
                   const model_item **item) {
    if ((*item = model_find(items, name))) return NULL;
    json_auto_t *known = json_object();
    items_list_names(items, known);
    return fault_suggest(check_fault(path, "names \"%.80s\", which is no %s", name, noun), name, known);
}

fault *items_value_or_param(model *m, json_t *value, const char *path, const char *glsl, check_rule rule) {
    if (!json_is_string(value)) return check_value(value, path, &rule);
    const model_item *param;
    TRY(items_named(&m->params, json_string_value(value), path, "parameter", &param));
    if (strcmp(param->type.glsl, glsl) != 0 || param->type.length)
        return check_fault(path, "must name %s %s parameter", *glsl == 'i' ? "an" : "a", glsl);
    check_rule *own = &m->params.at[param - m->params.at].rule;
    own->min = fmax(own->min, rule.min);
    own->max = fmin(own->max, rule.max);
    return NULL;
}

int items_choice(const char *word, const char *choices) {
    int place = 0;
    for (const char *c = word ? source_find_word(choices, word) : choices; c > choices; c--) place += *c == ' ';
    return place;
}
