/* A session's log, which is recovered, turned into a job, and deleted. */
#include "base/digest.h"
#include "base/file.h"
#include "session/home.h"
#include "session/session.h"
#include "support/fuzz.h"
#include "support/stand_in.h"

void fuzz_start(void) { stand_in_start_daemon(); }

static void write_session(const char *log, size_t size) {
    const model *m = fuzz_builtin(NULL);
    json_auto_t *hash = digest_json(m->file, m->file_size);
    AUTO_FREE char *files = home_path("sessions/1-found/files");
    AUTO_FREE char *source = memory_format("%s/%s", files, json_string_value(hash));
    AUTO_FREE char *path = home_path("sessions/1-found/log");
    fuzz_must(file_make_folder(files, FILE_PRIVATE));
    fuzz_must(file_write(source, FILE_PRIVATE, m->file, m->file_size));
    fuzz_must(file_write(path, FILE_PRIVATE, log, size));
}

void fuzz_one(const char *data, size_t size) {
    write_session(data, size);
    session_recover_all(&(bool){false});
    json_auto_t *listing = session_list_json();
    REQUIRE(json_array_size(json_object_get(listing, "sessions")) <= 1);
    session *s;
    json_auto_t *missing = session_find("found", &s);
    if (!missing) stand_in_await(session_log(s, stand_in_done, NULL));
    stand_in_await(session_delete("found", stand_in_done, NULL));
    stand_in_settle();
}
