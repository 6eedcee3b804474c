#include "session/devices.h"

#include "base/json.h"
#include "base/loop.h"
#include "gpu/allotment.h"
#include "gpu/diagnosis.h"
#include "session/link.h"

static json_t *devices, *default_device;
static bool default_is_chosen;

static void on_list(void *context, link_reply *reply) {
    *(fault **)context = json_incref(reply->error);
    devices = json_is_array(reply->result) ? json_incref(reply->result) : json_array();
}

fault *devices_load(const char *choice) {
    default_is_chosen = choice;
    link_t *l;
    fault *failure = NULL;
    TRY(link_open((link_events){0}, &l));
    TRY(link_call(l, json_pack("{ss}", "op", "devices"), NULL, on_list, &failure));
    while (!devices) loop_dispatch(true);
    link_close(&l, NULL);
    return failure ? failure : allotment_choose(devices, choice, &default_device);
}

fault *devices_choose(json_t *choice, json_t **device) {
    *device = default_device;
    if (!choice) return NULL;
    AUTO_FREE char *written = json_text(choice, false);
    return allotment_choose(devices, json_is_string(choice) ? json_string_value(choice) : written, device);
}

fault *devices_find_again(json_t *made_by, json_t **device) {
    static const char *const keys[][2] = {{"uuid", "uuid"}, {"device", "name"}, {"kind", "kind"}};
    for (size_t k = 0; k < COUNT_OF(keys); k++) {
        const char *wanted = json_string_at(made_by, keys[k][0]);
        *device = default_device;
        for (size_t i = 0; wanted && *device; *device = json_array_get(devices, i++))
            if (json_string_is(json_object_get(*device, keys[k][1]), wanted)) return NULL;
    }
    *device = default_device;
    if (default_is_chosen || !json_string_is(json_object_get(made_by, "kind"), "gpu")) return NULL;
    return fault_new(FAULT_bad_value,
                     "it ran on a GPU, and there is none; to move it to the CPU, start with --device cpu");
}

bool devices_is_software(const json_t *device) { return json_string_is(json_object_get(device, "kind"), "cpu"); }

json_t *devices_json(void) {
    json_t *list = devices ? json_deep_copy(devices) : json_array(), *device;
    size_t i;
    json_array_foreach(list, i, device) {
        json_object_del(device, "egl_index");
        json_object_set_new(device, "default", json_boolean(json_array_get(devices, i) == default_device));
    }
    return json_pack("{so}", "devices", list);
}

json_t *devices_diagnose(void) {
    json_auto_t *list = devices_json();
    return diagnosis_make(json_object_get(list, "devices"), &diagnosis_this_machine);
}
