#include "gpu/gl.h"

#include "base/clock.h"
#include "gpu/device.h"

#include <math.h>

GLuint gl_program(const char *source, char **log) {
    GLuint program = glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source);
    GLint linked = 0, length = 0;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (linked) return program;
    glGetProgramiv(program, GL_INFO_LOG_LENGTH, &length);
    *log = memory_new((size_t)length + 1);
    glGetProgramInfoLog(program, length, NULL, *log);
    glDeleteProgram(program);
    return 0;
}

GLuint gl_buffer(size_t size) {
    GLuint buffer;
    glCreateBuffers(1, &buffer);
    glNamedBufferStorage(buffer, (GLsizeiptr)size, NULL, GL_DYNAMIC_STORAGE_BIT);
    gl_clear(buffer);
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
