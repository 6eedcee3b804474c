/* The meshes' texture. It is a copy of its file or image, in sRGB bytes so that its mipmaps average light. */
#include "base/clock.h"
#include "render/state.h"

#include <math.h>
#include <sys/param.h>

/* Every browser takes a texture of this side. */
enum { MAX_SENT_SIDE = 4096 };

static fault *allocate(skin *t, const size_t sizes[2]) {
    if (t->size[0] == (GLsizei)sizes[1] && t->size[1] == (GLsizei)sizes[0]) return NULL;
    GLsizei width = (GLsizei)sizes[1], height = (GLsizei)sizes[0];
    glDeleteTextures(1, &t->texture);
    t->size[0] = 0;
    glCreateTextures(GL_TEXTURE_2D, 1, &t->texture);
    glTextureStorage2D(t->texture, 1 + ilogb(MAX(width, height)), GL_SRGB8_ALPHA8, width, height);
    glTextureParameteri(t->texture, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTextureParameteri(t->texture, GL_TEXTURE_MAG_FILTER, t->nearest ? GL_NEAREST : GL_LINEAR);
    glTextureParameteri(t->texture, GL_TEXTURE_WRAP_S, t->repeat ? GL_REPEAT : GL_CLAMP_TO_EDGE);
    glTextureParameteri(t->texture, GL_TEXTURE_WRAP_T, t->repeat ? GL_REPEAT : GL_CLAMP_TO_EDGE);
    if (t->grey)
        glTextureParameteriv(t->texture, GL_TEXTURE_SWIZZLE_RGBA, (const GLint[]){GL_RED, GL_RED, GL_RED, GL_ONE});
    TRY(device_check());
    t->size[0] = width;
    t->size[1] = height;
    return NULL;
}

void texture_create(renderer *r) {
    const model_item *image = model_find(&r->model->images, json_string_at(r->view, "texture"));
    r->skin = (skin){.present = json_object_get(r->view, "texture"),
                     .image = image,
                     .version = clock_now(),
                     .repeat = !image || image->image.sampler.repeat,
                     .nearest = image && image->image.sampler.filter == FILTER_NEAREST,
                     .grey = image && image->type.components == 1};
}

fault *render_load_texture(renderer *r, const size_t sizes[2], const float *rgb) {
    skin *t = &r->skin;
    TRY(allocate(t, sizes));
    glTextureSubImage2D(t->texture, 0, 0, 0, t->size[0], t->size[1], GL_RGB, GL_FLOAT, rgb);
    glGenerateTextureMipmap(t->texture);
    return device_check();
}

void render_note_change(renderer *r, const model_item *image) {
    if (r && r->skin.image && (!image || image == r->skin.image)) r->skin.version = clock_now();
}

static bool moves(const skin *t) {
    return t->image && (t->image->image.writes || t->image->image.rendered || t->image->image.keyboard);
}

json_t *texture_json(const renderer *r) {
    const skin *t = &r->skin;
    if (!t->present) return NULL;
    return json_pack("{sfsbsb}", "version", moves(t) ? clock_now() : t->version, "repeat", t->repeat, "nearest",
                     t->nearest);
}

/* The copy clamps and rounds the values, and converts no colours. */
static fault *follow_image(renderer *r) {
    skin *t = &r->skin;
    if (!t->image || (t->copied == t->version && !moves(t))) return NULL;
    TRY(allocate(t, engine_shape_of(r->engine, t->image).sizes));
    GLuint ends[2];
    glCreateFramebuffers(2, ends);
    glNamedFramebufferTexture(ends[0], GL_COLOR_ATTACHMENT0, engine_texture(r->engine, t->image), 0);
    glNamedFramebufferTexture(ends[1], GL_COLOR_ATTACHMENT0, t->texture, 0);
    glMemoryBarrier(GL_FRAMEBUFFER_BARRIER_BIT);
    glBlitNamedFramebuffer(ends[0], ends[1], 0, 0, t->size[0], t->size[1], 0, 0, t->size[0], t->size[1],
                           GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glDeleteFramebuffers(2, ends);
    glGenerateTextureMipmap(t->texture);
    t->copied = t->version;
    return device_check();
}

fault *texture_bind(renderer *r) {
    TRY(follow_image(r));
    glBindTextureUnit(ENGINE_FREE_UNIT + UNIT_TEXTURE, r->skin.texture);
    programs_set(r, "shoal_texture", json_integer(ENGINE_FREE_UNIT + UNIT_TEXTURE));
    return NULL;
}

fault *render_read_texture(renderer *r, uint32_t size[2], uint32_t **pixels) {
    const skin *t = &r->skin;
    TRY(follow_image(r));
    int level = 0;
    while (MAX(t->size[0], t->size[1]) >> level > MAX_SENT_SIDE) level++;
    size_t width = size[0] = (uint32_t)MAX(t->size[0] >> level, 1),
           height = size[1] = (uint32_t)MAX(t->size[1] >> level, 1);
    AUTO_FREE uint32_t *upwards = memory_new(4 * width * height);
    glGetTextureImage(t->texture, level, GL_RGBA, GL_UNSIGNED_BYTE, (GLsizei)(4 * width * height), upwards);
    uint32_t *out = *pixels = memory_new(4 * width * height);
    for (size_t y = height; y--;)
        for (const uint32_t *in = upwards + y * width; in < upwards + (y + 1) * width; in++)
            *out++ = t->grey ? (*in & 0xff) * 0x010101 : *in;
    return device_check();
}

void texture_destroy(renderer *r) { glDeleteTextures(1, &r->skin.texture); }
