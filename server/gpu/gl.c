#include "gpu/gl.h"

#include "base/clock.h"
#include "gpu/device.h"

#include <math.h>

static GLuint compile(GLenum stage, const char *source, char **log) {
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    GLint compiled = 0, length = 0;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (compiled) return shader;
    glGetShaderiv(shader, GL_INFO_LOG_LENGTH, &length);
    *log = memory_new((size_t)length + 1);
    glGetShaderInfoLog(shader, length, NULL, *log);
    glDeleteShader(shader);
    return 0;
}

bool gl_compiles(GLenum stage, const char *source, char **log) {
    GLuint shader = compile(stage, source, log);
    glDeleteShader(shader);
    return shader != 0;
}

static GLuint build(size_t count, const GLenum *stages, const char *const *sources, char **log) {
    GLuint program = glCreateProgram();
    for (size_t i = 0; i < count; i++) {
        GLuint shader = compile(stages[i], sources[i], log);
        if (!shader) {
            glDeleteProgram(program);
            return 0;
        }
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
    glLinkProgram(program);
    GLint linked = 0, length = 0;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (linked) return program;
    glGetProgramiv(program, GL_INFO_LOG_LENGTH, &length);
    *log = memory_new((size_t)length + 1);
    glGetProgramInfoLog(program, length, NULL, *log);
    glDeleteProgram(program);
    return 0;
}

GLuint gl_program(const char *source, char **log) {
    return build(1, (const GLenum[]){GL_COMPUTE_SHADER}, &source, log);
}

GLuint gl_drawing_program(const char *vertex, const char *fragment, char **log) {
    return build(2, (const GLenum[]){GL_VERTEX_SHADER, GL_FRAGMENT_SHADER}, (const char *[]){vertex, fragment}, log);
}

uint32_t gl_sampled_units(GLuint program) {
    GLint count = 0;
    uint32_t units = 0;
    glGetProgramiv(program, GL_ACTIVE_UNIFORMS, &count);
    for (GLint i = 0; i < count; i++) {
        GLint found[2], unit = 0;
        glGetProgramResourceiv(program, GL_UNIFORM, (GLuint)i, 2, (const GLenum[]){GL_TYPE, GL_LOCATION}, 2, NULL,
                               found);
        if (found[0] != GL_SAMPLER_2D && found[0] != GL_SAMPLER_3D) continue;
        glGetUniformiv(program, found[1], &unit);
        units |= 1U << (unit & 31);
    }
    return units;
}

GLuint gl_buffer_of(const void *bytes, size_t size) {
    GLuint buffer;
    glCreateBuffers(1, &buffer);
    glNamedBufferStorage(buffer, (GLsizeiptr)size, bytes, GL_DYNAMIC_STORAGE_BIT);
    return buffer;
}

GLuint gl_buffer(size_t size) {
    GLuint buffer = gl_buffer_of(NULL, size);
    gl_clear(buffer);
    gl_wait();
    return buffer;
}

void gl_clear(GLuint buffer) { glClearNamedBufferData(buffer, GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, NULL); }

fault *gl_readback_reserve(gl_readback *r, size_t size) {
    if (size <= r->size) return NULL;
    const GLbitfield access = GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    glDeleteBuffers(1, &r->buffer);
    glCreateBuffers(1, &r->buffer);
    glNamedBufferStorage(r->buffer, (GLsizeiptr)size, NULL, access | GL_CLIENT_STORAGE_BIT);
    r->size = 0;
    TRY(device_check());
    r->data = glMapNamedBufferRange(r->buffer, 0, (GLsizeiptr)size, access);
    if (r->data) r->size = size;
    return device_check();
}

gl_fence gl_fence_new(void) {
    gl_fence fence = {glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0), clock_now()};
    glFlush();
    return fence;
}

bool gl_fence_done(gl_fence *fence) {
    if (glClientWaitSync(fence->sync, 0, 0) == GL_TIMEOUT_EXPIRED) return false;
    glDeleteSync(fence->sync);
    return true;
}

double gl_fence_patience(const gl_fence *fence) { return fmin(fmax((clock_now() - fence->since) / 32, 30e-6), 2e-3); }

void gl_fence_wait(gl_fence *fence) {
    while (!gl_fence_done(fence)) {
        struct timespec pause = clock_span(gl_fence_patience(fence));
        nanosleep(&pause, NULL);
    }
}

void gl_wait(void) {
    gl_fence fence = gl_fence_new();
    gl_fence_wait(&fence);
}
