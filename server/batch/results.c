#include "batch/results.h"

#include "batch/sheet.h"

static const char *const summaries[] = {"final", "mean"};

typedef struct {
    double sum, count;
} total;

typedef struct {
    json_t *names;
    double from;
    total *totals;
} averaging;

static void add_sample(void *context, json_t *row) {
    averaging *a = context;
    if (json_number_at(row, "step") < a->from) return;
    for (size_t i = 0; i < json_array_size(a->names); i++) {
        json_t *value = json_object_get(row, json_string_value(json_array_get(a->names, i)));
        a->totals[i].sum += json_number_value(value);
        a->totals[i].count += json_is_number(value);
    }
}

fault *results_average(const job *j, const folder *f, size_t run, double from, json_t **means) {
    size_t count = json_array_size(j->measures);
    AUTO_FREE total *totals = memory_new((count + 1) * sizeof *totals);
    averaging a = {j->measures, from, totals};
    AUTO_FREE char *path = folder_run_path(f, run, FOLDER_MEASURES);
    TRY(sheet_read(path, add_sample, &a));
    *means = json_object();
    for (size_t i = 0; i < count; i++)
        json_object_set_new(*means, json_string_value(json_array_get(j->measures, i)),
                            json_from_double(a.totals[i].sum / a.totals[i].count));
    return NULL;
}

json_t *results_collect(const job *j, const folder *f) {
    json_t *results = json_array();
    for (size_t run = 0; run < j->sweep.runs; run++) {
        json_t *result = folder_read_result(f, run);
        json_array_append_new(results, result ? result : json_null());
    }
    return results;
}

static void write_header(FILE *out, const job *j) {
    json_auto_t *cells = json_pack("[sss]", "run", "status", "device");
    for (int k = 0; k < j->sweep.count; k++) json_array_append_new(cells, json_string(j->sweep.keys[k].name));
    for (size_t s = 0; s < COUNT_OF(summaries); s++)
        for (size_t i = 0; i < json_array_size(j->measures); i++)
            json_array_append_new(
                cells, json_sprintf("%s.%s", summaries[s], json_string_value(json_array_get(j->measures, i))));
    json_array_append_new(cells, json_string("error"));
    sheet_write_row(out, cells);
}

static void add_cell(json_t *cells, json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    json_array_append(cells, value ? value : json_null());
}

static void write_row(FILE *out, const job *j, size_t run, json_t *result) {
    json_auto_t *cells = json_pack("[I]", (json_int_t)run);
    add_cell(cells, result, "status");
    add_cell(cells, result, "device");
    for (int k = 0; k < j->sweep.count; k++) json_array_append(cells, sweep_value(&j->sweep.keys[k], run));
    for (size_t s = 0; s < COUNT_OF(summaries); s++)
        for (size_t i = 0; i < json_array_size(j->measures); i++)
            add_cell(cells, json_object_get(result, summaries[s]), json_string_value(json_array_get(j->measures, i)));
    add_cell(cells, json_object_get(result, "error"), "message");
    sheet_write_row(out, cells);
}

fault *results_write(const job *j, const folder *f, json_t *results) {
    AUTO_FREE char *text = NULL;
    size_t size;
    FILE *out = memory_stream(&text, &size);
    write_header(out, j);
    for (size_t run = 0; run < j->sweep.runs; run++)
        if (json_is_object(json_array_get(results, run))) write_row(out, j, run, json_array_get(results, run));
    fclose(out);
    AUTO_FREE char *path = memory_format("%s/" FOLDER_RESULTS, f->path);
    return folder_write(path, text, size);
}
