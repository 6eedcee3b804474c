#include "batch/charts.h"

#include "batch/markup.h"
#include "batch/plot.h"
#include "batch/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { MAX_CURVES = 200, MAX_SAMPLES = 512, MAX_DOTS = 20000, MAX_LISTED_COLORS = 12, MAX_LABEL_LENGTH = 14 };

/* Every `stride`-th row of a run's measures, and the last. A row has the step, and then the measures. */
typedef struct {
    size_t run;
    json_t *names;
    double *values;
    size_t rows, seen, stride;
} curve;

static double number_or_nan(json_t *value) { return json_is_number(value) ? json_number_value(value) : NAN; }

bool charts_keep(size_t index, double share) { return ldexp((double)XXH3_64bits(&index, sizeof index), -64) <= share; }

static bool varies(const sweep_key *key) { return json_array_size(key->values) > 1; }

static const sweep_key *color_key(const job *j) {
    for (const sweep_key *key = j->sweep.keys; key < j->sweep.keys + j->sweep.count; key++)
        if (varies(key)) return key;
    return NULL;
}

static bool is_numeric(const sweep_key *key) {
    for (size_t i = 0; i < json_array_size(key->values); i++)
        if (!json_is_number(json_array_get(key->values, i))) return false;
    return true;
}

/* The ends of the numbers that a key was drawn from, or the first and the last of its list. */
static json_t *end_of(const job *j, const sweep_key *key, bool last) {
    json_t *spec = json_object_get(json_object_get(j->document, "sweep"), key->name);
    return key->sampled ? json_object_get(spec, last ? "to" : "from")
                        : json_array_get(key->values, last ? json_array_size(key->values) - 1 : 0);
}

static double color_share(const job *j, const sweep_key *key, size_t run) {
    if (!key->sampled || !json_is_number(sweep_value(key, run)))
        return (double)sweep_index(key, run) / (double)(json_array_size(key->values) - 1);
    double from = json_number_value(end_of(j, key, false)), to = json_number_value(end_of(j, key, true));
    plot_axis axis = {fmin(from, to), fmax(from, to), .logarithmic = key->logarithmic};
    double share = plot_share(&axis, json_number_value(sweep_value(key, run)));
    return from <= to ? share : 1 - share;
}

static void write_color(FILE *out, double share) {
    fprintf(out, "hsl(%.0f,72%%,%.0f%%)", 215 + 180 * share, 52 + 10 * sin(M_PI * share));
}

void charts_color(FILE *out, const job *j, size_t run) {
    const sweep_key *key = color_key(j);
    write_color(out, key ? color_share(j, key, run) : 0);
}

static void write_swatch(FILE *out, double share, json_t *label) {
    fputs("<span><i style=\"color:", out);
    write_color(out, share);
    fputs("\"></i>", out);
    if (label) markup_value(out, label);
    fputs("</span>", out);
}

void charts_legend(FILE *out, const charts_source *s) {
    const sweep_key *key = color_key(s->job);
    if (!key) return;
    size_t count = json_array_size(key->values);
    bool listed = !key->sampled && count <= MAX_LISTED_COLORS;
    fputs("<p class=\"legend\"><b>", out);
    markup_text(out, key->name);
    fputs("</b>", out);
    for (size_t i = 0; listed && i < count; i++)
        write_swatch(out, (double)i / (double)(count - 1), json_array_get(key->values, i));
    if (!listed) {
        markup_value(out, end_of(s->job, key, false));
        fputs("<span class=\"ramp\">", out);
        for (int i = 0; i < MAX_LISTED_COLORS; i++) write_swatch(out, i / (MAX_LISTED_COLORS - 1.0), NULL);
        fputs("</span>", out);
        markup_value(out, end_of(s->job, key, true));
    }
    fputs("</p>", out);
}

static void begin_figure(plot *p, const char *measure, const char *against) {
    fputs("<figure><figcaption><b>", p->out);
    markup_text(p->out, measure);
    fputs("</b> against ", p->out);
    markup_text(p->out, against);
    fputs("</figcaption>", p->out);
    plot_begin(p);
}

static void end_figure(FILE *out) { fputs("</svg></figure>\n", out); }

/* Opens a link to a run's card, in its colour and with its values as a tooltip. */
static void begin_link(FILE *out, const job *j, size_t run) {
    fprintf(out, "<a href=\"#" FOLDER_RUN "\" color=\"", run);
    charts_color(out, j, run);
    fprintf(out, "\"><title>run %zu", run);
    for (const sweep_key *key = j->sweep.keys; key < j->sweep.keys + j->sweep.count; key++) {
        fputs(", ", out);
        markup_text(out, key->name);
        fputc(' ', out);
        markup_value(out, sweep_value(key, run));
    }
    fputs("</title>", out);
}

static double *row_of(const curve *c, size_t row) { return c->values + row * (json_array_size(c->names) + 1); }

static void add_row(void *context, json_t *row) {
    curve *c = context;
    size_t count = json_array_size(c->names);
    if (c->seen && (c->seen - 1) % c->stride) c->rows--; /* It was kept only for being the last. */
    if (c->rows == MAX_SAMPLES) {
        for (size_t i = 1; i < MAX_SAMPLES / 2; i++)
            memcpy(row_of(c, i), row_of(c, 2 * i), (count + 1) * sizeof(double));
        c->rows /= 2;
        c->stride *= 2;
    }
    double *values = row_of(c, c->rows++);
    c->seen++;
    values[0] = json_number_at(row, "step");
    for (size_t i = 0; i < count; i++)
        values[i + 1] = number_or_nan(json_object_get(row, json_string_value(json_array_get(c->names, i))));
}

static curve read_curve(const charts_source *s, size_t run) {
    json_t *names = s->job->measures;
    curve c = {run, names, memory_new(MAX_SAMPLES * (json_array_size(names) + 1) * sizeof(double)), .stride = 1};
    AUTO_FREE char *path = folder_run_path(s->folder, run, FOLDER_MEASURES);
    json_decref(sheet_read(path, add_row, &c)); /* A failed run may have none. */
    return c;
}

/* Extends a path, which a missing value breaks. A piece of one point shows as a dot. */
static void extend_path(const plot *p, double x, double y, bool *drawing) {
    if (!isnan(y)) fprintf(p->out, *drawing ? "L%d %d" : "M%d %dh0", plot_x(p, x), plot_y(p, y));
    *drawing = !isnan(y);
}

static void draw_curves(FILE *out, const job *j, const curve *curves, size_t count, size_t measure) {
    plot p = plot_new(out);
    for (const curve *c = curves; c < curves + count; c++)
        for (size_t row = 0; row < c->rows; row++) plot_cover(&p, row_of(c, row)[0], row_of(c, row)[measure + 1]);
    begin_figure(&p, json_string_value(json_array_get(j->measures, measure)), "step");
    fprintf(out, "<g class=\"curves\" stroke-opacity=\"%.2f\">", fmin(1, 5 / sqrt((double)count)));
    for (const curve *c = curves; c < curves + count; c++) {
        begin_link(out, j, c->run);
        fputs("<path d=\"", out);
        bool drawing = false;
        for (size_t row = 0; row < c->rows; row++)
            extend_path(&p, row_of(c, row)[0], row_of(c, row)[measure + 1], &drawing);
        fputs("\"/></a>", out);
    }
    fputs("</g>", out);
    end_figure(out);
}

void charts_over_time(FILE *out, const charts_source *s) {
    AUTO_FREE curve *curves = memory_new((s->count + 1) * sizeof *curves);
    size_t count = 0;
    for (size_t i = 0; i < s->count; i++)
        if (charts_keep(i, MAX_CURVES / (double)s->count)) curves[count++] = read_curve(s, s->runs[i]);
    for (size_t m = 0; count && m < json_array_size(s->job->measures); m++) draw_curves(out, s->job, curves, count, m);
    if (count < s->count && json_array_size(s->job->measures))
        fprintf(out, "<p class=\"note\">The curves are those of %zu runs, picked at random.</p>", count);
    for (size_t i = 0; i < count; i++) free(curves[i].values);
}

static void write_label(FILE *out, const void *key, size_t index) {
    json_t *value = json_array_get(((const sweep_key *)key)->values, index);
    AUTO_FREE char *text = json_text(value, false);
    if (strlen(text) <= MAX_LABEL_LENGTH) markup_value(out, value);
    else fprintf(out, "no. %zu", index + 1);
}

/* One measure's means against one key. */
typedef struct {
    const charts_source *source;
    const sweep_key *key;
    const char *measure;
    plot plot;
} scatter;

static double mean_of(const scatter *s, size_t run) {
    return number_or_nan(json_object_get(json_object_get(json_array_get(s->source->results, run), "mean"), s->measure));
}

static double place_of(const scatter *s, size_t index) {
    return s->plot.x.label ? (double)index : json_number_value(json_array_get(s->key->values, index));
}

static int compare_places(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* Joins the averages over all runs that share a value. */
static void draw_trend(const scatter *s) {
    size_t count = json_array_size(s->key->values);
    AUTO_FREE struct { double place, sum, runs; } *groups = memory_new(count * sizeof *groups);
    for (size_t i = 0; i < count; i++) groups[i].place = place_of(s, i);
    for (size_t i = 0; i < s->source->count; i++) {
        size_t run = s->source->runs[i];
        if (isnan(mean_of(s, run))) continue;
        groups[sweep_index(s->key, run)].sum += mean_of(s, run);
        groups[sweep_index(s->key, run)].runs++;
    }
    qsort(groups, count, sizeof *groups, compare_places);
    fputs("<path class=\"trend\" d=\"", s->plot.out);
    bool drawing = false;
    for (size_t i = 0; i < count; i++)
        if (groups[i].runs > 0) extend_path(&s->plot, groups[i].place, groups[i].sum / groups[i].runs, &drawing);
    fputs("\"/>", s->plot.out);
}

static void draw_scatter(scatter *s, double share) {
    const charts_source *source = s->source;
    plot *p = &s->plot;
    p->x.logarithmic = s->key->logarithmic && is_numeric(s->key);
    p->x.label = is_numeric(s->key) ? NULL : write_label;
    p->x.context = s->key;
    for (size_t i = 0; i < source->count; i++)
        plot_cover(p, place_of(s, sweep_index(s->key, source->runs[i])), mean_of(s, source->runs[i]));
    begin_figure(p, s->measure, s->key->name);
    for (size_t i = 0; i < source->count; i++) {
        size_t run = source->runs[i];
        if (isnan(mean_of(s, run)) || !charts_keep(i, share)) continue;
        begin_link(p->out, source->job, run);
        fprintf(p->out, "<circle cx=\"%d\" cy=\"%d\" r=\"%d\"/></a>", plot_x(p, place_of(s, sweep_index(s->key, run))),
                plot_y(p, mean_of(s, run)), source->count > 100 ? 8 : 15);
    }
    if (!s->key->sampled && !p->x.label) draw_trend(s);
    end_figure(p->out);
}

void charts_against_sweep(FILE *out, const charts_source *s) {
    const job *j = s->job;
    double dots = (double)(s->count * json_array_size(j->measures)) * j->sweep.count;
    for (const sweep_key *key = j->sweep.keys; s->count && key < j->sweep.keys + j->sweep.count; key++)
        for (size_t m = 0; varies(key) && m < json_array_size(j->measures); m++)
            draw_scatter(&(scatter){s, key, json_string_value(json_array_get(j->measures, m)), plot_new(out)},
                         MAX_DOTS / dots);
}
