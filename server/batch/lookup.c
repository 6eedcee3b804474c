#include "batch/lookup.h"

#include "base/assets.h"
#include "base/check.h"
#include "base/file.h"

#include <libwebsockets.h>
#include <string.h>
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

fault *lookup_check_attachments(json_t *attachments) {
    if (attachments) TRY(check_value(attachments, "attachments", &(check_rule){.kind = CHECK_OBJECT}));
    const char *name;
    json_t *attachment;
    json_object_foreach(attachments, name, attachment) TRY(check_attachment(name, attachment));
    return NULL;
}

static fault *unpack(json_t *attachment, blob **file) {
    json_t *text = json_object_get(attachment, "text"), *coded = json_object_get(attachment, "base64");
    if (text) return blob_from(json_string_value(text), json_string_length(text), file);
    int length = (int)json_string_length(coded), room = length / 4 * 3 + 8;
    AUTO_FREE char *bytes = memory_new((size_t)room);
    int size = lws_b64_decode_string_len(json_string_value(coded), length, bytes, room);
    return size < 0 ? check_fault("attachments", "holds invalid base64") : blob_from(bytes, (size_t)size, file);
}

static fault *open_upload(const lookup *in, const char *kind, const char *name, blob **file) {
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

fault *lookup_open(const lookup *in, const char *name, blob **file) {
    json_t *attachment = json_object_get(in->attachments, name);
    if (attachment) return unpack(attachment, file);
    if (in->uploads) return open_upload(in, "files", name, file);
    AUTO_FREE char *path = memory_format("%s/%s", in->folder, name);
    return blob_open(*name == '/' ? name : path, file);
}

static fault *no_model(const lookup *in, const char *name) {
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

fault *lookup_model(const lookup *in, const char *name, blob **file) {
    if (json_object_get(in->attachments, name)) return lookup_open(in, name, file);
    AUTO_FREE char *file_name = memory_format("%s.glsl", name);
    const asset *builtin = assets_find("kernels/models/", file_name);
    json_auto_t *f = in->uploads ? open_upload(in, "models", name, file) : builtin ? NULL : lookup_open(in, name, file);
    if (builtin && !*file) return blob_from(builtin->data, builtin->size, file);
    bool unknown = fault_code_of(f) == FAULT_no_file && (in->uploads || !strpbrk(name, "./"));
    return unknown ? no_model(in, name) : json_incref(f);
}
