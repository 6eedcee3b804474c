#include "session/compiler.h"

enum { MAX_COMPILING = 16 };

typedef struct {
    link_t *link; /* NULL if the slot is free. */
    link_callback *done;
    void *context;
} compile;

static compile compiles[MAX_COMPILING];

static void on_checked(void *context, link_reply *reply) {
    compile *c = context;
    link_close(&c->link, NULL);
    if (fault_code_of(reply->error) == FAULT_worker_failed)
        fault_with(reply->error, "message",
                   json_sprintf("the file could not be compiled: %s", fault_message(reply->error)));
    c->done(c->context, reply);
}

fault *compiler_start(const blob *file, json_t *device, link_callback *done, void *context) {
    compile *c = compiles;
    while (c < compiles + MAX_COMPILING && c->link) c++;
    if (c == compiles + MAX_COMPILING)
        return fault_new(FAULT_too_many, "%d models are being compiled already; try again", MAX_COMPILING);
    *c = (compile){.done = done, .context = context};
    TRY(link_open((link_events){0}, &c->link));
    fault *f = link_call(c->link, json_pack("{sssO}", "op", "check", "egl_index", json_object_get(device, "egl_index")),
                         file, on_checked, c);
    if (f) link_close(&c->link, NULL);
    return f;
}

void compiler_cancel(const void *context, fault *why) {
    for (compile *c = compiles; c < compiles + MAX_COMPILING; c++)
        if (c->context == context) link_close(&c->link, json_incref(why));
    json_decref(why);
}

void compiler_stop(void) {
    for (compile *c = compiles; c < compiles + MAX_COMPILING; c++)
        link_close(&c->link, fault_new(FAULT_overloaded, "the daemon is stopping"));
}
