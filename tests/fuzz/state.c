/* A line of options, and then a state as NPY, NPZ, PLY or CSV. */
#include "formats/table.h"
#include "model/items.h"
#include "support/fuzz.h"

#include <math.h>

static model *m;

void fuzz_start(void) {
    static const char source[] =
        "/*{\"size\": [3, 2], \"images\": {\"heat\": {\"channels\": 2}}, \"fields\": {\"position\": \"vec3\", "
        "\"velocity\": "
        "\"vec3\", \"mass\": \"float\", \"kind\": \"int\", \"cell\": \"uvec2\", \"color\": \"vec4\"}}*/\n"
        "void init(inout Particle p) {}\nvoid update(inout Particle p) {}\n";
    fuzz_must(model_parse(source, strlen(source), &m));
}

static void check_values(const table *t, const table_part *part) {
    if (part->layout.field->kind == ITEM_FIELD) REQUIRE(t->rows && part->layout.sizes[0] == t->rows);
    for (size_t i = 0; i < layout_values(&part->layout); i++) {
        float value;
        memcpy(&value, (const char *)part->values + 4 * i, 4);
        REQUIRE(isfinite(value) || part->layout.field->type.scalar != SCALAR_FLOAT);
    }
}

void fuzz_one(const char *data, size_t size) {
    static const check_rule rules[] = {TABLE_READ_RULES, {0}};
    json_auto_t *options = fuzz_take_line(&data, &size);
    if (options && !fuzz_accepted(check_object(options, "", rules))) return;
    /* A file starts at a page. */
    AUTO_FREE char *file = memcpy(memory_new(size), data, size);
    AUTO_TABLE table t = {0};
    ITEMS_EACH(field, m->fields) t.parts[t.count++].layout = (layout){field, .rank = 1, .sizes = {5}};
    ITEMS_EACH(image, m->images) t.parts[t.count++].layout = (layout){image, 2, {2, 3}, .any_size = true};
    if (!fuzz_accepted(table_read(file, size, m, options, &t))) return;
    for (const table_part *part = t.parts; part < t.parts + t.count; part++)
        if (part->values) check_values(&t, part);
}
