#include "formats/columns.h"

#include "model/items.h"

#include <ctype.h>
#include <string.h>

static const char axes[] = "xyzw", channels[] = "rgba";

static columns_name vector_name(const model_item *field, int component) {
    columns_name name;
    if (strcmp(field->name, "position") == 0 && component < 3) snprintf(name.text, COLUMNS_NAME, "%c", axes[component]);
    else if (strcmp(field->name, "velocity") == 0) snprintf(name.text, COLUMNS_NAME, "v%c", axes[component]);
    else snprintf(name.text, COLUMNS_NAME, "%s_%c", field->name, axes[component]);
    return name;
}

static bool names_component(const model_items *items, const char *name) {
    ITEMS_EACH(item, *items) {
        for (int c = 0; item->type.components > 1 && c < item->type.components; c++)
            if (strcmp(vector_name(item, c).text, name) == 0) return true;
    }
    return false;
}

columns_name columns_name_of(const model *m, const model_item *field, int component) {
    if (field->type.components > 1) return vector_name(field, component);
    columns_name name;
    snprintf(name.text, COLUMNS_NAME, "%s%s", field->name,
             names_component(model_items_of(m, field->kind), field->name) ? ".value" : "");
    return name;
}

columns_name columns_simplify(const char *name) {
    columns_name simple = {""};
    for (size_t length = 0; *name && length + 1 < COLUMNS_NAME; name++) {
        bool subscript = *name == '[' && isdigit((unsigned char)name[1]) && name[2] == ']';
        if (length && (*name == '(' || *name == '[') && !subscript) break;
        if (isalnum((unsigned char)*name) || !isascii(*name))
            simple.text[length++] = (char)tolower((unsigned char)*name);
    }
    return simple;
}

/* What follows a stem in a simplified name: a component, -1 for nothing, or -2 for anything else. */
static int read_suffix(const char *name, const char *stem, int base) {
    if (strncmp(name, stem, strlen(stem)) != 0) return -2;
    const char *rest = name + strlen(stem);
    if (!*rest) return -1;
    for (int c = 0; c < 4 && !rest[1]; c++)
        if (*rest == axes[c] || (strlen(stem) > 1 && *rest == channels[c]) || (*stem && *rest == '0' + base + c))
            return c;
    return -2;
}

static int read_spelling(const model_item *field, const char *simple, int base) {
    static const char *const stems[][2] = {{"position", ""},          {"position", "p"},         {"position", "pos"},
                                           {"position", "positions"}, {"position", "points"},    {"velocity", "v"},
                                           {"velocity", "vel"},       {"velocity", "velocities"}};
    int component = read_suffix(simple, columns_simplify(field->name).text, base);
    if (field->type.components == 1) return component == -1 ? 0 : -2;
    for (size_t i = 0; component == -2 && i < COUNT_OF(stems); i++)
        if (strcmp(field->name, stems[i][0]) == 0) component = read_suffix(simple, stems[i][1], base);
    return component < field->type.components ? component : -2;
}

const model_item *columns_find(const model *m, const char *name, int base, int *component) {
    ITEMS_EACH(field, m->fields) {
        for (*component = 0; *component < field->type.components; ++*component)
            if (strcmp(columns_name_of(m, field, *component).text, name) == 0) return field;
    }
    const model_item *found = model_find(&m->fields, name);
    *component = found && found->type.components == 1 ? 0 : -1;
    columns_name simple = columns_simplify(name);
    if (found || !*simple.text) return found;
    ITEMS_EACH(field, m->fields) {
        int spelt = read_spelling(field, simple.text, base);
        if (spelt == -2) continue;
        if (found) return NULL;
        found = field;
        *component = spelt;
    }
    return found;
}

json_t *columns_split(json_t *value) {
    if (json_is_array(value)) {
        for (size_t i = 0; i < json_array_size(value); i++)
            if (!json_is_string(json_array_get(value, i))) return NULL;
        return json_incref(value);
    }
    if (!json_is_string(value)) return NULL;
    json_t *list = json_array();
    for (const char *at = json_string_value(value); *(at += strspn(at, " "));) {
        size_t length = strcspn(at, ","), kept = length;
        while (kept && at[kept - 1] == ' ') kept--;
        json_array_append_new(list, json_stringn_nocheck(at, kept));
        at += length + (at[length] == ',');
    }
    return list;
}
