#include "batch/report.h"

#include "base/assets.h"
#include "base/version.h"
#include "batch/charts.h"
#include "batch/markup.h"

#include <libwebsockets.h>
#include <string.h>

enum { MAX_SHOWN = 2000, MAX_FAILURES_SHOWN = 100, MAX_THUMBNAIL_BYTES = 1 << 20 };

static json_t *result_of(const charts_source *s, size_t run) { return json_array_get(s->results, run); }

static bool has_failed(json_t *result) { return json_string_is(json_object_get(result, "status"), "failed"); }

static void write_title(FILE *out, const charts_source *s) {
    const char *name = json_string_at(s->job->document, "name");
    markup_text(out, name ? name : json_string_value(s->job->model_name));
}

static void write_fact(FILE *out, const char *name, json_t *value) {
    fputs("<div><dt>", out);
    markup_text(out, name);
    fputs("</dt><dd>", out);
    markup_value(out, value);
    fputs("</dd></div>", out);
}

static void write_counts(FILE *out, const charts_source *s) {
    size_t ended = 0, failed = 0, total = s->job->sweep.runs;
    for (size_t run = 0; run < total; run++) {
        ended += json_is_object(result_of(s, run));
        failed += has_failed(result_of(s, run));
    }
    fprintf(out, "<span>%zu of %zu %s done</span>", ended - failed, total, total == 1 ? "run" : "runs");
    if (failed) fprintf(out, "<a class=\"failed\" href=\"#failures\">%zu failed</a>", failed);
    if (ended < total) fprintf(out, "<span class=\"open\">%zu still to run</span>", total - ended);
    if (s->count < ended) fprintf(out, "<span class=\"open\">this page shows %zu, picked at random</span>", s->count);
}

static void write_facts(FILE *out, const charts_source *s) {
    static const char *const keys[] = {"checkpoint", "state", "count", "size", "seed", "steps", "dt", "average_from"};
    const job *j = s->job;
    json_t *swept = json_object_get(j->document, "sweep"), *value;
    write_fact(out, "model", j->model_name);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if ((value = json_object_get(j->document, keys[i])) && !json_object_get(swept, keys[i]) &&
            !(strcmp(keys[i], "count") == 0 && job_state_sets_count(j, j->document)))
            write_fact(out, keys[i], value);
    const char *name;
    json_object_foreach(json_object_get(j->document, "params"), name, value) {
        AUTO_FREE char *key = check_path("params", name);
        if (!json_object_get(swept, key)) write_fact(out, key, value);
    }
    json_auto_t *changes = json_integer((json_int_t)j->schedule.count), *devices = json_object();
    if (j->schedule.count) write_fact(out, "scheduled changes", changes);
    for (size_t i = 0; i < s->count; i++) {
        json_t *device = json_object_get(result_of(s, s->runs[i]), "device");
        json_object_set(devices, json_string_value(device), device);
    }
    json_object_foreach(devices, name, value) write_fact(out, "device", value);
}

static void write_failures(FILE *out, const charts_source *s) {
    size_t count = 0;
    for (size_t run = 0; run < s->job->sweep.runs; run++) {
        if (!has_failed(result_of(s, run)) || ++count > MAX_FAILURES_SHOWN) continue;
        fprintf(out, "<li><a href=\"#" FOLDER_RUN "\">run %zu</a> ", run, run);
        markup_text(out, json_string_at(json_object_get(result_of(s, run), "error"), "message"));
        fputs("</li>", out);
    }
    if (count > MAX_FAILURES_SHOWN)
        fprintf(out, "<li>" FOLDER_RESULTS " has %zu more.</li>", count - MAX_FAILURES_SHOWN);
}

static fault *write_thumbnail(FILE *out, const charts_source *s, size_t run) {
    AUTO_FREE char *path = folder_run_path(s->folder, run, FOLDER_THUMBNAIL);
    AUTO_BLOB blob *file = NULL;
    TRY(blob_open(path, &file));
    TRY(blob_map(file));
    if (file->size > MAX_THUMBNAIL_BYTES) return NULL;
    size_t room = file->size / 3 * 4 + 8;
    AUTO_FREE char *text = memory_new(room);
    lws_b64_encode_string(file->data, (int)file->size, text, (int)room);
    fprintf(out, "<img loading=\"lazy\" alt=\"The last step of run %zu\" src=\"data:image/jpeg;base64,%s\">", run,
            text);
    return NULL;
}

static void write_card(FILE *out, const charts_source *s, size_t run) {
    const job *j = s->job;
    json_t *result = result_of(s, run);
    fprintf(out, "<article id=\"" FOLDER_RUN "\">", run);
    json_decref(write_thumbnail(out, s, run)); /* Some models have no picture. */
    fputs("<h3><i style=\"color:", out);
    charts_color(out, j, run);
    fprintf(out, "\"></i>run %zu%s</h3><dl>", run, has_failed(result) ? "<span class=\"failed\">failed</span>" : "");
    for (const sweep_key *key = j->sweep.keys; key < j->sweep.keys + j->sweep.count; key++)
        write_fact(out, key->name, sweep_value(key, run));
    fputs("</dl>", out);
    if (!has_failed(result) && json_array_size(j->measures)) {
        fputs("<table><tr><td><th>final<th>mean", out);
        for (size_t i = 0; i < json_array_size(j->measures); i++) {
            const char *name = json_string_value(json_array_get(j->measures, i));
            fputs("<tr><th>", out);
            markup_text(out, name);
            fputs("<td>", out);
            markup_value(out, json_object_get(json_object_get(result, "final"), name));
            fputs("<td>", out);
            markup_value(out, json_object_get(json_object_get(result, "mean"), name));
        }
        fputs("</table>", out);
    }
    fputs("</article>\n", out);
}

static void write_cards(FILE *out, const charts_source *s) {
    for (size_t i = 0; i < s->count; i++) write_card(out, s, s->runs[i]);
}

static void write_origin(FILE *out, const charts_source *s) {
    fprintf(out, "Shoal " SHOAL_VERSION ", job %s", json_string_value(s->job->identity));
}

/* Copies the template, and writes a section for each {{name}}. */
static void fill(FILE *out, const char *rest, const charts_source *s) {
    static const struct {
        const char *mark;
        void (*write)(FILE *out, const charts_source *s);
    } sections[] = {
        {"{{title}}", write_title},       {"{{counts}}", write_counts},        {"{{facts}}", write_facts},
        {"{{failures}}", write_failures}, {"{{legend}}", charts_legend},       {"{{time}}", charts_over_time},
        {"{{cards}}", write_cards},       {"{{sweep}}", charts_against_sweep}, {"{{origin}}", write_origin},
    };
    for (const char *mark; (mark = strstr(rest, "{{")); rest = strstr(mark, "}}") + 2) {
        fwrite(rest, 1, (size_t)(mark - rest), out);
        for (size_t i = 0; i < COUNT_OF(sections); i++)
            if (strncmp(mark, sections[i].mark, strlen(sections[i].mark)) == 0) sections[i].write(out, s);
    }
    fputs(rest, out);
}

fault *report_write(const job *j, const folder *f, json_t *results) {
    AUTO_FREE size_t *runs = memory_new(j->sweep.runs * sizeof *runs);
    size_t ended = 0, size;
    for (size_t run = 0; run < j->sweep.runs; run++)
        if (json_is_object(json_array_get(results, run))) runs[ended++] = run;
    charts_source s = {j, f, results, runs, 0};
    for (size_t i = 0; i < ended; i++)
        if (charts_keep(SWEEP_MAX_RUNS + i, MAX_SHOWN / (double)ended)) runs[s.count++] = runs[i];
    AUTO_FREE char *text = NULL;
    FILE *out = memory_stream(&text, &size);
    fill(out, assets_find("server/batch/", "report.html")->data, &s);
    fclose(out);
    AUTO_FREE char *path = memory_format("%s/" FOLDER_REPORT, f->path);
    return folder_write(path, text, size);
}
