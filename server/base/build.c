#include "base/build.h"

#include "base/blob.h"
#include "base/digest.h"
#include "base/json.h"
#include "base/version.h"

json_t *build_identity(const char *device, const char *driver) {
    static json_t *hash;
    if (!hash) {
        AUTO_BLOB blob *program = NULL;
        json_auto_t *f = blob_open("/proc/self/exe", &program);
        if (!f) f = blob_map(program);
        hash = f ? json_string("unknown") : digest_json(program->data, program->size);
    }
    return json_pack("{sssOssss}", "version", SHOAL_VERSION, "build", hash, "device", device, "driver", driver);
}

char *build_difference(json_t *then, json_t *now) {
    static const char *const keys[] = {"device", "driver", "version", "build"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *was = json_string_at(then, keys[i]);
        if (!json_equal(json_object_get(then, keys[i]), json_object_get(now, keys[i])))
            return memory_format("the %s was %.100s, and is now %s", keys[i], was ? was : "unknown",
                                 json_string_at(now, keys[i]));
    }
    return NULL;
}
