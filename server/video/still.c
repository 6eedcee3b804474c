#include "video/still.h"

#include <spng.h>
#include <string.h>
#include <turbojpeg.h>
#include <zlib.h>

fault *still_png(const raster *r, blob *out) {
    spng_ctx *png = memory_checked(spng_ctx_new(SPNG_CTX_ENCODER));
    spng_set_option(png, SPNG_ENCODE_TO_BUFFER, 1);
    /* Runs in the differences between rows: as small as zlib's fastest level gives, and twice as fast on noise. */
    spng_set_option(png, SPNG_FILTER_CHOICE, SPNG_FILTER_CHOICE_UP);
    spng_set_option(png, SPNG_IMG_COMPRESSION_STRATEGY, Z_RLE);
    spng_set_ihdr(png,
                  &(struct spng_ihdr){r->width, r->height, .bit_depth = 8, .color_type = SPNG_COLOR_TYPE_TRUECOLOR});
    int error = spng_encode_image(png, NULL, 0, SPNG_FMT_PNG, SPNG_ENCODE_PROGRESSIVE | SPNG_ENCODE_FINALIZE);
    AUTO_FREE uint8_t *row = memory_new(3 * (size_t)r->width);
    for (const uint8_t *pixel = r->data; !error;) {
        for (size_t x = 0; x < r->width; x++, pixel += 4) memcpy(row + 3 * x, pixel, 3);
        error = spng_encode_row(png, row, 3 * (size_t)r->width);
    }
    size_t size = 0;
    AUTO_FREE void *file = error == SPNG_EOI ? spng_get_png_buffer(png, &size, &error) : NULL;
    spng_ctx_free(png);
    return file ? blob_append(out, file, size) : fault_new(FAULT_internal, "libspng: %s", spng_strerror(error));
}

fault *still_jpeg(const raster *r, int quality, blob *out) {
    tjhandle jpeg = memory_checked(tjInitCompress());
    const unsigned char *planes[3];
    int strides[3], width = (int)r->width, height = (int)r->height;
    for (int i = 0; i < 3; i++) {
        planes[i] = r->data + raster_plane_of(r, i).offset;
        strides[i] = (int)raster_plane_of(r, i).stride;
    }
    unsigned char *file = NULL;
    unsigned long size = 0;
    int error =
        r->kind == RASTER_RGBX
            ? tjCompress2(jpeg, r->data, width, 0, height, TJPF_RGBX, &file, &size, TJSAMP_444, quality, 0)
            : tjCompressFromYUVPlanes(jpeg, planes, width, strides, height, TJSAMP_420, &file, &size, quality, 0);
    fault *f = error ? fault_new(FAULT_internal, "libjpeg: %s", tjGetErrorStr2(jpeg)) : blob_append(out, file, size);
    tjFree(file);
    tjDestroy(jpeg);
    return f;
}
