/* Lines of JSON: {"model"}, a stream's query, and then a client's messages. */
#include "stream/options.h"
#include "support/fuzz.h"

void fuzz_start(void) {}

/* A query has only text. */
static void spell_out(json_t *query) {
    const char *key;
    json_t *value;
    json_object_foreach(query, key, value) {
        AUTO_FREE char *text = json_is_string(value) ? NULL : json_text(value, false);
        if (text) json_object_set_new(query, key, json_string(text));
    }
}

void fuzz_one(const char *data, size_t size) {
    json_auto_t *chooser = fuzz_take_line(&data, &size);
    json_auto_t *query = fuzz_take_line(&data, &size), *settings = fuzz_settings(fuzz_builtin(chooser));
    const session s = {.source.model = fuzz_builtin(chooser), .settings = settings};
    AUTO_OPTIONS stream_options options = {0};
    spell_out(query);
    if (!query || !fuzz_accepted(options_parse(&s, query, &options))) return;
    while (size) {
        json_auto_t *message = fuzz_take_line(&data, &size), *form = json_deep_copy(options.form);
        double fps = options.fps;
        if (!fuzz_accepted(options_update(&s, message, &options)))
            REQUIRE(json_equal(form, options.form) && fps == options.fps);
        REQUIRE(options.fps > 0 && json_string_at(options.form, "format"));
    }
}
