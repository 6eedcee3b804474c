#include "api/downloads.h"

#include "base/check.h"
#include "base/file.h"

#include <string.h>
#include <sys/stat.h>

static void list_below(const char *folder, const char *prefix, json_t *list) {
    json_auto_t *names = file_list(folder);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        AUTO_FREE char *path = memory_format("%s/%s", folder, name);
        AUTO_FREE char *shown = memory_format("%s%s%s", prefix, *prefix ? "/" : "", name);
        struct stat status;
        if (lstat(path, &status) != 0) continue;
        if (S_ISDIR(status.st_mode)) list_below(path, shown, list);
        if (S_ISREG(status.st_mode))
            json_array_append_new(list, json_pack("{sssI}", "name", shown, "bytes", (json_int_t)status.st_size));
    }
}

json_t *downloads_list(const char *folder) {
    json_t *list = json_array();
    list_below(folder, "", list);
    return list;
}

static const char *media_type(const char *name) {
    static const char *const types[][2] = {{".csv", "text/csv; charset=utf-8"},
                                           {".html", "text/html; charset=utf-8"},
                                           {".png", "image/png"},
                                           {".jpg", "image/jpeg"},
                                           {".mp4", "video/mp4"},
                                           {".webm", "video/webm"}};
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension && i < COUNT_OF(types); i++)
        if (strcmp(extension, types[i][0]) == 0) return types[i][1];
    return "application/octet-stream";
}

/* Whether each part of the path is a plain name, and none is a link. */
static bool stays_inside(const char *folder, const char *name) {
    for (const char *part = name;; part += strcspn(part, "/") + 1) {
        size_t length = strcspn(part, "/");
        AUTO_FREE char *path = memory_format("%s/%.*s", folder, (int)(part - name) + (int)length, name);
        struct stat status;
        if (!length || *part == '.' || lstat(path, &status) != 0 || S_ISLNK(status.st_mode)) return false;
        if (!part[length]) return S_ISREG(status.st_mode);
    }
}

fault *downloads_send(request *r, const char *folder, const char *name) {
    if (!stays_inside(folder, name)) return fault_new(FAULT_no_file, "there is no file \"%.200s\" here", name);
    AUTO_FREE char *path = memory_format("%s/%s", folder, name);
    AUTO_BLOB blob *file = NULL;
    TRY(blob_open(path, &file));
    request_send_blob(r, media_type(name), file);
    request_add_header(r, "Content-Security-Policy", "sandbox allow-scripts");
    return NULL;
}
