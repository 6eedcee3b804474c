#include "batch/inputs.h"

#include "base/digest.h"
#include "model/settings.h"

#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>

fault *inputs_start(inputs *in, const char *job_path, const char *uploads, json_t *attachments) {
    AUTO_FREE char *copy = memory_format("%s", job_path);
    *in = (inputs){
        {memory_format("%s", dirname(copy)), uploads, attachments}, json_object(), json_object(), json_object()};
    return lookup_check_attachments(attachments);
}

void inputs_free(inputs *in) {
    free(in->lookup.folder);
    json_decref(in->hashes);
    json_decref(in->stamps);
    json_decref(in->aliases);
}

static json_t *stamp_of(const inputs *in, const char *name, const blob *file) {
    struct stat status;
    if (json_object_get(in->lookup.attachments, name) || fstat(file->fd, &status) != 0) return json_null();
    return json_pack("[III]", (json_int_t)status.st_size, (json_int_t)status.st_mtim.tv_sec,
                     (json_int_t)status.st_mtim.tv_nsec);
}

bool inputs_has(const inputs *in, const char *name) {
    return json_object_get(in->hashes, name) || json_object_get(in->aliases, name);
}

fault *inputs_note(inputs *in, const char *name) {
    if (inputs_has(in, name)) return NULL;
    AUTO_BLOB blob *file = NULL;
    TRY(lookup_open(&in->lookup, name, &file));
    TRY(blob_map(file));
    json_object_set_new(in->stamps, name, stamp_of(in, name, file));
    json_object_set_new(in->hashes, name, digest_json(file->data, file->size));
    return NULL;
}

void inputs_note_slots(inputs *in, const model *m, json_t *settings) {
    for (int slot = 0; slot < MODEL_FILES; slot++) {
        const char *name = settings_file(settings, m, slot);
        if (name) json_decref(inputs_note(in, name));
    }
}

fault *inputs_alias(inputs *in, const char *name, json_t **alias) {
    TRY(inputs_note(in, name));
    json_auto_t *misfit = check_file_name(name, "files");
    *alias = misfit ? json_sprintf("%s.file", json_string_at(in->hashes, name)) : json_string(name);
    if (misfit) json_object_set_new(in->aliases, json_string_value(*alias), json_string(name));
    return NULL;
}

fault *inputs_open(const inputs *in, const char *name, blob **file) {
    if (json_object_get(in->aliases, name)) name = json_string_at(in->aliases, name);
    TRY(lookup_open(&in->lookup, name, file));
    json_auto_t *stamp = stamp_of(in, name, *file);
    if (json_equal(stamp, json_object_get(in->stamps, name))) return NULL;
    return fault_new(FAULT_no_file, "%s has changed since the job started", name);
}

fault *inputs_blame(fault *f, const char *name) {
    return f ? fault_with(f, "message", json_sprintf("%s: %s", name, fault_message(f))) : NULL;
}

static fault *parse(blob *file, const char *name, model **m) {
    TRY(blob_map(file));
    if (file->size <= MODEL_MAX_BYTES) return inputs_blame(model_parse(file->data, file->size, m), name);
    return fault_new(FAULT_too_large, "%s is longer than a model's limit of %d bytes", name, MODEL_MAX_BYTES);
}

fault *inputs_model(const inputs *in, const char *name, model **m) {
    AUTO_BLOB blob *file = NULL;
    TRY(lookup_model(&in->lookup, name, &file));
    return parse(file, name, m);
}

fault *inputs_source(const inputs *in, const char *name, model **m) {
    AUTO_BLOB blob *file = NULL;
    TRY(inputs_open(in, name, &file));
    return parse(file, name, m);
}
