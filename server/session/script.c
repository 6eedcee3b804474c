#include "session/script.h"

#include "base/json.h"

#include <stdlib.h>

struct script {
    link_t *link;
    json_t *requests;
    size_t next;
    script_listener *listener;
    void *context;
    script **owner; /* NULL once it has ended. It is freed by the answer that is still due. */
};

static void on_reply(void *context, link_reply *reply);

fault *script_send(link_t *l, json_t *request, link_callback *done, void *context) {
    AUTO_BLOB blob *file = NULL;
    if (json_string_at(request, "path")) TRY(blob_open(json_string_at(request, "path"), &file));
    json_t *message = json_copy(request);
    json_object_del(message, "path");
    return link_call(l, message, file, done, context);
}

static void advance(script *s) {
    json_auto_t *f = script_send(s->link, json_array_get(s->requests, s->next++), on_reply, s);
    if (f) on_reply(s, &(link_reply){.error = f});
}

static void on_reply(void *context, link_reply *reply) {
    script *s = context;
    script **owner = s->owner;
    /* While the listener runs, its owner may be freed, or start another script. */
    if (owner) script_stop(owner);
    if (owner && s->listener(s->context, json_array_get(s->requests, s->next - 1), reply) &&
        s->next < json_array_size(s->requests)) {
        *(s->owner = owner) = s;
        advance(s);
        return;
    }
    json_decref(s->requests);
    free(s);
}

void script_start(link_t *l, json_t *requests, script_listener *listener, void *context, script **out) {
    script *s = *out = memory_new(sizeof *s);
    *s = (script){.link = l, .requests = requests, .listener = listener, .context = context, .owner = out};
    advance(s);
}

void script_stop(script **s) {
    if (*s) (*s)->owner = NULL;
    *s = NULL;
}
