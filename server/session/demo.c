#include "session/demo.h"

#include "base/assets.h"
#include "base/loop.h"
#include "session/devices.h"
#include "session/session.h"

typedef struct {
    bool ended;
    fault *error;
} outcome;

static void on_created(void *context, link_reply *reply) {
    *(outcome *)context = (outcome){true, json_incref(reply->error)};
}

fault *demo_start(void) {
    const asset *file = assets_find("kernels/", "demo.json");
    json_auto_t *requests = NULL;
    json_t *device;
    outcome created = {0};
    TRY(json_parse(file->data, file->size, &requests));
    TRY(devices_choose(NULL, &device));
    json_t *request = json_object_get(requests, json_string_at(device, "kind"));
    json_auto_t *missing = session_peek(json_string_at(request, "name"), &(session *){NULL});
    if (!missing) return NULL;
    TRY(session_create(request, on_created, &created));
    while (!created.ended) loop_dispatch(true);
    return created.error;
}
