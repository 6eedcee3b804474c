#include "worker/shot.h"

#include "formats/picture.h"

enum { PARTICLES_WIDTH = 1280, PARTICLES_HEIGHT = 720 };
/* Of a picture of particles. A larger one would hold up the session for many seconds. */
enum { MAX_SOFTWARE_PIXELS = 1 << 23 };

raster shot_plan(const program *p, json_t *options, raster_kind kind) {
    uint32_t size[2] = {PARTICLES_WIDTH, PARTICLES_HEIGHT};
    if (p->model->picture) {
        engine_shape shape = engine_shape_of(p->engine, p->model->picture);
        size[0] = (uint32_t)shape.sizes[1];
        size[1] = (uint32_t)shape.sizes[0];
    }
    picture_scale(options, size);
    if (json_string_is(json_object_get(options, "format"), "vp8")) picture_shrink(size, PICTURE_MAX_VP8_SIDE);
    return (raster){.kind = kind, size[0], size[1]};
}

static double factor(json_t *options, const char *key) {
    return json_object_get(options, key) ? json_number_at(options, key) : 1;
}

fault *shot_start(const program *p, json_t *options, json_t *header, capture *c, const raster *planned) {
    const model_item *image = p->model->picture;
    json_t *own = json_object_get(options, "camera");
    render_view view = {planned->width,
                        planned->height,
                        own ? own : json_object_get(p->settings, "camera"),
                        factor(options, "size"),
                        factor(options, "brightness"),
                        options};
    if (!image && p->limits.software && planned->width * planned->height > MAX_SOFTWARE_PIXELS)
        return fault_new(FAULT_does_not_fit, "a software device draws at most %d pixels", MAX_SOFTWARE_PIXELS);
    GLuint texture = image ? engine_texture(p->engine, image) : 0;
    if (!image) TRY(render_draw(p->renderer, p->settings, view, header, &texture));
    return capture_start(c, texture, image, planned);
}
