#include "gpu/allotment.h"

#include "base/check.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool allotment_allows(const char *visible, int ordinal, const char *uuid) {
    if (!visible) return true;
    /* As in CUDA, a UUID may be cut short, and the list ends at the first entry that makes no sense. */
    for (const char *entry = visible; *(entry += strspn(entry, ", ")); entry += strcspn(entry, ", ")) {
        if (isdigit((unsigned char)*entry)) {
            if (strtol(entry, NULL, 10) == ordinal) return true;
        } else if (strncmp(entry, "GPU-", 4) != 0) {
            break;
        } else if (!uuid || strncasecmp(entry, uuid, strcspn(entry, ", ")) == 0) {
            return true;
        }
    }
    return false;
}

fault *allotment_choose(json_t *devices, const char *choice, json_t **device) {
    if (!json_array_size(devices))
        return fault_new(FAULT_internal,
                         "no device offers OpenGL 4.5 through EGL; install a GPU driver with EGL, or Mesa, "
                         "and see that CUDA_VISIBLE_DEVICES doesn't hide the GPU");
    json_auto_t *known = json_object();
    size_t i;
    json_t *candidate;
    json_array_foreach(devices, i, candidate) {
        AUTO_FREE char *index = memory_format("%zu", i);
        const char *names[] = {index, json_string_at(candidate, "kind"), json_string_at(candidate, "uuid")};
        for (size_t n = 0; n < COUNT_OF(names) && names[n]; n++) {
            *device = candidate;
            if (!choice || strcasecmp(choice, names[n]) == 0) return NULL;
            json_object_set_new(known, names[n], json_null());
        }
    }
    return fault_list(check_fault("device", "\"%.80s\" is not available", choice), known);
}
