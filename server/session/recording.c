/* Starts and ends the recording of a live session. */
#include "base/file.h"
#include "formats/outputs.h"
#include "model/items.h"
#include "session/home.h"
#include "session/inside.h"
#include "session/record.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

fault *recording_make_room(session *s, char **folder) {
    *folder = home_path("recordings/%s", s->name);
    TRY(file_make_folder(*folder, FILE_PRIVATE));
    blob_free(&s->recordings);
    s->recordings = blob_adopt(open(*folder, O_PATH | O_CLOEXEC));
    return s->recordings ? NULL : file_fault("open", *folder);
}

void session_tidy_recordings(const char *name) {
    AUTO_FREE char *folder = home_path("recordings/%s", name);
    if (!registry_lookup(name)) rmdir(folder);
}

fault *session_start_recording(session *s, json_t *request, link_callback *done, void *context) {
    static const check_rule rules[] = {{"outputs", CHECK_ANY, .required = true}, {0}};
    TRY(check_object(request, "", rules));
    json_t *outputs = json_object_get(request, "outputs"), *measures = json_array();
    ITEMS_EACH(measure, s->source.model->measures) json_array_append_new(measures, json_string(measure->name));
    AUTO_FREE char *part = memory_format("recordings/%s", s->name);
    json_auto_t *recording =
        json_pack("{sosOso}", "id", json_sprintf("%" PRIu64 "-%s", home_next_number(part), s->name), "outputs", outputs,
                  "measures", measures);
    TRY(outputs_check(s->source.model, outputs));
    if (s->recording)
        return fault_new(FAULT_busy, "the session is being recorded already; DELETE .../recording ends that");
    struct stat allowed;
    if (fstat(s->recordings->fd, &allowed) == 0 && !allowed.st_nlink)
        return fault_new(FAULT_storage,
                         "the session's folder under recordings/ has been removed; POST .../restart makes it again");
    AUTO_FREE char *folder = record_folder(json_string_at(recording, "id"));
    TRY(file_make_folder(folder, FILE_PRIVATE));
    s->recording = json_incref(recording);
    deed_do(&(deed_desc){s, json_pack("{sO}", "record", recording), .done = done, .context = context});
    return NULL;
}

fault *session_check_recording(const session *s) {
    return s->recording
               ? NULL
               : fault_new(FAULT_no_recording, "the session is not being recorded; PUT .../recording starts that");
}

fault *session_end_recording(session *s, link_callback *done, void *context) {
    TRY(session_check_recording(s));
    if (s->finishing) return fault_new(FAULT_busy, "the recording is being completed already");
    s->finishing = true;
    deed_do(&(deed_desc){s, json_pack("{s{}}", "finish"), .done = done, .context = context});
    return NULL;
}

bool session_any_records(const char *id) {
    session *s;
    for (size_t i = 0; (s = registry_at(i)); i++)
        if (json_string_is(json_object_get(s->recording, "id"), id)) return true;
    return false;
}
