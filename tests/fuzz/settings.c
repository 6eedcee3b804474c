/* Lines of JSON: a request to create a session, and then PATCHes. What they lead to must pass as a checkpoint's. */
#include "model/settings.h"
#include "support/fuzz.h"

void fuzz_start(void) {}

void fuzz_one(const char *data, size_t size) {
    json_auto_t *request = fuzz_take_line(&data, &size), *settings = NULL, *restored = NULL;
    const model *m = fuzz_builtin(request);
    if (!request || !fuzz_accepted(settings_check_request(m, request))) return;
    if (!fuzz_accepted(settings_create(m, request, true, &settings))) return;
    while (size) {
        json_auto_t *change = fuzz_take_line(&data, &size);
        if (change && fuzz_accepted(settings_check_change(m, settings, change))) settings_apply(settings, change);
    }
    fuzz_must(settings_restore(m, settings, &restored));
}
