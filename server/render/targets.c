/* The buffers and textures that pictures are drawn into. */
#include "render/state.h"

#include <math.h>
#include <sys/param.h>

/* Solids have hard edges, so they get two samples a pixel each way, as far as they stay within this many in all. */
#define GPU_SAMPLES 9e6
#define SOFTWARE_SAMPLES 1.1e6
/* Enough for the widest blur in kernels/draw/finish.glsl. */
enum { MAX_LEVELS = 7 };

void targets_fill(const renderer *r, buffer_id id, size_t size, uint32_t fill) {
    glClearNamedBufferSubData(r->buffers[id], GL_R32UI, 0, (GLsizeiptr)size, GL_RED_INTEGER, GL_UNSIGNED_INT, &fill);
}

fault *targets_buffer(renderer *r, buffer_id id, size_t size, uint32_t fill) {
    if (size > r->limits.max_block)
        return fault_new(FAULT_does_not_fit, "this device's storage blocks are too small for a picture of this size");
    if (size > r->buffer_sizes[id]) {
        glDeleteBuffers(1, &r->buffers[id]);
        r->buffers[id] = gl_buffer(size);
        r->buffer_sizes[id] = 0;
        TRY(device_check());
        targets_fill(r, id, r->buffer_sizes[id] = size, fill);
    }
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, ENGINE_FREE_BINDING + id, r->buffers[id]);
    return NULL;
}

static GLsizei count_levels(const uint32_t size[2]) { return MIN(1 + ilogb(MAX(size[0], size[1])), MAX_LEVELS); }

static GLuint new_texture(GLenum format, const uint32_t size[2], bool mipmaps) {
    GLuint texture;
    glCreateTextures(GL_TEXTURE_2D, 1, &texture);
    glTextureStorage2D(texture, mipmaps ? count_levels(size) : 1, format, (GLsizei)size[0], (GLsizei)size[1]);
    glTextureParameteri(texture, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTextureParameteri(texture, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTextureParameteri(texture, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return texture;
}

static void release(targets *t) {
    glDeleteTextures(4, (const GLuint[]){t->picture, t->depth, t->glow, t->output});
    *t = (targets){0};
}

static targets *choose(renderer *r, render_view view) {
    targets *oldest = r->targets;
    for (targets *t = r->targets; t < r->targets + STATE_TARGETS; t++) {
        if (t->size[0] == view.width && t->size[1] == view.height) return t;
        if (t->used < oldest->used) oldest = t;
    }
    release(oldest);
    double most = r->limits.software ? SOFTWARE_SAMPLES : GPU_SAMPLES;
    double samples = fmax(fmin(sqrt(most / view.width / view.height), 2), 1);
    samples = fmin(samples, (double)MODEL_MAX_SIDE / MAX(view.width, view.height));
    *oldest = (targets){{view.width, view.height},
                        .solid_size = {(uint32_t)(samples * view.width), (uint32_t)(samples * view.height)}};
    return oldest;
}

static void create_shared(renderer *r) {
    r->shadow = new_texture(GL_DEPTH_COMPONENT32F, (const uint32_t[]){SHOAL_SHADOW_SIZE, SHOAL_SHADOW_SIZE}, false);
    glTextureParameteri(r->shadow, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    r->density = new_texture(GL_RGBA16F, (const uint32_t[]){SHOAL_DENSITY_SIZE, SHOAL_DENSITY_SIZE}, false);
    glCreateFramebuffers(1, &r->framebuffer);
    glCreateVertexArrays(1, &r->empty_vertex_array);
}

fault *targets_for(renderer *r, render_view view, const targets **out) {
    if (!r->framebuffer) create_shared(r);
    targets *t = choose(r, view);
    form f = r->scene.form;
    *out = t;
    t->used = ++r->pictures;
    if (!t->output) t->output = new_texture(GL_RGBA8, t->size, false);
    if (!t->glow && f == FORM_GLOW) t->glow = new_texture(GL_RGBA16F, t->size, true);
    if (!t->depth && f >= FORM_MESH) t->depth = new_texture(GL_DEPTH_COMPONENT32F, t->solid_size, false);
    if (!t->picture && has_solids(r)) t->picture = new_texture(GL_RGBA16F, t->solid_size, true);
    fault *failure = device_check();
    if (failure) release(t);
    TRY(failure);
    glBindTextures(ENGINE_FREE_UNIT, UNIT_SOURCE, (const GLuint[]){r->shadow, r->density, t->picture, t->glow});
    return NULL;
}

void targets_attach(const renderer *r, GLuint color, GLuint depth, const uint32_t size[2]) {
    glNamedFramebufferTexture(r->framebuffer, GL_COLOR_ATTACHMENT0, color, 0);
    glNamedFramebufferTexture(r->framebuffer, GL_DEPTH_ATTACHMENT, depth, 0);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, r->framebuffer);
    glViewport(0, 0, (GLsizei)size[0], (GLsizei)size[1]);
}

void targets_detach(const renderer *r) {
    targets_attach(r, 0, 0, (const uint32_t[]){1, 1});
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
}

/* The driver's own way would take the graphics pipeline, which is slow on some large GPUs. */
fault *targets_make_mipmaps(renderer *r, GLuint texture, const uint32_t size[2]) {
    glBindTextureUnit(ENGINE_FREE_UNIT + UNIT_SOURCE, texture);
    for (GLsizei level = 1; level < count_levels(size); level++) {
        glBindImageTexture(0, texture, level, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA16F);
        programs_set(r, "shoal_level", json_integer(level));
        TRY(programs_run_over(r, PROGRAM_HALVE,
                              (const uint32_t[]){MAX(size[0] >> level, 1), MAX(size[1] >> level, 1)}));
    }
    return NULL;
}

void targets_destroy(renderer *r) {
    for (int i = 0; i < STATE_TARGETS; i++) release(&r->targets[i]);
    glDeleteBuffers(BUFFER_COUNT, r->buffers);
    glDeleteBuffers(1, &r->samples.buffer);
    glDeleteTextures(2, (const GLuint[]){r->shadow, r->density});
    glDeleteFramebuffers(1, &r->framebuffer);
    glDeleteVertexArrays(1, &r->empty_vertex_array);
}
