#include "model/handles.h"

#include "model/items.h"

#include <string.h>

static fault *check_radius(const model *m, const model_item *param, json_t *radius, const char *path) {
    if (!json_is_string(radius)) return check_value(radius, path, &(check_rule){.kind = CHECK_NUMBER, .max = 1e30});
    if (json_string_is(radius, "w") && param->type.components == 4) return NULL;
    const model_item *named;
    TRY(items_named(&m->params, json_string_value(radius), path, "parameter", &named));
    if (strcmp(named->type.glsl, "float") == 0 && !named->type.length) return NULL;
    return check_fault(path, "must name a float parameter");
}

static fault *check_handle(const model *m, const char *name, json_t *handle) {
    static const check_rule rules[] = {{"radius", .kind = CHECK_ANY}, {"new", .kind = CHECK_ANY}, {0}};
    AUTO_FREE char *path = check_path("view.handles", name);
    AUTO_FREE char *radius_path = check_path(path, "radius");
    AUTO_FREE char *new_path = check_path(path, "new");
    const model_item *param;
    TRY(items_named(&m->params, name, path, "parameter", &param));
    if (param->type.scalar != SCALAR_FLOAT || param->type.components < 3)
        return check_fault(path, "must name a parameter that is a vec3, a vec4 or a list of them");
    TRY(check_object(handle, path, rules));
    json_t *radius = json_object_get(handle, "radius"), *added = json_object_get(handle, "new");
    if (radius) TRY(check_radius(m, param, radius, radius_path));
    if (!added) return NULL;
    if (!param->type.length) return check_fault(new_path, "needs a parameter that is a list");
    return check_value(added, new_path, &param->rule);
}

fault *handles_check(const model *m, json_t *handles) {
    const char *name;
    json_t *handle;
    json_object_foreach(handles, name, handle) TRY(check_handle(m, name, handle));
    return NULL;
}
