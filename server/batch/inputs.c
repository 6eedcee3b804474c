#include "batch/inputs.h"

#include "base/assets.h"
#include "base/digest.h"
#include "base/file.h"
#include "model/settings.h"

#include <errno.h>
#include <libgen.h>
#include <libwebsockets.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static fault *check_attachment(const char *name, json_t *attachment) {
    static const check_rule rules[] = {{"text", .kind = CHECK_STRING}, {"base64", .kind = CHECK_STRING}, {0}};
    AUTO_FREE char *path = check_path("attachments", name);
    TRY(check_object(attachment, path, rules));
    if (json_object_size(attachment) != 1) return check_fault(path, "must have either \"text\" or \"base64\"");
    const char *rest = json_string_at(attachment, "base64");
    if (!rest) return NULL;
    rest += strspn(rest, CHECK_ALPHANUMERIC "+/\r\n");
    return rest[strspn(rest, "=\r\n")] ? check_fault(path, "is not valid base64") : NULL;
}

fault *inputs_start(inputs *in, const char *job_path, const char *uploads, json_t *attachments) {
    AUTO_FREE char *copy = memory_format("%s", job_path);
    *in =
        (inputs){memory_format("%s", dirname(copy)), uploads, attachments, json_object(), json_object(), json_object()};
    if (attachments) TRY(check_value(attachments, "attachments", &(check_rule){.kind = CHECK_OBJECT}));
    const char *name;
    json_t *attachment;
    json_object_foreach(attachments, name, attachment) TRY(check_attachment(name, attachment));
    return NULL;
}

void inputs_free(inputs *in) {
    free(in->folder);
    json_decref(in->hashes);
    json_decref(in->stamps);
    json_decref(in->aliases);
}

static fault *unpack(json_t *attachment, blob **file) {
    json_t *text = json_object_get(attachment, "text"), *coded = json_object_get(attachment, "base64");
    if (text) return blob_from(json_string_value(text), json_string_length(text), file);
    int length = (int)json_string_length(coded), room = length / 4 * 3 + 8;
    AUTO_FREE char *bytes = memory_new((size_t)room);
    int size = lws_b64_decode_string_len(json_string_value(coded), length, bytes, room);
    return size < 0 ? check_fault("attachments", "holds invalid base64") : blob_from(bytes, (size_t)size, file);
}

static fault *open_upload(const inputs *in, const char *kind, const char *name, blob **file) {
    json_auto_t *misfit = check_file_name(name, "name");
    if (misfit)
        return fault_new(FAULT_bad_name, "\"%.128s\" is no attachment, and through the daemon a job can't name a path",
                         name);
    AUTO_FREE char *folder = memory_format("%s/%s", in->folder, kind);
    AUTO_FREE char *kept = memory_format("%s/%s", folder, name);
    AUTO_FREE char *upload = memory_format("%s/%s/%s", in->uploads, kind, name);
    if (file_exists(kept)) return blob_open(kept, file);
    if (!file_exists(upload))
        return fault_new(FAULT_no_file, "there is no file \"%s\"; upload it to /v1/files, or attach it", name);
    TRY(file_make_folder(folder, FILE_PRIVATE));
    if (link(upload, kept) != 0) return file_fault("write", kept);
    TRY(file_sync(folder));
    return blob_open(kept, file);
}

static fault *open_named(const inputs *in, const char *name, blob **file) {
    json_t *attachment = json_object_get(in->attachments, name);
    if (attachment) return unpack(attachment, file);
    if (in->uploads) return open_upload(in, "files", name, file);
    AUTO_FREE char *path = memory_format("%s/%s", in->folder, name);
    return blob_open(*name == '/' ? name : path, file);
}

static json_t *stamp_of(const inputs *in, const char *name, const blob *file) {
    struct stat status;
    if (json_object_get(in->attachments, name) || fstat(file->fd, &status) != 0) return json_null();
    return json_pack("[III]", (json_int_t)status.st_size, (json_int_t)status.st_mtim.tv_sec,
                     (json_int_t)status.st_mtim.tv_nsec);
}

bool inputs_has(const inputs *in, const char *name) {
    return json_object_get(in->hashes, name) || json_object_get(in->aliases, name);
}

fault *inputs_note(inputs *in, const char *name) {
    if (inputs_has(in, name)) return NULL;
    AUTO_BLOB blob *file = NULL;
    TRY(open_named(in, name, &file));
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
    TRY(open_named(in, name, file));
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

static fault *no_model(const inputs *in, const char *name) {
    json_auto_t *known = json_object();
    for (const asset *a = assets_all; a->path; a++) {
        const char *file = assets_name_in(a, "kernels/models/");
        if (file) json_object_setn_new(known, file, strcspn(file, "."), json_null());
    }
    AUTO_FREE char *folder = in->uploads ? memory_format("%s/models", in->uploads) : NULL;
    json_auto_t *uploaded = folder ? file_list(folder) : NULL;
    for (size_t i = 0; i < json_array_size(uploaded); i++)
        json_object_set_new(known, json_string_value(json_array_get(uploaded, i)), json_null());
    fault *f = fault_new(FAULT_no_model, "there is no model \"%.80s\"", name);
    return fault_suggest(fault_with(f, "field", json_string("model")), name, known);
}

fault *inputs_model(const inputs *in, const char *name, model **m) {
    AUTO_FREE char *file_name = memory_format("%s.glsl", name);
    const asset *builtin = assets_find("kernels/models/", file_name);
    bool attached = json_object_get(in->attachments, name), uploaded = in->uploads && !attached;
    AUTO_BLOB blob *file = NULL;
    json_auto_t *f = uploaded ? open_upload(in, "models", name, &file) : open_named(in, name, &file);
    if (!f && (attached || uploaded || !builtin)) return parse(file, name, m);
    if (builtin && !attached) return model_parse(builtin->data, builtin->size, m);
    bool unknown = fault_code_of(f) == FAULT_no_file && (uploaded || !strpbrk(name, "./"));
    return unknown ? no_model(in, name) : json_incref(f);
}

fault *inputs_source(const inputs *in, const char *name, model **m) {
    AUTO_BLOB blob *file = NULL;
    TRY(inputs_open(in, name, &file));
    return parse(file, name, m);
}
