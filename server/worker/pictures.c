#include "worker/pictures.h"

#include "base/clock.h"
#include "base/pool.h"
#include "video/still.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/param.h>

enum { PARTICLES_WIDTH = 1280, PARTICLES_HEIGHT = 720 };
enum { MAX_QUEUED_BYTES = 256 << 20, MAX_VP8_PIXELS = 1 << 27 };
/* Of a picture of particles. A larger one would hold up the session for many seconds. */
enum { MAX_SOFTWARE_PIXELS = 1 << 23 };

typedef struct {
    pool_job base;
    json_int_t id;
    json_t *result; /* NULL if nothing is to be answered. */
    raster raster;
    int quality; /* Of a JPEG; otherwise 0. */
    vp8 **encoder;
    vp8_frame frame;
    blob *out;
    bool streamed;
    size_t start; /* Of the picture in `out`. */
    fault *failure;
    double seconds;
} job;

static void encode(pool_job *base) {
    job *j = (job *)base;
    double start = clock_now();
    j->failure = j->encoder   ? vp8_encode(j->encoder, &j->raster, &j->frame, j->out)
                 : j->quality ? still_jpeg(&j->raster, j->quality, j->out)
                              : still_png(&j->raster, j->out);
    j->seconds = clock_now() - start;
}

static void destroy_encoder(pool_job *base) {
    vp8_destroy(((job *)base)->encoder);
    malloc_trim(0); /* Each thread's heap would keep tens of megabytes. */
}

static size_t feed_of(json_t *request) { return json_whole_at(request, "feed") % PICTURE_MAX_FEEDS; }

static raster plan(const program *p, json_t *request, bool streamed) {
    bool video = json_string_is(json_object_get(request, "format"), "vp8");
    uint32_t size[2] = {PARTICLES_WIDTH, PARTICLES_HEIGHT};
    if (p->model->picture) {
        engine_shape shape = engine_shape_of(p->engine, p->model->picture);
        size[0] = (uint32_t)shape.sizes[1];
        size[1] = (uint32_t)shape.sizes[0];
    }
    picture_scale(request, size);
    if (video) picture_shrink(size, PICTURE_MAX_VP8_SIDE);
    /* A download keeps its colour at full resolution, because models draw lines one pixel wide. */
    return (raster){.kind = video ? RASTER_LIMITED : streamed ? RASTER_FULL : RASTER_RGBX, size[0], size[1]};
}

/* An encoder holds several pictures of its size. */
static fault *reserve_encoder(pictures *p, size_t feed, const raster *planned) {
    size_t pixels = (size_t)planned->width * planned->height, total = pixels;
    for (size_t i = 0; i < PICTURE_MAX_FEEDS; i++) total += i == feed ? 0 : p->feeds[i].pixels;
    if (total > MAX_VP8_PIXELS)
        return fault_new(FAULT_too_many, "a session's vp8 streams may have %d pixels in all", MAX_VP8_PIXELS);
    p->feeds[feed].pixels = pixels;
    return NULL;
}

static double factor(json_t *request, const char *key) {
    return json_object_get(request, key) ? json_number_at(request, key) : 1;
}

static fault *draw(pictures *p, runner *r, json_t *request, json_t *header, raster *picture) {
    const program *shown = &r->program;
    const model_item *image = shown->model->picture;
    json_t *own = json_object_get(request, "camera");
    render_view view = {picture->width, picture->height, own ? own : json_object_get(shown->settings, "camera"),
                        factor(request, "size"), factor(request, "brightness")};
    if (!image && r->limits.software && picture->width * picture->height > MAX_SOFTWARE_PIXELS)
        return fault_new(FAULT_does_not_fit, "a software device draws at most %d pixels", MAX_SOFTWARE_PIXELS);
    GLuint texture = image ? engine_texture(shown->engine, image) : 0;
    if (!image) TRY(render_draw(shown->renderer, shown->settings, view, header, &texture));
    TRY(capture_start(&p->capture, texture, image, picture));
    runner_step_meanwhile(r);
    return capture_finish(&p->capture, picture);
}

static unsigned count_encoders(const pictures *p) {
    unsigned encoders = 0;
    for (size_t i = 0; i < PICTURE_MAX_FEEDS; i++) encoders += p->feeds[i].pixels > 0;
    return encoders;
}

/* An encoder's threads spin while they wait for each other, so it gets several only while there are cores to spare. */
static vp8_frame frame_for(const pictures *p, json_t *request, double time) {
    return (vp8_frame){.bitrate = json_number_at(request, "bitrate"),
                       .fps = json_number_at(request, "fps"),
                       .cores = pool_cores() / 2 / MAX(count_encoders(p), 1),
                       .time = time,
                       .key = json_is_true(json_object_get(request, "key")),
                       .sharp = json_is_true(json_object_get(request, "sharp"))};
}

bool pictures_have_room(const pictures *p) { return p->queued_bytes < MAX_QUEUED_BYTES; }

fault *pictures_start(pictures *p, runner *r, json_t *request, json_t *result, blob **frame) {
    json_t *header = json_object_get(result, "header");
    double start = clock_now();
    TRY(picture_check(r->program.model));
    raster picture = plan(&r->program, request, frame);
    if (picture.kind == RASTER_LIMITED) TRY(reserve_encoder(p, feed_of(request), &picture));
    AUTO_BLOB blob *file = NULL;
    if (!frame) TRY(blob_create(&file));
    fault *f = draw(p, r, request, header, &picture);
    if (fault_code_of(f) == FAULT_does_not_fit)
        fault_with(
            f, "message",
            json_sprintf("a picture of %u x %u doesn't fit: %s", picture.width, picture.height, fault_message(f)));
    TRY(f);
    json_object_update_new(header, json_pack("{sisi}", "width", (int)picture.width, "height", (int)picture.height));

    blob **out = frame ? frame : &file;
    vp8 **encoder = picture.kind == RASTER_LIMITED ? &p->feeds[feed_of(request)].encoder : NULL;
    job *j = memory_new(sizeof *j);
    *j = (job){.base = {.run = encode, .series = encoder},
               .id = json_integer_value(json_object_get(request, "id")),
               .result = json_incref(result),
               .raster = picture,
               .quality = (int)json_whole_at(request, "quality"),
               .encoder = encoder,
               .frame = frame_for(p, request, start),
               .out = *out,
               .streamed = frame,
               .start = (*out)->size};
    *out = NULL;
    p->drawn++;
    p->queued_bytes += raster_bytes(&picture);
    p->capture_seconds = clock_now() - start;
    pool_submit(&j->base);
    return NULL;
}

static pictures_answer conclude(pictures *p, job *j) {
    p->queued_bytes -= raster_bytes(&j->raster);
    p->encode_seconds = j->seconds;
    p->key_frames += j->encoder && j->frame.key;
    free(j->raster.data);
    json_object_set_new(json_object_get(j->result, "header"), "key", json_boolean(!j->encoder || j->frame.key));
    json_object_update_new(j->result, json_pack("{sIsb}", "size", (json_int_t)(j->out->size - j->start), "coarse",
                                                j->encoder && !j->frame.sharp));
    if (j->streamed) blob_free(&j->out);
    return (pictures_answer){json_pack("{sIso*so}", "id", j->id, "error", j->failure, "result", j->result), j->out};
}

bool pictures_collect(pictures *p, pictures_answer *answer) {
    for (;;) {
        AUTO_FREE job *j = (job *)pool_collect();
        if (!j) return false;
        if (!j->result) continue;
        *answer = conclude(p, j);
        return true;
    }
}

void pictures_forget(pictures *p, json_t *request) {
    size_t feed = feed_of(request);
    p->feeds[feed].pixels = 0;
    job *j = memory_new(sizeof *j);
    j->encoder = &p->feeds[feed].encoder;
    j->base = (pool_job){.run = destroy_encoder, .series = j->encoder};
    pool_submit(&j->base);
}

json_t *pictures_stats(const pictures *p) {
    return json_pack("{sIsIsisoso}", "drawn", (json_int_t)p->drawn, "key_frames", (json_int_t)p->key_frames, "encoders",
                     (int)count_encoders(p), "capture_ms", json_milliseconds(p->capture_seconds), "encode_ms",
                     json_milliseconds(p->encode_seconds));
}
