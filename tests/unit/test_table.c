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
}

static blob *written(const char *format, size_t rows) {
    AUTO_TABLE table t = {.rows = rows, .model = m, .looks = pages_new(8 * rows)};
    const model_item *id;
    assert_no_fault(model_point_field(m, "id", &id));
    add_part(&t, id);
    ITEMS_EACH(field, m->fields) add_part(&t, field);
    json_auto_t *options = json_pack("{ss}", "format", format);
    blob *file;
    assert_no_fault(blob_create(&file));
    assert_no_fault(table_write(&t, options, file));
    assert_no_fault(blob_map(file));
    return file;
}

static fault *read_into(table *t, const char *file, size_t size) {
    ITEMS_EACH(field, m->fields) t->parts[t->count++] = (table_part){.layout = {field, .rank = 1}};
    return table_read(file, size, m, NULL, t);
}

/* With enough rows for several threads, batches and huge pages. */
static void any_bits_read_back(void **state) {
    enum { ROWS = 300001 };
    for (size_t f = 0; f < COUNT_OF(formats); f++) {
        AUTO_BLOB blob *file = written(formats[f], ROWS);
        AUTO_TABLE table t = {.count = 0};
        assert_no_fault(read_into(&t, file->data, file->size));
        assert_int_equal(t.rows, ROWS);
        for (const table_part *p = t.parts; p < t.parts + t.count; p++) {
            size_t wrong = 0;
            for (size_t i = 0; i < layout_values(&p->layout); i++)
                wrong += memcmp((const char *)p->values + 4 * i, &(uint32_t){word_at(p->layout.field, i)}, 4) != 0;
            if (wrong) fail_msg("%s has %zu wrong values of %s", formats[f], wrong, p->layout.field->name);
        }
    }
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
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_bits_read_back),
                                       cmocka_unit_test(damage_gives_a_state_or_a_refusal),
                                       cmocka_unit_test(the_index_escapes_names)};
    return cmocka_run_group_tests(tests, parse_model, release_model);
}
