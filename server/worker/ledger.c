#include "worker/ledger.h"

#include "base/file.h"
#include "base/json.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

json_t *ledger_create(json_t *names) {
    return json_is_array(names) ? json_pack("{sOsi}", "names", names, "bytes", 0) : json_null();
}

static fault *append(json_t *ledger, blob *file, const char *text, size_t size) {
    TRY(blob_append(file, text, size));
    json_object_set_new(ledger, "bytes", json_integer((json_int_t)file->size));
    return NULL;
}

fault *ledger_open(json_t *ledger, const char *folder, blob **file) {
    AUTO_FREE char *path = memory_format("%s/" LEDGER_NAME, folder);
    off_t bytes = (off_t)json_whole_at(ledger, "bytes");
    if (!(*file = blob_adopt(open(path, O_RDWR | O_CREAT | O_CLOEXEC, FILE_SHARED)))) return file_fault("write", path);
    if (lseek((*file)->fd, 0, SEEK_END) < bytes)
        return fault_new(FAULT_bad_checkpoint, "%s lacks rows that the checkpoint counts on", path);
    if (ftruncate((*file)->fd, bytes) != 0) return file_fault("write", path);
    if (((*file)->size = (size_t)bytes)) return NULL;

    AUTO_FREE char *text = NULL;
    size_t size, i;
    json_t *name;
    FILE *out = memory_stream(&text, &size);
    fputs("step,time", out);
    /* They are GLSL identifiers, which need no quotes. */
    json_array_foreach(json_object_get(ledger, "names"), i, name) fprintf(out, ",%s", json_string_value(name));
    fputc('\n', out);
    fclose(out);
    return append(ledger, *file, text, size);
}

static void write_cell(FILE *out, json_t *number) {
    AUTO_FREE char *text = json_is_number(number) ? json_text(number, false) : NULL;
    fprintf(out, ",%s", text ? text : "");
}

fault *ledger_append(json_t *ledger, blob *file, json_t *history, uint64_t step_offset, double time_offset) {
    AUTO_FREE char *text = NULL;
    size_t size, row, i;
    json_t *step, *name;
    FILE *out = memory_stream(&text, &size);
    json_array_foreach(json_object_get(history, "step"), row, step) {
        json_auto_t *time =
            json_from_double(json_number_value(json_array_get(json_object_get(history, "time"), row)) + time_offset);
        fprintf(out, "%" PRIu64, (uint64_t)json_integer_value(step) + step_offset);
        write_cell(out, time);
        json_array_foreach(json_object_get(ledger, "names"), i, name) {
            write_cell(out, json_array_get(
                                json_object_get(json_object_get(history, "measures"), json_string_value(name)), row));
        }
        fputc('\n', out);
    }
    fclose(out);
    return append(ledger, file, text, size);
}
