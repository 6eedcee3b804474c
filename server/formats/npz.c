#include "formats/npz.h"

#include "formats/npy.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zip.h>

enum { BUFFER_BYTES = 1 << 20, FIRST_DOS_DATE = 1 << 5 | 1 };

struct npz {
    zip_t *zip;
    blob *out;
    size_t end; /* Of what has been written, which libzip goes back over. */
    char *buffer;
    size_t buffered;
    char **headers;
    size_t header_count;
    fault *failure;
};

static fault *damaged(zip_error_t *error) {
    return fault_new(FAULT_bad_archive, "the NPZ file is damaged or cut short: %s", zip_error_strerror(error));
}

bool npz_recognises(const char *file, size_t size) {
    return size >= 4 && (memcmp(file, "PK\3\4", 4) == 0 || memcmp(file, "PK\5\6", 4) == 0);
}

/* Takes over the source, which is NULL after an error. */
static fault *open_source(npz *z, zip_source_t *source, int flags, zip_error_t *error) {
    z->zip = source ? zip_open_from_source(source, flags, error) : NULL;
    if (!z->zip) zip_source_free(source);
    fault *f = z->zip ? NULL : damaged(error);
    zip_error_fini(error);
    return f;
}

fault *npz_open(const char *file, size_t size, npz **z) {
    *z = memory_new(sizeof **z);
    zip_error_t error;
    zip_error_init(&error);
    return open_source(*z, zip_source_buffer_create(file, size, 0, &error), ZIP_RDONLY, &error);
}

size_t npz_count(const npz *z) { return (size_t)zip_get_num_entries(z->zip, 0); }

const char *npz_name(const npz *z, size_t index) {
    const char *name = zip_get_name(z->zip, index, 0);
    return name ? name : "";
}

bool npz_find(const npz *z, const char *name, size_t *index) {
    zip_int64_t found = zip_name_locate(z->zip, name, 0);
    *index = (size_t)found;
    return found >= 0;
}

fault *npz_read(npz *z, size_t index, size_t limit, char **data, size_t *size) {
    zip_stat_t member;
    if (zip_stat_index(z->zip, index, 0, &member) != 0) return damaged(zip_get_error(z->zip));
    if (member.size > limit)
        return fault_new(FAULT_too_large, "%.200s unpacks to %zu bytes, and may have at most %zu", member.name,
                         (size_t)member.size, limit);
    zip_file_t *in = zip_fopen_index(z->zip, index, 0);
    if (!in) return damaged(zip_get_error(z->zip));
    *data = memory_new((*size = member.size) + 1);
    /* The checksum is compared only by a read that meets the end. */
    size_t done = 0;
    zip_int64_t got = 0;
    while (done <= *size && (got = zip_fread(in, *data + done, MIN(*size + 1 - done, BUFFER_BYTES))) > 0)
        done += (size_t)got;
    fault *f = got < 0 ? damaged(zip_file_get_error(in))
               : done != *size
                   ? fault_new(FAULT_bad_archive, "the NPZ file is damaged: %.200s has the wrong length", member.name)
                   : NULL;
    zip_fclose(in);
    return f;
}

static bool flush(npz *z) {
    if (!z->failure) z->failure = blob_append(z->out, z->buffer, z->buffered);
    z->buffered = 0;
    z->end = MAX(z->end, z->out->size);
    return !z->failure;
}

/* The blob, as an archive that libzip can write. It writes in small parts. */
static zip_int64_t serve_output(void *context, void *data, zip_uint64_t size, zip_source_cmd_t command) {
    npz *z = context;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_STAT: *(zip_stat_t *)data = (zip_stat_t){.valid = ZIP_STAT_SIZE}; return sizeof(zip_stat_t);
    case ZIP_SOURCE_ERROR: return zip_error_to_data(&(zip_error_t){.zip_err = ZIP_ER_WRITE}, data, size);
    case ZIP_SOURCE_WRITE:
        if (z->buffered + size > BUFFER_BYTES && !flush(z)) return -1;
        size = MIN(size, BUFFER_BYTES);
        memcpy(z->buffer + z->buffered, data, size);
        z->buffered += size;
        return (zip_int64_t)size;
    case ZIP_SOURCE_TELL_WRITE: return (zip_int64_t)(z->out->size + z->buffered);
    case ZIP_SOURCE_SEEK_WRITE: {
        zip_int64_t to = flush(z) ? zip_source_seek_compute_offset(z->out->size, z->end, data, size, NULL) : -1;
        if (to >= 0) z->out->size = (size_t)to;
        return to < 0 ? -1 : 0;
    }
    case ZIP_SOURCE_COMMIT_WRITE: return flush(z) ? 0 : -1;
    default: return 0;
    }
}

fault *npz_create(blob *out, npz **z) {
    *z = memory_new(sizeof **z);
    **z = (npz){.out = out, .buffer = memory_new(BUFFER_BYTES)};
    zip_error_t error;
    zip_error_init(&error);
    return open_source(*z, zip_source_function_create(serve_output, *z, &error), ZIP_CREATE | ZIP_TRUNCATE, &error);
}

fault *npz_add(npz *z, const char *name, char *header, const void *values, size_t size) {
    AUTO_FREE char *member = memory_format("%s.npy", name);
    /* libzip would free both fragments or neither, so the header goes into a list that lasts as long as the archive. */
    z->headers = memory_checked(reallocarray(z->headers, z->header_count + 1, sizeof(char *)));
    z->headers[z->header_count++] = header;
    zip_buffer_fragment_t parts[] = {{(zip_uint8_t *)header, NPY_HEADER_SIZE}, {(zip_uint8_t *)values, size}};
    zip_source_t *source = zip_source_buffer_fragment(z->zip, parts, size ? 2 : 1, 0);
    zip_int64_t index = source ? zip_file_add(z->zip, member, source, ZIP_FL_ENC_UTF_8) : -1;
    if (index < 0) zip_source_free(source);
    if (index < 0 || zip_set_file_compression(z->zip, (zip_uint64_t)index, ZIP_CM_STORE, 0) != 0 ||
        zip_file_set_dostime(z->zip, (zip_uint64_t)index, 0, FIRST_DOS_DATE, 0) != 0)
        return fault_new(FAULT_internal, "can't add %s to the archive: %s", member, zip_strerror(z->zip));
    return NULL;
}

fault *npz_finish(npz *z) {
    if (zip_close(z->zip) != 0)
        return z->failure ? json_incref(z->failure)
                          : fault_new(FAULT_internal, "can't write the archive: %s", zip_strerror(z->zip));
    z->zip = NULL;
    return NULL;
}

void npz_close(npz **z) {
    if (!*z) return;
    if ((*z)->zip) zip_discard((*z)->zip);
    for (size_t i = 0; i < (*z)->header_count; i++) free((*z)->headers[i]);
    free((*z)->headers);
    free((*z)->buffer);
    json_decref((*z)->failure);
    free(*z);
    *z = NULL;
}
