#include "model/paint.h"

#include "base/check.h"

#include <string.h>

int paint_components(const model *m, const model_item *field) {
    return field == m->position ? 3 : field->type.components;
}

/* `color` is a field, or a component such as "velocity.y". */
static fault *find_values(const model *m, const char *color, const char *path, paint *p) {
    static const char axes[] = "xyzw";
    const char *dot = color + strcspn(color, ".");
    AUTO_FREE char *name = memory_format("%.*s", (int)(dot - color), color);
    fault *missing = model_point_field(m, name, &p->field);
    if (missing) return fault_with(missing, "field", json_string(path));
    int components = paint_components(m, p->field);
    p->component = components == 1 ? 0 : -1;
    if (!*dot) return NULL;
    const char *axis = components > 1 && strlen(dot) == 2 ? memchr(axes, dot[1], (size_t)components) : NULL;
    if (!axis) return check_fault(path, "names no component of %s, which is a %s", name, p->field->type.glsl);
    p->component = (int)(axis - axes);
    return NULL;
}

fault *paint_read(const model *m, json_t *options, const char *path, paint *p) {
    AUTO_FREE char *color_path = check_path(path, "color");
    AUTO_FREE char *map_path = check_path(path, "colormap");
    AUTO_FREE char *range_path = check_path(path, "range");
    json_t *map = json_object_get(options, "colormap"), *range = json_object_get(options, "range");
    bool own_field = json_object_get(options, "color");
    /* The header's map and range are meant for the header's field. */
    json_t *base = own_field ? options : json_object_get(m->header, "view");
    const char *color = json_string_at(base, "color");
    *p = (paint){.chosen = own_field || map || range, .range = range ? range : json_object_get(base, "range")};
    if (!map) map = json_object_get(base, "colormap");
    p->map = map ? json_string_value(map) : "viridis";

    if (!color) return p->chosen ? check_fault(color_path, "must be given, as the model's view has none") : NULL;
    TRY(find_values(m, color, color_path, p));
    p->kind = json_string_is(map, "rgb") ? PAINT_RGB : json_string_is(map, "direction") ? PAINT_DIRECTION : PAINT_RAMP;
    if (p->kind != PAINT_RAMP && (p->component >= 0 || p->field->type.components < 3))
        return check_fault(map_path, "needs a field of three components or more");
    if (range && json_number_value(json_array_get(range, 0)) == json_number_value(json_array_get(range, 1)))
        return check_fault(range_path, "must have two different ends");
    return NULL;
}
