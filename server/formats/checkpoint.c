#include "formats/checkpoint.h"

#include "formats/npy.h"
#include "formats/table.h"
#include "model/source.h"

#include <string.h>

fault *checkpoint_blame(fault *f) {
    if (!f || (fault_status(f) != 400 && fault_status(f) != 404 && fault_code_of(f) != FAULT_too_large) ||
        fault_code_of(f) == FAULT_bad_checkpoint)
        return f;
    json_auto_t *cause = f;
    return fault_new(FAULT_bad_checkpoint, "the checkpoint is damaged: %s", fault_message(cause));
}

fault *checkpoint_member(npz *z, const char *folder, const char *name, blob **bytes) {
    AUTO_FREE char *member = memory_format("%s%s.npy", folder, name);
    AUTO_FREE char *file = NULL;
    size_t index, size, length;
    const char *content;
    if (!npz_find(z, member, &index)) return NULL;
    TRY(npz_read(z, index, *folder ? TABLE_MAX_BYTES : 256 << 20, &file, &size));
    TRY(npy_read_bytes(file, size, &content, &length));
    TRY(blob_from(content, length, bytes));
    return blob_map(*bytes);
}

static fault *read_meta(npz *z, json_t **meta) {
    AUTO_BLOB blob *text = NULL;
    TRY(checkpoint_member(z, "", CHECKPOINT_META, &text));
    if (!text)
        return fault_new(
            FAULT_bad_checkpoint,
            "this NPZ file is not a checkpoint; to load its arrays into a session, PUT it to .../state.npz");
    TRY(json_parse(text->data, text->size, meta));
    if (json_number_at(*meta, "format") != CHECKPOINT_FORMAT)
        return fault_new(FAULT_bad_checkpoint, "the checkpoint has format %g, and this release reads format %d",
                         json_number_at(*meta, "format"), CHECKPOINT_FORMAT);
    static const char *const objects[] = {"settings", "run", "made_by"};
    for (size_t i = 0; i < COUNT_OF(objects); i++)
        TRY(check_value(json_object_get(*meta, objects[i]), objects[i], &(check_rule){.kind = CHECK_OBJECT}));
    TRY(check_value(json_object_get(*meta, "model"), "model", &(check_rule){.kind = CHECK_STRING}));
    return check_name(json_string_at(*meta, "model"), "model");
}

static fault *read_model(npz *z, model **m) {
    AUTO_BLOB blob *source = NULL;
    AUTO_BLOB blob *bundle = NULL;
    TRY(checkpoint_member(z, "", CHECKPOINT_SOURCE, &source));
    TRY(checkpoint_member(z, "", CHECKPOINT_BUNDLE, &bundle));
    if (!source || !bundle || source->size > MODEL_MAX_BYTES || bundle->size > 2UL * MODEL_MAX_BYTES)
        return fault_new(FAULT_bad_value, "its source is missing or too long");
    const blob *chosen = source_bundles_to(source, bundle) ? source : bundle;
    return model_parse(chosen->data, chosen->size, m);
}

fault *checkpoint_open(const blob *file, npz **z, json_t **meta, model **m) {
    if (!npz_recognises(file->data, file->size))
        return fault_new(
            FAULT_bad_checkpoint,
            "this is not a checkpoint, which is an NPZ file from GET .../checkpoint; send it with curl -T");
    TRY(checkpoint_blame(npz_open(file->data, file->size, z)));
    TRY(checkpoint_blame(read_meta(*z, meta)));
    return checkpoint_blame(read_model(*z, m));
}
