/* A checkpoint's metadata on one line, and then the archive. The line takes the place of the archive's own metadata, so
 * that no checksum guards it. The checkpoint is restored in software. */
#include "formats/checkpoint.h"
#include "formats/npy.h"
#include "gpu/allotment.h"
#include "support/fuzz.h"
#include "worker/restore.h"

enum { DEVICE_BYTES = 4 << 20 };

static device_limits limits;

void fuzz_start(void) {
    json_auto_t *devices = device_list();
    json_t *device;
    fuzz_must(allotment_choose(devices, "cpu", &device));
    fuzz_must(device_open((int)json_whole_at(device, "egl_index"), &limits));
    limits.free_bytes = limits.max_block = DEVICE_BYTES;
}

static fault *copy_members(npz *from, npz *to, json_t *kept) {
    for (size_t i = 0; i < npz_count(from); i++) {
        AUTO_FREE char *name = memory_format("%.*s", (int)strlen(npz_name(from, i)) - 4, npz_name(from, i));
        AUTO_FREE char *member = NULL;
        size_t size;
        TRY(npz_read(from, i, DEVICE_BYTES, &member, &size));
        if (size < NPY_HEADER_SIZE || strcmp(name, CHECKPOINT_META) == 0) continue;
        json_t *values = json_stringn_nocheck(member + NPY_HEADER_SIZE, size - NPY_HEADER_SIZE);
        json_array_append_new(kept, values);
        char *header = memcpy(memory_new(NPY_HEADER_SIZE), member, NPY_HEADER_SIZE);
        TRY(npz_add(to, name, header, json_string_value(values), json_string_length(values)));
    }
    return NULL;
}

static fault *rebuild(const char *meta, size_t length, const char *archive, size_t size, blob **file) {
    json_auto_t *kept = json_array();
    AUTO_NPZ npz *from = NULL;
    AUTO_NPZ npz *to = NULL;
    TRY(npz_open(archive, size, &from));
    TRY(blob_create(file));
    TRY(npz_create(*file, &to));
    TRY(copy_members(from, to, kept));
    TRY(npz_add(to, CHECKPOINT_META, npy_bytes_header(length), meta, length));
    return npz_finish(to);
}

void fuzz_one(const char *data, size_t size) {
    const char *meta = data;
    json_decref(fuzz_take_line(&data, &size));
    AUTO_BLOB blob *file = NULL;
    AUTO_BLOB blob *source = NULL;
    json_auto_t *broken = rebuild(meta, (size_t)(data - meta), data, size, &file), *result = NULL;
    if (broken) {
        blob_free(&file);
        fuzz_must(blob_from(data, size, &file));
    }
    runner r = {.limits = limits};
    if (!fuzz_accepted(restore_run(&r, file, NULL, &result, &source))) return;
    json_auto_t *status = runner_status(&r), *saved = engine_save(r.program.engine);
    REQUIRE(result && status && saved);
    program_close(&r.program);
    json_decref(r.stopped);
}
