#include "formats/table.h"

#include "formats/columns.h"
#include "formats/pages.h"
#include "model/source.h"

#include <stdlib.h>
#include <string.h>

#define SIGN_BIT 0x80000000u

bool table_wants_points(json_t *options) { return !source_find_word("npz npy", json_string_at(options, "format")); }

static fault *check_field(const model *m, json_t *options, const char *name, const char *path) {
    const model_item *item;
    if (m->fields.count && strcmp(name, "id") == 0) return NULL;
    json_auto_t *missing = (table_wants_points(options) ? model_point_field : model_field)(m, name, &item);
    if (!missing) return NULL;
    fault *f =
        check_fault(path, "can't be written as %s: %s", json_string_at(options, "format"), fault_message(missing));
    return fault_with(f, "suggestion", json_incref(json_object_get(missing, "suggestion")));
}

fault *table_check_options(const model *m, json_t *options, const char *path) {
    AUTO_FREE char *format_path = check_path(path, "format"), *fields_path = check_path(path, "fields");
    json_t *format = json_object_get(options, "format"), *fields = json_object_get(options, "fields"), *name;
    TRY(check_value(format, format_path, &(check_rule){.kind = CHECK_STRING, .choices = TABLE_FORMATS " npy"}));
    if (table_wants_points(options) && !m->position)
        return check_fault(format_path,
                           "can't be %s, because this model has no points; npz holds its images and arrays",
                           json_string_value(format));
    if (!fields) return NULL;
    json_auto_t *names = columns_split(fields);
    if (!json_array_size(names))
        return check_fault(fields_path, "must be a list of names, or names with commas between them");
    size_t i;
    json_array_foreach(names, i, name) TRY(check_field(m, options, json_string_value(name), fields_path));
    return NULL;
}

bool table_wants(const model *m, json_t *options, const model_item *item) {
    if (table_wants_points(options)) {
        const model_item *found = NULL;
        json_auto_t *missing = model_point_field(m, item->name, &found);
        if (missing || found != item) return false;
        if (item == m->position) return true;
    }
    json_auto_t *names = columns_split(json_object_get(options, "fields"));
    return !names || json_lists(names, item->name);
}

void table_turn(table_part *part, json_t *options, bool to_z) {
    const model_item *field = part->layout.field;
    if (!json_string_is(json_object_get(options, "up"), "z") || field->type.scalar != SCALAR_FLOAT ||
        field->type.components < 3 ||
        !source_find_word("position velocity direction momentum acceleration force normal", field->name))
        return;
    size_t count = layout_values(&part->layout);
    if (part->values != part->owned) {
        void *copy = pages_copy(part->values, 4 * count);
        free(part->owned);
        part->values = part->owned = copy;
    }
    uint32_t *words = part->owned;
    for (size_t i = 0; i < count; i += (size_t)field->type.components) {
        uint32_t y = words[i + 1], z = words[i + 2];
        words[i + 1] = to_z ? z ^ SIGN_BIT : z;
        words[i + 2] = to_z ? y : y ^ SIGN_BIT;
    }
}

void table_free(table *t) {
    for (int i = 0; i < t->count; i++) free(t->parts[i].owned);
    free(t->looks);
    t->looks = NULL;
    t->count = 0;
}
