/* The model's images on the device. */
#include "engine/state.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* By precision and channels. Three channels take the room of four, which shaders can write. */
static const GLenum formats[][4] = {
    [PRECISION_FLOAT] = {GL_R32F, GL_RG32F, GL_RGBA32F, GL_RGBA32F},
    [PRECISION_HALF] = {GL_R16F, GL_RG16F, GL_RGBA16F, GL_RGBA16F},
    [PRECISION_BYTE] = {GL_R8, GL_RG8, GL_RGBA8, GL_RGBA8},
};
static const GLenum layouts[] = {GL_RED, GL_RG, GL_RGB, GL_RGBA};

size_t textures_pixels(const texture *t) { return (size_t)t->size[0] * t->size[1] * t->size[2]; }

static GLenum format_of(const model_item *image, const texture *t) {
    return image->image.srgb ? GL_SRGB8_ALPHA8 : formats[t->precision][image->type.components - 1];
}

static size_t stored_channels(const model_item *image) {
    return image->type.components == 3 ? 4 : (size_t)image->type.components;
}

static size_t bytes_of(const model_item *image, const texture *t) {
    size_t bytes = (size_t)t->copy_count * textures_pixels(t) * stored_channels(image) * (4U >> t->precision);
    return t->mipmaps ? bytes + bytes / 3 : bytes;
}

size_t textures_bytes(const engine *e) {
    size_t total = 0;
    for (int i = 0; i < e->model->images.count; i++) total += bytes_of(&e->model->images.at[i], &e->textures[i]);
    return total;
}

static void zero(const texture *t, GLuint copy) {
    glClearTexImage(copy, 0, GL_RGBA, GL_FLOAT, NULL);
    if (t->mipmaps) glGenerateTextureMipmap(copy);
}

static void release(texture *t) {
    glDeleteTextures(STATE_COPIES, t->copies);
    memset(t->copies, 0, sizeof t->copies);
}

/* Gives `t`, which describes an image, zeroed copies of its own. */
static fault *allocate(const engine *e, const model_item *image, texture *t) {
    memset(t->copies, 0, sizeof t->copies);
    /* The driver moves an image's floats in one piece, whose size is an int. */
    if (4 * stored_channels(image) * textures_pixels(t) > INT32_MAX ||
        e->buffer_bytes + textures_bytes(e) + bytes_of(image, t) > e->kernels.limits.free_bytes / 20 * 19) {
        fault *f = fault_new(FAULT_does_not_fit,
                             "the image %s does not fit with %zu pixels: its floats must take less than 2 GiB, "
                             "and all images must fit the device's free memory",
                             image->name, textures_pixels(t));
        return fault_with(f, "field", json_string("size"));
    }
    GLsizei width = (GLsizei)t->size[0], height = (GLsizei)t->size[1], depth = (GLsizei)t->size[2];
    GLsizei levels = t->mipmaps ? 1 + ilogb(MAX(width, MAX(height, depth))) : 1;
    bool solid = image->image.dimensions == 3;
    glCreateTextures(solid ? GL_TEXTURE_3D : GL_TEXTURE_2D, t->copy_count, t->copies);
    fault *f = NULL;
    for (GLuint *copy = t->copies; copy < t->copies + t->copy_count && !f; copy++) {
        if (solid) glTextureStorage3D(*copy, levels, format_of(image, t), width, height, depth);
        else glTextureStorage2D(*copy, levels, format_of(image, t), width, height);
        if (image->type.components == 3) glTextureParameteri(*copy, GL_TEXTURE_SWIZZLE_A, GL_ONE);
        if (!(f = device_check())) zero(t, *copy);
    }
    if (f) release(t);
    return f;
}

/* Puts new copies in the place of an image's. */
static fault *replace(engine *e, int image, texture t) {
    TRY(allocate(e, &e->model->images.at[image], &t));
    release(&e->textures[image]);
    e->textures[image] = t;
    return NULL;
}

static void declared_size(const engine *e, const model_image *image, uint32_t size[3]) {
    const uint32_t session[3] = {(uint32_t)e->run.size[0], (uint32_t)e->run.size[1], 1};
    memcpy(size, image->size[0] ? image->size : session, sizeof session);
}

static bool needs_mipmaps(const model *m, int image) {
    bool needed = !m->foreign && m->images.at[image].image.sampler.filter == FILTER_MIPMAP;
    for (const model_pass *pass = m->passes; pass < m->passes + m->pass_count; pass++)
        for (const model_sampler *s = pass->samplers; s < pass->samplers + pass->sampler_count; s++)
            needed |= s->image == image && s->filter == FILTER_MIPMAP;
    return needed;
}

static void create_samplers(engine *e) {
    static const GLint filters[] = {
        [FILTER_NEAREST] = GL_NEAREST, [FILTER_LINEAR] = GL_LINEAR, [FILTER_MIPMAP] = GL_LINEAR_MIPMAP_LINEAR};
    static const GLenum axes[] = {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R};
    for (size_t filter = 0; filter < COUNT_OF(filters); filter++) {
        glCreateSamplers(2, e->samplers[filter]);
        for (int repeat = 0; repeat < 2; repeat++) {
            GLuint sampler = e->samplers[filter][repeat];
            glSamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, filters[filter]);
            glSamplerParameteri(sampler, GL_TEXTURE_MAG_FILTER, filters[MIN(filter, FILTER_LINEAR)]);
            for (size_t axis = 0; axis < COUNT_OF(axes); axis++)
                glSamplerParameteri(sampler, axes[axis], repeat ? GL_REPEAT : GL_CLAMP_TO_EDGE);
        }
    }
}

fault *textures_create(engine *e) {
    const model *m = e->model;
    if (!m->images.count) return NULL;
    create_samplers(e);
    glCreateFramebuffers(1, &e->framebuffer);
    glCreateVertexArrays(1, &e->vertex_array);
    for (int i = 0; i < m->images.count; i++) {
        const model_image *image = &m->images.at[i].image;
        texture t = {.copy_count = 1 + MIN(MAX(image->writes, image->generated), 2),
                     .precision = image->precision,
                     .mipmaps = needs_mipmaps(m, i)};
        declared_size(e, image, t.size);
        TRY(replace(e, i, t));
        e->run.half_images |= (uint32_t)(t.precision == PRECISION_HALF) << i;
    }
    return NULL;
}

void textures_destroy(engine *e) {
    for (int i = 0; i < MODEL_MAX_IMAGES; i++) release(&e->textures[i]);
    for (size_t filter = 0; filter < COUNT_OF(e->samplers); filter++) glDeleteSamplers(2, e->samplers[filter]);
    glDeleteFramebuffers(1, &e->framebuffer);
    glDeleteVertexArrays(1, &e->vertex_array);
}

static void bind_target(GLuint unit, GLuint copy) { glBindImageTextures(unit, 1, &copy); }

kernel_call textures_bind_blit(const engine *e, int image, GLuint target, uint32_t flags) {
    const model_item *item = &e->model->images.at[image];
    const texture *t = &e->textures[image];
    GLuint solid = item->image.dimensions == 3;
    glBindTextureUnit(solid, t->copies[e->now.images[image]]);
    glBindSampler(solid, e->samplers[FILTER_NEAREST][0]);
    bind_target(solid, target);
    bind_target(!solid, 0);
    return (kernel_call){(uint32_t)textures_pixels(t), .args = {flags | (solid ? SHOAL_BLIT_SOLID : 0), (uint32_t)image,
                                                                .z = (uint32_t)item->type.components}};
}

/* Refuses to give half precision to an image that holds larger values. */
static fault *check_narrowing(engine *e, int image) {
    e->run.half_images ^= 1U << image;
    engine_upload_run(e);
    json_auto_t *f = piece_begin(e, 0);
    kernel_call call = textures_bind_blit(e, image, 0, SHOAL_BLIT_CHECK);
    if (!f) f = piece_pass(e, KERNEL_BLIT, call.threads, call.args);
    if (!f) f = piece_finish(e, NULL);
    e->run.half_images ^= 1U << image;
    engine_upload_run(e);
    if (!f || fault_code_of(f) != FAULT_not_finite) return json_incref(f);
    const model_item *item = &e->model->images.at[image];
    AUTO_FREE char *path = check_path("params", item->image.half_if);
    return check_fault(path, "can't be true while %s holds values beyond 65504, the limit of half precision",
                       item->name);
}

fault *textures_configure(engine *e, json_t *params) {
    const model_items *images = &e->model->images;
    texture converted[MODEL_MAX_IMAGES] = {0};
    fault *f = NULL;
    for (int i = 0; i < images->count && !f; i++) {
        const char *choice = images->at[i].image.half_if;
        image_precision wanted =
            choice && json_is_true(json_object_get(params, choice)) ? PRECISION_HALF : PRECISION_FLOAT;
        if (!choice || wanted == e->textures[i].precision) continue;
        /* Before the first parameters, the image holds nothing. */
        if (wanted == PRECISION_HALF && e->params && (f = check_narrowing(e, i))) break;
        converted[i] = e->textures[i];
        converted[i].precision = wanted;
        if (!(f = allocate(e, &images->at[i], &converted[i])))
            f = piece_aside(e, KERNEL_BLIT,
                            textures_bind_blit(e, i, converted[i].copies[e->now.images[i]], SHOAL_BLIT_STORE));
    }
    for (int i = 0; i < images->count; i++) {
        if (!converted[i].copy_count) continue;
        release(f ? &converted[i] : &e->textures[i]);
        if (f) continue;
        e->textures[i] = converted[i];
        e->run.half_images ^= 1U << i;
        textures_written(e, i);
    }
    return f;
}

fault *textures_clear(engine *e) {
    for (int i = 0; i < e->model->images.count; i++) {
        texture *t = &e->textures[i], declared = *t;
        declared_size(e, &e->model->images.at[i].image, declared.size);
        if (memcmp(declared.size, t->size, sizeof t->size) != 0) TRY(replace(e, i, declared));
        else zero(t, t->copies[e->now.images[i]]);
        t->given = false;
    }
    return NULL;
}

fault *engine_reshape(engine *e, const model_item *image, engine_shape shape) {
    int index = (int)(image - e->model->images.at);
    texture t = e->textures[index];
    for (int axis = 0; axis < shape.rank; axis++) t.size[axis] = (uint32_t)shape.sizes[shape.rank - 1 - axis];
    return replace(e, index, t);
}

image_precision engine_precision_of(const engine *e, const model_item *image) {
    return e->textures[image - e->model->images.at].precision;
}

void textures_bind(const engine *e, const model_pass *pass) {
    const model *m = e->model;
    if (m->arrays.count) glBindBufferBase(GL_SHADER_STORAGE_BUFFER, SHOAL_ARRAYS, e->arrays[e->now.arrays]);
    int count = pass ? pass->sampler_count : m->images.count;
    if (!count) return;
    GLuint textures[MODEL_MAX_IMAGES] = {0}, samplers[MODEL_MAX_IMAGES] = {0};
    for (int unit = 0; unit < count; unit++) {
        model_sampler s = pass ? pass->samplers[unit] : m->images.at[unit].image.sampler;
        if (s.image < 0) continue;
        textures[unit] = e->textures[s.image].copies[e->now.images[s.image]];
        samplers[unit] = e->samplers[s.filter][s.repeat];
    }
    /* The first call empties each unit of the other kind of texture. */
    glBindTextures(0, count, NULL);
    glBindTextures(0, count, textures);
    glBindSamplers(0, count, samplers);
}

void textures_bind_targets(const engine *e, const kernel *k, const copies *targets) {
    const model_pass *pass = k->pass;
    GLenum attachments[MODEL_MAX_TARGETS];
    for (int i = 0; i < (k->fragment ? MODEL_MAX_TARGETS : pass->target_count); i++) {
        int image = pass->targets[i];
        GLuint copy = i < pass->target_count ? e->textures[image].copies[targets->images[image]] : 0;
        attachments[i] = GL_COLOR_ATTACHMENT0 + (GLenum)i;
        if (k->fragment) glNamedFramebufferTexture(e->framebuffer, attachments[i], copy, 0);
        else bind_target((GLuint)i, copy);
    }
    if (!k->fragment) return;
    glNamedFramebufferDrawBuffers(e->framebuffer, pass->target_count, attachments);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, e->framebuffer);
    glBindVertexArray(e->vertex_array);
}

void textures_written(const engine *e, int image) {
    const texture *t = &e->textures[image];
    if (t->mipmaps) glGenerateTextureMipmap(t->copies[e->now.images[image]]);
}

void textures_write(engine *e, int image, const void *values) {
    const model_item *item = &e->model->images.at[image];
    const texture *t = &e->textures[image];
    GLuint copy = t->copies[e->now.images[image]];
    GLsizei width = (GLsizei)t->size[0], height = (GLsizei)t->size[1], depth = (GLsizei)t->size[2];
    GLenum layout = layouts[item->type.components - 1];
    if (item->image.dimensions == 3)
        glTextureSubImage3D(copy, 0, 0, 0, 0, width, height, depth, layout, GL_FLOAT, values);
    else glTextureSubImage2D(copy, 0, 0, 0, width, height, layout, GL_FLOAT, values);
    textures_written(e, image);
}

void textures_read(const engine *e, int image, int components) {
    const texture *t = &e->textures[image];
    glBindBuffer(GL_PIXEL_PACK_BUFFER, e->downloads.buffer);
    glGetTextureImage(t->copies[e->now.images[image]], 0, layouts[components - 1], GL_FLOAT,
                      (GLsizei)(4 * (size_t)components * textures_pixels(t)), NULL);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
}
