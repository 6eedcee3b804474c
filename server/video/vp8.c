#include "video/vp8.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <vpx/vp8cx.h>

enum { TICKS_PER_SECOND = 1000000 };
/* On libvpx's scale of 0 to 63. */
enum { FINEST = 2, SHARP = 6, COARSEST = 63 };
enum { SPEED = 6, LONE_THREAD_SPEED = 12, MAX_THREADS = 4, PIXELS_PER_THREAD = 200000 };
/* A frame after a longer gap gets no more bits for it, because it would hold up those behind it. */
#define MAX_FRAME_SECONDS 0.25

struct vp8 {
    vpx_codec_ctx_t codec;
    vpx_codec_enc_cfg_t config;
    vpx_codec_pts_t ticks;
    double time;
};

static fault *failure(vpx_codec_err_t error) {
    if (error == VPX_CODEC_OK) return NULL;
    return fault_new(error == VPX_CODEC_MEM_ERROR ? FAULT_overloaded : FAULT_internal, "libvpx: %s",
                     vpx_codec_err_to_string(error));
}

static unsigned kilobits(const vp8_frame *frame) { return (unsigned)(frame->bitrate / 1000); }

/* No frame is delayed, dropped or scaled, and there are no key frames unless asked for. */
static fault *start(vp8 *v, const raster *r, const vp8_frame *frame) {
    vpx_codec_enc_cfg_t *c = &v->config;
    TRY(failure(vpx_codec_enc_config_default(vpx_codec_vp8_cx(), c, 0)));
    c->g_w = r->width;
    c->g_h = r->height;
    c->g_timebase = (vpx_rational_t){1, TICKS_PER_SECOND};
    c->g_threads = MAX(MIN(MIN(frame->cores, r->width * r->height / PIXELS_PER_THREAD), MAX_THREADS), 1);
    c->g_lag_in_frames = 0;
    c->kf_mode = VPX_KF_DISABLED;
    c->rc_end_usage = VPX_CBR;
    c->rc_target_bitrate = kilobits(frame);
    c->rc_dropframe_thresh = 0;
    c->rc_min_quantizer = FINEST;
    c->rc_max_quantizer = COARSEST;
    c->rc_buf_sz = 500;
    c->rc_buf_initial_sz = c->rc_buf_optimal_sz = 300;
    TRY(failure(vpx_codec_enc_init(&v->codec, vpx_codec_vp8_cx(), c, 0)));
    /* A negative speed is fixed, where a positive one would follow the clock. */
    vpx_codec_control(&v->codec, VP8E_SET_CPUUSED, c->g_threads > 1 ? -SPEED : -LONE_THREAD_SPEED);
    vpx_codec_control(&v->codec, VP8E_SET_TOKEN_PARTITIONS, VP8_FOUR_TOKENPARTITION);
    return NULL;
}

static fault *tune(vp8 *v, const vp8_frame *frame) {
    unsigned coarsest = frame->sharp ? SHARP : COARSEST;
    if (v->config.rc_target_bitrate == kilobits(frame) && v->config.rc_max_quantizer == coarsest) return NULL;
    v->config.rc_target_bitrate = kilobits(frame);
    v->config.rc_max_quantizer = coarsest;
    return failure(vpx_codec_enc_config_set(&v->codec, &v->config));
}

/* The time whose bits the frame may spend. A sharp one gets a second, or those after it would have to pay for it. */
static unsigned long duration(const vp8 *v, const vp8_frame *frame) {
    double seconds = frame->sharp ? 1 : fmin(fmax(frame->time - v->time, 0.5 / frame->fps), MAX_FRAME_SECONDS);
    return (unsigned long)(seconds * TICKS_PER_SECOND);
}

static fault *compress(vp8 *v, const raster *r, vp8_frame *frame, blob *out) {
    vpx_image_t image;
    vpx_img_wrap(&image, VPX_IMG_FMT_I420, r->width, r->height, 1, r->data);
    for (int i = 0; i < 3; i++) {
        image.planes[i] = r->data + raster_plane_of(r, i).offset;
        image.stride[i] = (int)raster_plane_of(r, i).stride;
    }
    unsigned long ticks = duration(v, frame);
    TRY(failure(
        vpx_codec_encode(&v->codec, &image, v->ticks, ticks, frame->key ? VPX_EFLAG_FORCE_KF : 0, VPX_DL_REALTIME)));
    v->ticks += (vpx_codec_pts_t)ticks;
    v->time = frame->time;
    const vpx_codec_cx_pkt_t *packet = vpx_codec_get_cx_data(&v->codec, &(vpx_codec_iter_t){NULL});
    if (!packet) return fault_new(FAULT_internal, "libvpx dropped a frame");
    int quantizer = 0;
    vpx_codec_control(&v->codec, VP8E_GET_LAST_QUANTIZER_64, &quantizer);
    frame->sharp |= quantizer <= SHARP;
    frame->key = packet->data.frame.flags & VPX_FRAME_IS_KEY;
    return blob_append(out, packet->data.frame.buf, packet->data.frame.sz);
}

fault *vp8_encode(vp8 **v, const raster *r, vp8_frame *frame, blob *out) {
    fault *f = NULL;
    if (*v && ((*v)->config.g_w != r->width || (*v)->config.g_h != r->height)) vp8_destroy(v);
    if (!*v) f = start(*v = memory_new(sizeof **v), r, frame);
    if (!f) f = tune(*v, frame);
    if (!f) f = compress(*v, r, frame, out);
    if (f) vp8_destroy(v);
    return f;
}

void vp8_destroy(vp8 **v) {
    if (*v) vpx_codec_destroy(&(*v)->codec);
    free(*v);
    *v = NULL;
}
