#include "formats/pages.h"
#include "formats/table.h"
#include "model/items.h"
#include "unit.h"

#include <stdlib.h>

/* Its names collide with those of the columns in every way that they can. */
static const char source[] =
    "/*{\"fields\": {\"position\": \"vec3\", \"x\": \"float\", \"velocity\": \"vec2\", \"vx\": \"int\", \"X\": "
    "\"uint\","
    "\"spin\": \"vec4\", \"spin_w\": \"float\", \"radius\": \"float\", \"red\": \"ivec2\", \"index\": \"float\"}}*/\n"
    "void init(inout Particle p) {}\nvoid update(inout Particle p) {}\n";
static const char *const formats[] = {"npz", "ply", "csv"};
static model *m;
static json_t *reading; /* The options, which writing shares. */

static uint32_t word_at(const model_item *field, size_t i) {
    uint32_t word = (uint32_t)(i + 1) * 0x9e3779b9u + (uint32_t)field->offset * 0x85ebca6bu;
    if (field->offset < 0) return (uint32_t)i;
    return field->type.scalar == SCALAR_FLOAT && (word >> 23 & 255) == 255 ? word >> 1 & ~(1u << 23) : word;
}

static void add_part(table *t, const model_item *field) {
    size_t count = t->rows * (size_t)field->type.components;
    uint32_t *words = pages_new(4 * count);
    for (size_t i = 0; i < count; i++) words[i] = word_at(field, i);
    t->parts[t->count++] = (table_part){{field, 1, .sizes = {t->rows}}, words, words};
    table_turn(&t->parts[t->count - 1], reading, true);
}

static blob *written(const char *format, size_t rows) {
    AUTO_TABLE table t = {.rows = rows, .model = m, .looks = pages_new(8 * rows)};
    const model_item *id;
    assert_no_fault(model_point_field(m, "id", &id));
    add_part(&t, id);
    ITEMS_EACH(field, m->fields) add_part(&t, field);
    json_auto_t *options = json_pack("{ss}", "format", format);
    json_object_update(options, reading);
    blob *file;
    assert_no_fault(blob_create(&file));
    assert_no_fault(table_write(&t, options, file));
    assert_no_fault(blob_map(file));
    return file;
}

static fault *read_into(table *t, const char *file, size_t size) {
    ITEMS_EACH(field, m->fields) t->parts[t->count++] = (table_part){.layout = {field, .rank = 1}};
    return table_read(file, size, m, reading, t);
}

static void assert_reads_back(size_t rows) {
    for (size_t f = 0; f < COUNT_OF(formats); f++) {
        AUTO_BLOB blob *file = written(formats[f], rows);
        AUTO_TABLE table t = {.count = 0};
        assert_no_fault(read_into(&t, file->data, file->size));
        assert_int_equal(t.rows, rows);
        for (const table_part *p = t.parts; p < t.parts + t.count; p++) {
            size_t wrong = p->values ? 0 : rows;
            for (size_t i = 0; p->values && i < layout_values(&p->layout); i++)
                wrong += memcmp((const char *)p->values + 4 * i, &(uint32_t){word_at(p->layout.field, i)}, 4) != 0;
            if (wrong)
                fail_msg("%s has %zu wrong values of %s in %s", formats[f], wrong, p->layout.field->name, m->file);
        }
    }
}

/* With enough rows for several threads, batches and huge pages. */
static void any_bits_read_back(void **state) { assert_reads_back(300001); }

static model *random_model(void) {
    static const char *const names[] = {"velocity", "normal", "color", "x",      "vy",         "nx",   "red",  "radius",
                                        "s",        "spin",   "Spin",  "spin_x", "position_y", "mass", "index"};
    static const char *const types[] = {"float", "int", "uint", "vec2", "vec3", "vec4", "ivec3", "uvec2"};
    json_auto_t *fields = json_pack("{ss}", "position", "vec3");
    for (long left = lrand48() % 8; left > 0; left--) {
        const char *chosen = types[(size_t)lrand48() % COUNT_OF(types)];
        json_object_set_new(fields, names[(size_t)lrand48() % COUNT_OF(names)], json_string(chosen));
    }
    AUTO_FREE char *text = json_text(fields, false);
    AUTO_FREE char *file = memory_format("/*{\"fields\": %s}%s", text, strstr(source, "*/"));
    model *made;
    assert_no_fault(model_parse(file, strlen(file), &made));
    return made;
}

static void any_fields_read_back_with_either_axis_up(void **state) {
    model *usual = m;
    srand48(1);
    for (int round = 0; round < 300; round++) {
        m = random_model();
        reading = json_pack("{ss}", "up", round % 2 ? "y" : "z");
        assert_reads_back(1 + (size_t)lrand48() % 20);
        json_replace(&reading, NULL);
        model_release(&m);
    }
    m = usual;
}

static void damage_gives_a_state_or_a_refusal(void **state) {
    static const char strays[] = "\0\n\r\",; #9-.e[(\xff";
    srand48(1);
    for (size_t round = 0; round < 3000; round++) {
        AUTO_BLOB blob *file = written(formats[round % COUNT_OF(formats)], 3);
        size_t size = round % 5 ? file->size : (size_t)lrand48() % file->size;
        AUTO_FREE char *copy = memcpy(memory_new(size), file->data, size);
        for (size_t i = 0; size && i < round % 7; i++) copy[(size_t)lrand48() % size] = strays[lrand48() % 15];
        AUTO_TABLE table t = {.count = 0};
        json_auto_t *f = read_into(&t, copy, size);
        if (f) assert_in_range(fault_status(f), 400, 413);
        else assert_in_range(t.rows, 1, 4);
    }
}

static void the_index_escapes_names(void **state) {
    json_auto_t *frames = json_pack("[{sfss}{siss}]", "time", 0.1, "file", "a&\"b.vtp", "time", 2, "file", "c.vtp");
    AUTO_FREE char *text = table_index(frames);
    assert_non_null(strstr(text, "<Collection>\n<DataSet timestep=\"0.1\" file=\"a&#38;&#34;b.vtp\"/>\n"
                                 "<DataSet timestep=\"2\" file=\"c.vtp\"/>\n</Collection>"));
}

static int parse_model(void **state) { return model_parse(source, strlen(source), &m) != NULL; }

static int release_model(void **state) {
    model_release(&m);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_bits_read_back), cmocka_unit_test(any_fields_read_back_with_either_axis_up),
        cmocka_unit_test(damage_gives_a_state_or_a_refusal), cmocka_unit_test(the_index_escapes_names)};
    return cmocka_run_group_tests(tests, parse_model, release_model);
}
