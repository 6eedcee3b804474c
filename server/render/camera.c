/* The uniform that kernels/draw/view.glsl declares and explains. */
#include "render/state.h"

#include <math.h>

#define FIT_FOV 40.0
#define FIT_MARGIN 1.3
#define HALF_RADIANS (M_PI / 360)

typedef struct {
    double x, y, z;
} vector;

/* a + k * b */
static vector along(vector a, double k, vector b) { return (vector){a.x + k * b.x, a.y + k * b.y, a.z + k * b.z}; }

static vector cross(vector a, vector b) {
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static double length(vector v) { return hypot(hypot(v.x, v.y), v.z); }

static vector unit(vector v, vector if_zero) { return length(v) > 0 ? along((vector){0}, 1 / length(v), v) : if_zero; }

static json_t *to_json(vector v) { return json_pack("[fff]", v.x, v.y, v.z); }

static json_t *columns(vector a, vector b, vector c) { return json_pack("[ooo]", to_json(a), to_json(b), to_json(c)); }

static vector vector_at(json_t *object, const char *key) {
    vector v = {0};
    json_unpack(json_object_get(object, key), "[FFF]", &v.x, &v.y, &v.z);
    return v;
}

static json_t *fitted(vector centre, double radius) {
    vector back = unit((vector){0.45, 0.4, 1}, centre);
    vector eye = along(centre, FIT_MARGIN * radius / sin(HALF_RADIANS * FIT_FOV), back);
    return json_pack("{sososf}", "eye", to_json(eye), "target", to_json(centre), "fov", FIT_FOV);
}

json_t *camera_aim(renderer *r, render_view view, double *pixels) {
    const scene *s = &r->scene;
    vector centre = {s->centre[0], s->centre[1], s->centre[2]};
    json_t *camera = json_is_object(view.camera) ? json_incref(view.camera) : fitted(centre, s->radius);
    vector eye = vector_at(camera, "eye"), offset = along(eye, -1, vector_at(camera, "target"));
    vector back = unit(offset, (vector){0, 0, 1}), right = unit(cross((vector){0, 1, 0}, back), (vector){1, 0, 0});
    /* In an upright picture the angle spans the width. */
    double slope = tan(HALF_RADIANS * json_number_at(camera, "fov")), aspect = (double)view.width / view.height;
    double zoom = fmin(aspect, 1) / slope, size = view.size * s->size;

    bool scenery = has_scenery(r);
    /* Props and the floor need shadows where the particles are few, or all in one place. */
    double radius = fmax(s->radius, scenery ? 0.7 * length(offset) * slope : 0);
    centre = along(centre, -1, eye);
    *pixels = size * zoom * view.height / (2 * fmax(length(centre) - radius, size));
    programs_set(r, "shoal_view.eye", to_json(eye));
    programs_set(r, "shoal_view.camera", columns(right, cross(back, right), back));
    programs_set(r, "shoal_view.lens", json_pack("[ffii]", zoom / aspect, zoom, 0, 0));
    programs_set(r, "shoal_view.centre", to_json(centre));
    programs_set(r, "shoal_view.radius", json_real(radius));
    programs_set(r, "shoal_view.size", json_real(size));
    /* The near plane follows the focus, and a target far beyond the particles must not push it past them. */
    programs_set(r, "shoal_view.focus", json_real(fmin(length(offset), 10 * fmax(length(centre), radius))));
    programs_set(r, "shoal_floor", json_real(json_number_at(r->view, "floor") - eye.y));

    /* The light moves with the camera, but over scenery it keeps its height. */
    vector up = scenery ? (vector){0, 1, 0} : cross(back, right);
    vector from = scenery ? (vector){-0.66, 0.7, 0.28} : (vector){-0.6, 0.68, 0.42};
    vector to_light = unit(along(along(along((vector){0}, from.x, right), from.y, up), from.z, cross(right, up)), up);
    vector across = unit(cross(up, to_light), right);
    programs_set(r, "shoal_view.up", to_json(up));
    programs_set(r, "shoal_view.light", columns(across, cross(to_light, across), to_light));
    return camera;
}

void camera_target(renderer *r, const uint32_t size[2], uint32_t picture_height) {
    double zoom = json_number_value(json_array_get(json_object_get(r->uniforms, "shoal_view.lens"), 1));
    programs_set(r, "shoal_view.samples", json_real((double)size[1] / picture_height));
    programs_set(r, "shoal_view.pixel", json_real(2 / (zoom * size[1])));
    programs_set(r, "shoal_target", json_pack("[ii]", (int)size[0], (int)size[1]));
}
