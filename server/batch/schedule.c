#include "batch/schedule.h"

#include "formats/table.h"
#include "model/items.h"
#include "model/settings.h"

#include <stdlib.h>
#include <string.h>

#define STEP_RULE \
    { "step", .kind = CHECK_ANY }

/* A run as far as the entries that have been checked. */
typedef struct {
    model *model;
    json_t *settings, *measures, *sources;
    inputs *in;
} rehearsal;

fault *schedule_blame(fault *f, const char *place) {
    if (!f) return NULL;
    const char *field = json_string_at(f, "field");
    fault_with(f, "field", json_sprintf("%s%s%s", place, field ? "." : "", field ? field : ""));
    return inputs_blame(f, place);
}

json_t *schedule_state_change(json_t *keys) {
    return json_pack("{s{sO*sO*sO*}}", "state", "columns", json_object_get(keys, "columns"), "decimal",
                     json_object_get(keys, "decimal"), "up", json_object_get(keys, "up"));
}

static fault *read_reset(rehearsal *r, json_t *spec, schedule_entry *entry) {
    static const check_rule rules[] = {STEP_RULE, {"reset", .kind = CHECK_ANY}, {0}};
    TRY(check_object(spec, "", rules));
    entry->change = json_pack("{sb}", "reset", true);
    return json_is_true(json_object_get(spec, "reset")) ? NULL : check_fault("reset", "can only be true");
}

static fault *read_upload(rehearsal *r, json_t *spec, schedule_entry *entry) {
    static const check_rule rules[] = {STEP_RULE, {"upload", .kind = CHECK_ANY}, {0}};
    static const check_rule upload_rules[] = {
        {"field", CHECK_STRING, .required = true}, {"file", CHECK_STRING, .required = true}, {0}};
    json_t *upload = json_object_get(spec, "upload");
    const model_item *field;
    TRY(check_object(spec, "", rules));
    TRY(check_object(upload, "upload", upload_rules));
    TRY(model_field(r->model, json_string_at(upload, "field"), &field));
    entry->change = json_pack("{s{ss}}", "upload", "field", field->name);
    return inputs_note(r->in, entry->file = json_string_at(upload, "file"));
}

static fault *read_state(rehearsal *r, json_t *spec, schedule_entry *entry) {
    static const check_rule rules[] = {STEP_RULE, {"state", .kind = CHECK_STRING}, TABLE_READ_RULES, {0}};
    TRY(check_object(spec, "", rules));
    entry->change = schedule_state_change(spec);
    return inputs_note(r->in, entry->file = json_string_at(spec, "state"));
}

static fault *read_source(rehearsal *r, json_t *spec, schedule_entry *entry) {
    static const check_rule rules[] = {STEP_RULE, {"source", .kind = CHECK_STRING}, {0}};
    TRY(check_object(spec, "", rules));
    entry->change = json_pack("{s{}}", "source");
    TRY(inputs_note(r->in, entry->file = json_string_at(spec, "source")));
    json_object_set_new(r->sources, entry->file, json_null());
    AUTO_MODEL model *old = r->model;
    json_auto_t *before = r->settings;
    r->model = NULL;
    r->settings = NULL;
    TRY(inputs_source(r->in, entry->file, &r->model));
    TRY(settings_adapt(old, before, r->model, &r->settings, NULL));
    inputs_note_slots(r->in, r->model, r->settings);
    items_list_names(&r->model->measures, r->measures);
    return NULL;
}

static fault *read_settings(rehearsal *r, json_t *spec, schedule_entry *entry) {
    entry->change = json_copy(spec);
    json_object_del(entry->change, "step");
    json_object_del(entry->change, "paused");
    json_object_del(entry->change, "rate");
    /* The check completes a camera from the one before, which may differ from run to run. */
    json_auto_t *checked = json_deep_copy(entry->change);
    TRY(settings_check_change(r->model, r->settings, checked));
    settings_apply(r->settings, checked);
    return NULL;
}

static fault *read_entry(rehearsal *r, json_t *spec, schedule_entry *entry) {
    if (json_object_get(spec, "reset")) return read_reset(r, spec, entry);
    if (json_object_get(spec, "upload")) return read_upload(r, spec, entry);
    if (json_object_get(spec, "state")) return read_state(r, spec, entry);
    if (json_object_get(spec, "source")) return read_source(r, spec, entry);
    return read_settings(r, spec, entry);
}

static int compare_entries(const void *first, const void *second) {
    const schedule_entry *a = first, *b = second;
    if (a->step != b->step) return a->step < b->step ? -1 : 1;
    return a->place < b->place ? -1 : 1;
}

static fault *sort_entries(json_t *list, const schedule_start *start, schedule *s) {
    const check_rule rule = {.kind = CHECK_WHOLE, .min = (double)start->first_step, .max = (double)start->last_step};
    for (size_t i = 0; i < s->count; i++) {
        json_t *spec = json_array_get(list, i), *step = json_object_get(spec, "step");
        AUTO_FREE char *place = memory_format("schedule[%zu]", i);
        AUTO_FREE char *path = check_path(place, "step");
        TRY(check_value(spec, place, &(check_rule){.kind = CHECK_OBJECT}));
        TRY(step ? check_value(step, path, &rule) : check_fault(path, "is required"));
        s->entries[i] = (schedule_entry){.step = json_whole_at(spec, "step"), .place = i};
    }
    qsort(s->entries, s->count, sizeof *s->entries, compare_entries);
    return NULL;
}

fault *schedule_read(json_t *list, const schedule_start *start, inputs *in, json_t *measures, schedule *s) {
    size_t count = json_array_size(list);
    *s = (schedule){memory_new((count + 1) * sizeof *s->entries), count, json_object()};
    if (list && !json_is_array(list))
        return check_fault("schedule", "must be a list, such as [{\"step\": 100, \"dt\": 0.01}]");
    TRY(sort_entries(list, start, s));
    rehearsal r = {model_retain(start->model), json_deep_copy(start->settings), measures, s->sources, in};
    fault *f = NULL;
    for (schedule_entry *entry = s->entries; !f && entry < s->entries + count; entry++) {
        AUTO_FREE char *place = memory_format("schedule[%zu]", entry->place);
        f = schedule_blame(read_entry(&r, json_array_get(list, entry->place), entry), place);
    }
    model_release(&r.model);
    json_decref(r.settings);
    return f;
}

void schedule_free(schedule *s) {
    for (size_t i = 0; i < s->count; i++) json_decref(s->entries[i].change);
    free(s->entries);
    json_decref(s->sources);
}
