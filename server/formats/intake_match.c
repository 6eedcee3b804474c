/* Decides what each column of a file fills, from its name and the option "columns". */
#include "formats/columns.h"
#include "formats/decimal.h"
#include "formats/intake.h"
#include "model/items.h"
#include "model/source.h"

#include <ctype.h>
#include <stdlib.h>

/* Simplified names of what files carry besides a state. */
#define INDEXES "index idx row unnamed0"
#define SURFACE "nx ny nz normalx normaly normalz normals red green blue alpha diffusered diffusegreen diffuseblue"
#define TEXTURE "s t u v textureu texturev textures texturet uv1 uv2 uv3"

typedef struct {
    intake *in;
    intake_column *columns;
    size_t count;
    json_t *list, *pairs; /* The option's targets by place, and by name. */
} matching;

/* A field's component, or with -1 all of them. No field means that the column is skipped. */
typedef struct {
    const model_item *field;
    int component;
} target;

static void release(matching *job) {
    json_decref(job->list);
    json_decref(job->pairs);
}

static fault *read_object(matching *job, json_t *option) {
    const char *name;
    json_t *value;
    json_object_foreach(option, name, value) {
        if (!json_is_string(value) && !json_is_number(value) && !json_is_null(value))
            return check_fault("columns", "must give \"%.80s\" a name, a number or null", name);
        json_object_set_new(job->pairs, name, json_is_null(value) ? json_string("-") : json_incref(value));
    }
    return NULL;
}

/* Release the job either way. */
static fault *read_option(matching *job) {
    json_t *option = json_object_get(job->in->options, "columns"), *entry;
    job->list = json_array();
    job->pairs = json_object();
    if (!option || json_is_object(option)) return read_object(job, option);
    json_auto_t *entries = columns_split(option);
    if (!entries) return check_fault("columns", "must be a string such as \"x,y,z\", a list of strings, or an object");
    size_t i;
    json_array_foreach(entries, i, entry) {
        const char *text = json_string_value(entry), *mark = strrchr(text, strchr(text, '=') ? '=' : ':');
        AUTO_FREE char *name = mark ? memory_format("%.*s", (int)(mark - text), text) : NULL;
        double number;
        if (!mark) json_array_append(job->list, entry);
        else if (decimal_parse(mark + 1, strlen(mark + 1), &number) && isfinite(number))
            json_object_set_new_nocheck(job->pairs, name, json_real(number));
        else json_object_set_new_nocheck(job->pairs, name, json_string_nocheck(mark + 1));
    }
    return NULL;
}

static bool is_among(const char *name, const char *words) {
    columns_name simple = columns_simplify(name);
    return *simple.text && source_find_word(words, simple.text);
}

static bool has_column(const matching *job, const char *name) {
    for (const intake_column *c = job->columns; c < job->columns + job->count; c++)
        if (c->name && strcmp(c->name, name) == 0) return true;
    return false;
}

/* Components that go by number count from 0 if the file has that one, and else from 1. */
static int base_of(const matching *job, const char *name) {
    columns_name first = columns_simplify(name);
    if (*first.text) first.text[strlen(first.text) - 1] = '0';
    for (const intake_column *c = job->columns; c < job->columns + job->count; c++)
        if (c->name && strcmp(columns_simplify(c->name).text, first.text) == 0) return 0;
    return 1;
}

static target find(const intake *in, const char *name, int base) {
    target t = {in->archive ? model_find(&in->model->fields, name) : NULL, -1};
    if (!t.field) t.field = columns_find(in->model, name, base, &t.component);
    return !t.field && is_among(name, "id") ? (target){in->ids.layout.field, 0} : t;
}

bool intake_knows(const intake *in, const char *name) {
    __attribute__((cleanup(release))) matching job = {.in = (intake *)in};
    json_decref(read_option(&job));
    target t = find(in, name, 0);
    return (t.field && t.component >= 0) || json_object_get(job.pairs, name);
}

static json_t *known_names(const model *m, bool whole) {
    json_t *known = json_object();
    if (whole) {
        for (item_kind kind = ITEM_FIELD; kind <= ITEM_ARRAY; kind++) items_list_names(model_items_of(m, kind), known);
        return known;
    }
    ITEMS_EACH(field, m->fields) {
        for (int c = 0; c < field->type.components; c++)
            json_object_set_new(known, columns_name_of(m, field, c).text, json_null());
    }
    return known;
}

static fault *read_target(const intake *in, const char *word, target *t) {
    *t = find(in, word, 0);
    if (t->field || !*word || strcmp(word, "-") == 0 || strcmp(word, "skip") == 0) return NULL;
    json_auto_t *known = known_names(in->model, false);
    return fault_suggest(check_fault("columns", "names \"%.80s\", which is no field or component", word), word, known);
}

static size_t width_of(target t) { return t.field && t.component < 0 ? (size_t)t.field->type.components : 1; }

static fault *claim(intake *in, target t, unsigned *bits) {
    *bits = ((1u << width_of(t)) - 1) << (t.component < 0 ? 0 : t.component);
    bool ids = t.field == in->ids.layout.field;
    unsigned *filled = &in->plans[ids ? MODEL_MAX_ITEMS - 1 : t.field - in->model->fields.at].filled;
    unsigned twice = *filled & *bits;
    *filled |= *bits;
    if (!twice) return NULL;
    return fault_new(FAULT_bad_columns, "%s is given twice; skip one of them with columns=NAME:skip",
                     columns_name_of(in->model, t.field, __builtin_ctz(twice)).text);
}

static fault *assign(intake *in, intake_column *c, target t) {
    if (!t.field) return NULL;
    if (c->width != width_of(t))
        return fault_new(FAULT_bad_columns, "the %s %.80s has %zu value%s a row, but %s needs %zu", in->noun,
                         c->name ? c->name : "", c->width, c->width == 1 ? "" : "s",
                         t.component < 0 ? t.field->name : columns_name_of(in->model, t.field, t.component).text,
                         width_of(t));
    TRY(claim(in, t, &(unsigned){0}));
    c->ids = t.field == in->ids.layout.field;
    c->part = c->ids ? &in->ids : intake_part(in, t.field);
    c->component = t.component < 0 ? 0 : (size_t)t.component;
    c->rule = type_rule(t.field->type);
    return NULL;
}

static bool has_use(const intake_column *c) { return !c->name || *c->name; }

static size_t count_useful(const matching *job) {
    size_t useful = 0;
    for (size_t i = 0; i < job->count; i++) useful += has_use(&job->columns[i]);
    return useful;
}

/* The name of a vector stands for as many single columns as it has components. */
static fault *match_by_place(matching *job) {
    intake_column *c = job->columns, *end = c + job->count;
    size_t listed = 0;
    for (size_t i = 0; i < json_array_size(job->list); i++) {
        target t;
        TRY(read_target(job->in, json_string_value(json_array_get(job->list, i)), &t));
        for (size_t taken = 0; taken < width_of(t); listed++) {
            while (c < end && !has_use(c)) c++;
            bool single = c == end || c->width == 1;
            if (c < end) TRY(assign(job->in, c++, single && t.component < 0 ? (target){t.field, (int)taken} : t));
            taken += single ? 1 : width_of(t);
        }
    }
    if (listed == count_useful(job)) return NULL;
    return fault_new(FAULT_bad_columns,
                     "the option columns lists %zu columns, but the file has %zu; write skip for one that has no use",
                     listed, count_useful(job));
}

static fault *match_unnamed(matching *job) {
    size_t useful = count_useful(job);
    if (useful == 3) json_array_append_new(job->list, json_string("position"));
    if (useful == 3) return match_by_place(job);
    return fault_new(
        FAULT_bad_columns, "the file has %zu column%s and no names for them; list them in order, as in %s", useful,
        useful == 1 ? "" : "s",
        useful == 2
            ? "columns=x,y,z=0"
            : "columns=x,y,z,skip, with a field or skip for each; or transpose it, if its columns are the particles");
}

/* pscale and radius are the size in an exported PLY file. */
static bool is_aside(const matching *job, const char *name) {
    return is_among(name, INDEXES " " SURFACE) ||
           (job->in->mesh && (is_among(name, TEXTURE) || (is_among(name, "pscale radius") &&
                                                          has_column(job, "pscale") && has_column(job, "radius"))));
}

static fault *refuse_name(const intake *in, const intake_column *c) {
    json_auto_t *known = known_names(in->model, c->width != 1 || !in->model->fields.count);
    fault *f = fault_new(FAULT_bad_columns,
                         "the %s \"%.80s\" fits no field; map it with columns=%.80s:FIELD, or skip it with "
                         "columns=%.80s:skip, or skip all such with columns=*:skip",
                         in->noun, c->name, c->name, c->name);
    if (strncmp(c->name, "arr_", 4) == 0)
        return fault_with(
            f, "message",
            json_sprintf("%s; or list the arrays in order, as in columns=position,velocity", fault_message(f)));
    /* "x" is no likely meaning of "vx". */
    return strlen(c->name) > 2 ? fault_suggest(f, c->name, known) : fault_list(f, known);
}

static fault *match_by_name(matching *job, intake_column *c) {
    const char *word = json_string_at(job->pairs, c->name), *others = json_string_at(job->pairs, "*");
    target t = find(job->in, c->name, base_of(job, c->name));
    /* A short name such as v or p stands for a vector only if it has the width of one. An export also has a
     * radius beside the components of a vector of that name. */
    bool misfits = t.field && width_of(t) != c->width;
    if (misfits && (strcasecmp(c->name, t.field->name) != 0 || (job->in->mesh && is_aside(job, c->name))))
        t.field = NULL;
    if (json_is_number(json_object_get(job->pairs, c->name))) return NULL;
    if (word || (!t.field && others)) TRY(read_target(job->in, word ? word : others, &t));
    else if (!t.field && *c->name && !is_aside(job, c->name)) return refuse_name(job->in, c);
    return assign(job->in, c, t);
}

/* What pandas, R, NumPy and spreadsheets call columns that nobody has named. */
static bool has_default_names(const matching *job) {
    static const char *const patterns[] = {"%zu", "f%zu", "V%zu", "X%zu", "Column%zu"};
    for (size_t p = 0; p < COUNT_OF(patterns); p++) {
        size_t matched = 0;
        for (const intake_column *c = job->columns; c < job->columns + job->count; c++) {
            AUTO_FREE char *name = memory_format(patterns[p], matched + (p >= 2));
            matched += c->name && c->width == 1 && strcmp(c->name, name) == 0 && !json_object_get(job->pairs, name) &&
                       !model_find(&job->in->model->fields, name);
        }
        if (matched && matched == count_useful(job)) return true;
    }
    return false;
}

static fault *set_constant(intake *in, const char *name, double value) {
    target t;
    TRY(read_target(in, name, &t));
    if (!t.field || t.field == in->ids.layout.field) return check_fault("columns", "can't set \"%.80s\"", name);
    check_rule rule = type_rule(t.field->type);
    uint32_t word;
    if (!binary_store(value, &rule, &word))
        return check_fault("columns", "sets %s to %.10g, which the type %s can't hold", name, value,
                           t.field->type.glsl);
    unsigned bits;
    TRY(claim(in, t, &bits));
    size_t index = (size_t)(t.field - in->model->fields.at);
    in->plans[index].constant |= bits;
    for (int c = 0; c < 4; c++)
        if (bits >> c & 1) in->plans[index].constants[c] = word;
    return NULL;
}

static fault *check_pair(const matching *job, const char *name) {
    if (json_array_size(job->list))
        return check_fault("columns", "must either list the columns in order, or map them by name, but not both");
    if (strcmp(name, "*") == 0 || has_column(job, name)) return NULL;
    json_auto_t *known = json_object();
    for (const intake_column *c = job->columns; c < job->columns + job->count; c++)
        if (c->name && *c->name) json_object_set_new(known, c->name, json_null());
    return fault_suggest(
        check_fault("columns", "maps \"%.80s\", but the file has no %s of that name", name, job->in->noun), name,
        known);
}

static fault *check_whole(const intake *in) {
    bool any = false;
    ITEMS_EACH(field, in->model->fields) {
        unsigned filled = in->plans[field - in->model->fields.at].filled;
        any = any || filled;
        if (!filled || filled == (1u << field->type.components) - 1) continue;
        columns_name missing = columns_name_of(in->model, field, __builtin_ctz(~filled));
        return fault_new(FAULT_bad_columns, "the file has a part of %s, but no %s; add it, or set it with columns=%s=0",
                         field->name, missing.text, missing.text);
    }
    for (int i = 0; i < in->table->count; i++) any = any || in->table->parts[i].values;
    return any ? NULL : fault_new(FAULT_bad_columns, "the file has none of this model's fields");
}

fault *intake_match(intake *in, intake_column *columns, size_t count) {
    __attribute__((cleanup(release))) matching job = {in, columns, .count = count};
    TRY(read_option(&job));
    const char *name;
    json_t *value;
    json_object_foreach(job.pairs, name, value) {
        TRY(json_is_number(value) ? set_constant(in, name, json_number_value(value)) : check_pair(&job, name));
    }
    bool unnamed = has_default_names(&job);
    for (size_t i = 0; i < count; i++) unnamed = unnamed || !columns[i].name;
    if (json_array_size(job.list)) TRY(match_by_place(&job));
    else if (unnamed) TRY(match_unnamed(&job));
    else
        for (size_t i = 0; i < count; i++) TRY(match_by_name(&job, &columns[i]));
    return check_whole(in);
}
