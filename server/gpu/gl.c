#include "gpu/gl.h"

#include "base/clock.h"
#include "gpu/device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

typedef struct shared_program {
    char *key;
    GLuint program;
    size_t users;
    LIST_ENTRY(shared_program) entry;
} shared_program;

static LIST_HEAD(, shared_program) programs = LIST_HEAD_INITIALIZER(programs);
#include <string.h>
#include <sys/param.h>

static GLuint compile(GLenum stage, const char *source) {
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    return shader;
}

static bool has_compiled(GLuint shader, char **log) {
    GLint compiled = 0, length = 0;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (compiled) return true;
    glGetShaderiv(shader, GL_INFO_LOG_LENGTH, &length);
    *log = memory_new((size_t)length + 1);
    glGetShaderInfoLog(shader, length, NULL, *log);
    return false;
}

bool gl_compiles(GLenum stage, const char *source, char **log) {
    GLuint shader = compile(stage, source);
    bool compiled = has_compiled(shader, log);
    glDeleteShader(shader);
    return compiled;
}

static void attach(GLuint program, GLenum stage, const char *source) {
    GLuint shader = compile(stage, source);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

GLuint gl_program_start(const char *vertex, const char *source) {
    AUTO_FREE char *key = memory_format("%s\f%s", vertex ? vertex : "", source);
    shared_program *p;
    LIST_FOREACH(p, &programs, entry) {
        if (strcmp(p->key, key) == 0) break;
    }
    if (!p) {
        p = memory_new(sizeof *p);
        *p = (shared_program){.key = memory_format("%s", key), .program = glCreateProgram()};
        LIST_INSERT_HEAD(&programs, p, entry);
        if (vertex) attach(p->program, GL_VERTEX_SHADER, vertex);
        attach(p->program, vertex ? GL_FRAGMENT_SHADER : GL_COMPUTE_SHADER, source);
        glLinkProgram(p->program);
    }
    p->users++;
    return p->program;
}

void gl_program_release(GLuint program) {
    shared_program *p;
    LIST_FOREACH(p, &programs, entry) {
        if (p->program == program) break;
    }
    if (!p || --p->users) return;
    LIST_REMOVE(p, entry);
    glDeleteProgram(program);
    free(p->key);
    free(p);
}

GLuint gl_program_finish(GLuint program, char **log) {
    GLint linked = 0, length = 0, count = 0;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (linked) return program;
    GLuint shaders[2];
    glGetAttachedShaders(program, COUNT_OF(shaders), &count, shaders);
    while (count && has_compiled(shaders[count - 1], log)) count--;
    if (!count) {
        glGetProgramiv(program, GL_INFO_LOG_LENGTH, &length);
        *log = memory_new((size_t)length + 1);
        glGetProgramInfoLog(program, length, NULL, *log);
    }
    gl_program_release(program);
    return 0;
}

GLuint gl_program(const char *source, char **log) { return gl_program_finish(gl_program_start(NULL, source), log); }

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

static GLuint zeroed(GLuint buffer) {
    gl_clear(buffer);
    gl_wait();
    return buffer;
}

GLuint gl_buffer(size_t size) { return zeroed(gl_buffer_of(NULL, size)); }

/* In the other order, the driver would clear it in the host's memory and then move it, at 1.5 s a GiB. */
GLuint gl_resident_buffer(size_t size) {
    GLuint buffer = gl_buffer_of(NULL, size);
    glMakeNamedBufferResidentNV(buffer, GL_READ_WRITE);
    return zeroed(buffer);
}

void gl_clear(GLuint buffer) { glClearNamedBufferData(buffer, GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, NULL); }

void gl_upload(GLuint buffer, size_t offset, const void *bytes, size_t size) {
    const size_t piece = MIN(size, 8UL << 20);
    const GLbitfield access = GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    GLuint staging;
    glCreateBuffers(1, &staging);
    glNamedBufferStorage(staging, (GLsizeiptr)piece, NULL, access | GL_CLIENT_STORAGE_BIT);
    void *mapped = glMapNamedBufferRange(staging, 0, (GLsizeiptr)piece, access);
    for (size_t done = 0; mapped && done < size; done += piece) {
        size_t length = MIN(size - done, piece);
        memcpy(mapped, (const char *)bytes + done, length);
        glCopyNamedBufferSubData(staging, buffer, 0, (GLintptr)(offset + done), (GLsizeiptr)length);
        gl_wait();
    }
    glDeleteBuffers(1, &staging);
}

void gl_clear_start(GLuint buffer, size_t size) {
    glClearNamedBufferSubData(buffer, GL_R32UI, 0, (GLsizeiptr)size, GL_RED_INTEGER, GL_UNSIGNED_INT, NULL);
}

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
