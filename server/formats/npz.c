#include "formats/npz.h"

#include "formats/npy.h"
#include "formats/pages.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zip.h>

enum { BUFFER_BYTES = 1 << 20, FIRST_DOS_DATE = 1 << 5 | 1 };

/* A member that is being written. */
typedef struct {
    char *header;
    const char *values;
    size_t size, done; /* With the header. */
    bool spent;
} entry;

struct npz {
    zip_t *zip;
    zip_source_t *source; /* The archive's. */
    const char *file;
    blob *out;
    size_t end; /* Of what has been written, which libzip goes back over. */
    char *buffer;
    size_t buffered;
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
    z->source = source;
    z->zip = source ? zip_open_from_source(source, flags, error) : NULL;
    if (!z->zip) zip_source_free(source);
    fault *f = z->zip ? NULL : damaged(error);
    zip_error_fini(error);
    return f;
}

fault *npz_open(const char *file, size_t size, npz **z) {
    *z = memory_new(sizeof **z);
    (*z)->file = file;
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

static fault *measure(npz *z, size_t index, size_t limit, zip_stat_t *member) {
    if (zip_stat_index(z->zip, index, 0, member) != 0) return damaged(zip_get_error(z->zip));
    if (member->size <= limit) return NULL;
    return fault_new(FAULT_too_large, "%.200s unpacks to %zu bytes, and may have at most %zu", member->name,
                     (size_t)member->size, limit);
}

/* Unpacks up to `wanted` bytes into a buffer of `room`, from its start again whenever that is full. */
static fault *unpack(npz *z, const zip_stat_t *member, size_t wanted, char *buffer, size_t room) {
    zip_file_t *in = zip_fopen_index(z->zip, member->index, 0);
    if (!in) return damaged(zip_get_error(z->zip));
    size_t done = 0;
    zip_int64_t got = 0;
    while (done < wanted &&
           (got = zip_fread(in, buffer + done % room, MIN(MIN(wanted - done, room - done % room), BUFFER_BYTES))) > 0)
        done += (size_t)got;
    fault *f = got < 0 ? damaged(zip_file_get_error(in))
               : done != MIN(wanted, member->size)
                   ? fault_new(FAULT_bad_archive, "the NPZ file is damaged: %.200s has the wrong length", member->name)
                   : NULL;
    zip_fclose(in);
    return f;
}

fault *npz_peek(npz *z, size_t index, char *start, size_t room, size_t *size) {
    zip_stat_t member;
    TRY(measure(z, index, SIZE_MAX, &member));
    *size = member.size;
    return unpack(z, &member, room, start, room);
}

fault *npz_read(npz *z, size_t index, size_t limit, char **data, size_t *size) {
    zip_stat_t member;
    TRY(measure(z, index, limit, &member));
    *data = pages_new((*size = member.size) + 1);
    /* The checksum is compared only by a read that meets the end. */
    return unpack(z, &member, *size + 1, *data, *size + 1);
}

fault *npz_view(npz *z, size_t index, size_t limit, const char **data, char **unpacked) {
    zip_stat_t member;
    TRY(measure(z, index, limit, &member));
    if (member.comp_method != ZIP_CM_STORE || !member.size) {
        fault *f = npz_read(z, index, limit, unpacked, &(size_t){0});
        *data = *unpacked;
        return f;
    }
    AUTO_FREE char *scratch = memory_new(BUFFER_BYTES);
    TRY(unpack(z, &member, member.size + 1, scratch, BUFFER_BYTES));
    /* libzip doesn't tell where a member lies, but its source stands at the end of the one just read. */
    zip_int64_t end = zip_source_tell(z->source);
    if (end < (zip_int64_t)member.size) return damaged(zip_source_error(z->source));
    *data = z->file + end - member.size;
    return NULL;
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

static size_t read_entry(entry *e, char *data, size_t size) {
    bool heading = e->done < NPY_HEADER_SIZE;
    size_t from = heading ? e->done : e->done - NPY_HEADER_SIZE;
    size = MIN(size, (heading ? NPY_HEADER_SIZE : e->size) - e->done);
    if (size) memcpy(data, (heading ? e->header : e->values) + from, size);
    if (e->spent && !heading) pages_release((char *)e->values, from, from + size);
    e->done += size;
    return size;
}

static zip_int64_t serve_entry(void *context, void *data, zip_uint64_t size, zip_source_cmd_t command) {
    entry *e = context;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_READABLE;
    case ZIP_SOURCE_STAT:
        *(zip_stat_t *)data = (zip_stat_t){.valid = ZIP_STAT_SIZE | ZIP_STAT_COMP_METHOD, .size = e->size};
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_READ: return (zip_int64_t)read_entry(e, data, size);
    case ZIP_SOURCE_FREE:
        free(e->header);
        free(e);
        return 0;
    default: return 0;
    }
}

static fault *add_entry(npz *z, const char *name, entry content) {
    AUTO_FREE char *member = memory_format("%s.npy", name);
    entry *e = memcpy(memory_new(sizeof *e), &content, sizeof *e);
    zip_source_t *source = memory_checked(zip_source_function(z->zip, serve_entry, e));
    zip_int64_t index = zip_file_add(z->zip, member, source, ZIP_FL_ENC_UTF_8);
    if (index < 0) zip_source_free(source);
    if (index < 0 || zip_set_file_compression(z->zip, (zip_uint64_t)index, ZIP_CM_STORE, 0) != 0 ||
        zip_file_set_dostime(z->zip, (zip_uint64_t)index, 0, FIRST_DOS_DATE, 0) != 0)
        return fault_new(FAULT_internal, "can't add %s to the archive: %s", member, zip_strerror(z->zip));
    return NULL;
}

fault *npz_add(npz *z, const char *name, char *header, const void *values, size_t size) {
    return add_entry(z, name, (entry){header, values, .size = NPY_HEADER_SIZE + size});
}

fault *npz_spend(npz *z, const char *name, char *header, void *values, size_t size) {
    return add_entry(z, name, (entry){header, values, NPY_HEADER_SIZE + size, .spent = true});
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
    free((*z)->buffer);
    json_decref((*z)->failure);
    free(*z);
    *z = NULL;
}
