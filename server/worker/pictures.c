#include "worker/pictures.h"

#include "base/clock.h"
#include "base/pool.h"
#include "video/still.h"
#include "worker/report.h"
#include "worker/shot.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/param.h>

enum { MAX_QUEUED_BYTES = 256 << 20, MAX_VP8_PIXELS = 1 << 27 };

typedef struct {
    pool_job base;
    json_int_t id;
    pictures *owner;
    json_t *result;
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

static void conclude(pool_job *base) {
    AUTO_FREE job *j = (job *)base;
    pictures *p = j->owner;
    json_auto_t *result = j->result;
    AUTO_BLOB blob *out = j->out;
    p->queued_bytes -= raster_bytes(&j->raster);
    p->encode_seconds = j->seconds;
    p->key_frames += j->encoder && j->frame.key;
    free(j->raster.data);
    json_object_set_new(json_object_get(result, "header"), "key", json_boolean(!j->encoder || j->frame.key));
    json_object_update_new(result, json_pack("{sIsb}", "size", (json_int_t)(out->size - j->start), "coarse",
                                             j->encoder && !j->frame.sharp));
    report_answer(j->id, j->failure, result, j->streamed ? NULL : out);
}

static void free_job(pool_job *base) { free(base); }

static void destroy_encoder(pool_job *base) {
    vp8_destroy(((job *)base)->encoder);
    malloc_trim(0); /* Each thread's heap would keep tens of megabytes. */
}

static size_t feed_of(json_t *request) { return json_whole_at(request, "feed") % PICTURE_MAX_FEEDS; }

/* A download keeps its colour at full resolution, because models draw lines one pixel wide. */
static raster_kind kind_for(json_t *request, bool streamed) {
    if (json_string_is(json_object_get(request, "format"), "vp8")) return RASTER_LIMITED;
    return streamed ? RASTER_FULL : RASTER_RGBX;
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

static fault *draw(pictures *p, runner *r, json_t *request, json_t *header, raster *picture) {
    TRY(shot_start(&r->program, request, header, &p->capture, picture));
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
    TRY(picture_check(r->program.model, request, ""));
    raster picture = shot_plan(&r->program, request, kind_for(request, frame));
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
    *j = (job){.base = {.run = encode, .done = conclude, .series = encoder},
               .owner = p,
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

void pictures_forget(pictures *p, json_t *request) {
    size_t feed = feed_of(request);
    p->feeds[feed].pixels = 0;
    job *j = memory_new(sizeof *j);
    j->encoder = &p->feeds[feed].encoder;
    j->base = (pool_job){.run = destroy_encoder, .done = free_job, .series = j->encoder};
    pool_submit(&j->base);
}

json_t *pictures_stats(const pictures *p) {
    return json_pack("{sIsIsisoso}", "drawn", (json_int_t)p->drawn, "key_frames", (json_int_t)p->key_frames, "encoders",
                     (int)count_encoders(p), "capture_ms", json_milliseconds(p->capture_seconds), "encode_ms",
                     json_milliseconds(p->encode_seconds));
}
