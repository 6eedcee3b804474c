#include "formats/bitmap.h"

#include <libexif/exif-data.h>
#include <spng.h>
#include <string.h>
#include <turbojpeg.h>

#define AUTO_PNG __attribute__((cleanup(close_png)))
#define AUTO_JPEG __attribute__((cleanup(close_jpeg)))
static void close_png(spng_ctx **png) { spng_ctx_free(*png); }
static void close_jpeg(tjhandle *jpeg) { tjDestroy(*jpeg); }

static bool is_png(const char *file, size_t size) { return size >= 4 && memcmp(file, "\x89PNG", 4) == 0; }

bool bitmap_recognises(const char *file, size_t size) {
    return is_png(file, size) || (size >= 3 && memcmp(file, "\xff\xd8\xff", 3) == 0);
}

static fault *damaged(const char *format, const char *cause) {
    return fault_new(FAULT_bad_image, "the %s is cut short or damaged: %s", format, cause);
}

static spng_ctx *open_png(const char *file, size_t size) {
    spng_ctx *png = memory_checked(spng_ctx_new(0));
    spng_set_png_buffer(png, file, size);
    spng_set_chunk_limits(png, 64 << 20, 64 << 20); /* Compressed text could take any memory. */
    return png;
}

static fault *measure_png(const char *file, size_t size, bitmap *b) {
    AUTO_PNG spng_ctx *png = open_png(file, size);
    struct spng_ihdr header;
    int error = spng_get_ihdr(png, &header);
    if (error) return damaged("PNG", spng_strerror(error));
    *b = (bitmap){header.width, header.height, 1, header.bit_depth == 16 ? 2 : 1};
    return NULL;
}

static int orientation_of(const char *file, size_t size) {
    ExifData *exif = memory_checked(exif_data_new_from_data((const unsigned char *)file, (unsigned)size));
    ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    int orientation = entry && entry->size >= 2 ? exif_get_short(entry->data, exif_data_get_byte_order(exif)) : 1;
    exif_data_unref(exif);
    return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

static fault *measure_jpeg(const char *file, size_t size, bitmap *b) {
    AUTO_JPEG tjhandle jpeg = memory_checked(tjInitDecompress());
    int width = 0, height = 0, sampling, space = TJCS_RGB;
    if (tjDecompressHeader3(jpeg, (const unsigned char *)file, size, &width, &height, &sampling, &space) != 0)
        return damaged("JPEG", tjGetErrorStr2(jpeg));
    if (!width || !height) return damaged("JPEG", "it holds no image");
    if (space == TJCS_CMYK || space == TJCS_YCCK)
        return fault_new(FAULT_bad_image, "the JPEG holds CMYK inks; save it as RGB");
    *b = (bitmap){(uint32_t)width, (uint32_t)height, orientation_of(file, size), 1};
    return NULL;
}

fault *bitmap_measure(const char *file, size_t size, bitmap *b) {
    return is_png(file, size) ? measure_png(file, size, b) : measure_jpeg(file, size, b);
}

fault *bitmap_decode(const char *file, size_t size, const bitmap *b, void *pixels) {
    if (is_png(file, size)) {
        AUTO_PNG spng_ctx *png = open_png(file, size);
        int error = spng_decode_image(png, pixels, (size_t)4 * b->width * b->height * (size_t)b->bytes,
                                      b->bytes == 2 ? SPNG_FMT_RGBA16 : SPNG_FMT_RGBA8, SPNG_DECODE_TRNS);
        return error ? damaged("PNG", spng_strerror(error)) : NULL;
    }
    /* Missing data is only a warning, after which the rest of the picture would be grey. */
    AUTO_JPEG tjhandle jpeg = memory_checked(tjInitDecompress());
    int error = tjDecompress2(jpeg, (const unsigned char *)file, size, pixels, (int)b->width, 0, (int)b->height,
                              TJPF_RGBA, TJFLAG_ACCURATEDCT | TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS);
    return error ? damaged("JPEG", tjGetErrorStr2(jpeg)) : NULL;
}
