#include "formats/table.h"

#include "formats/npy.h"
#include "formats/npz.h"

#include <stdlib.h>

static fault *unsupported(void) { return fault_new(FAULT_bad_request, "only NPZ can be written"); }

fault *table_read(const char *file, size_t size, const model *m, json_t *options, table *t) { return unsupported(); }

fault *table_check_options(const model *m, json_t *options, const char *path) {
    return json_string_is(json_object_get(options, "format"), "npz") ? NULL : unsupported();
}

fault *table_write(table *t, json_t *options, blob *out) {
    AUTO_NPZ npz *z = NULL;
    TRY(npz_create(out, &z));
    for (const table_part *p = t->parts; p < t->parts + t->count; p++)
        TRY(npz_add(z, p->layout.field->name, npy_header(&p->layout), p->values, 4 * layout_values(&p->layout)));
    return npz_finish(z);
}

char *table_index(json_t *frames) { return memory_format("%s", ""); }

void table_free(table *t) {
    for (int i = 0; i < t->count; i++) free(t->parts[i].owned);
    t->count = 0;
}
