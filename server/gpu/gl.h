/* Programs, buffers and fences on the current context. They last as long as it does, unless deleted. */
#pragma once

#include "base/fault.h"

#include <epoxy/gl.h>

/* Compiles and links a compute shader. On failure it gives 0, and the driver's log for the caller to free. */
GLuint gl_program(const char *source, char **log);
/* The same in two halves, between which the driver may work on several programs at once. With `vertex`, the source is a
 * fragment shader. */
GLuint gl_program_start(const char *vertex, const char *source);
GLuint gl_program_finish(GLuint program, char **log);
/* Programs with the same source are one program, with one set of uniforms, until each user has released it. */
void gl_program_release(GLuint program);
/* Only compiles. */
bool gl_compiles(GLenum stage, const char *source, char **log);
/* A bit for each texture unit that the program may sample. */
uint32_t gl_sampled_units(GLuint program);
/* Zeroed device memory. */
GLuint gl_buffer(size_t size);
/* The same with an address, on a device that has those. */
GLuint gl_resident_buffer(size_t size);
/* Device memory that holds a copy of these bytes. */
GLuint gl_buffer_of(const void *bytes, size_t size);
/* Copies bytes into a buffer, and waits. After glBufferSubData, NVIDIA's driver would hold the buffer's whole size in
 * host memory. */
void gl_upload(GLuint buffer, size_t offset, const void *bytes, size_t size);
/* On NVIDIA's driver 580, an upload of more than 64 KiB can overtake a clear, and is then lost: wait between them. */
void gl_clear(GLuint buffer);
void gl_clear_start(GLuint buffer, size_t size);

/* Host memory that the device copies into. Reading it costs far less than glGetBufferSubData. */
typedef struct {
    GLuint buffer;
    const void *data;
    size_t size;
} gl_readback;

/* Grows the buffer to at least `size`, dropping its contents. */
fault *gl_readback_reserve(gl_readback *r, size_t size);

typedef struct {
    GLsync sync;
    double since;
} gl_fence;

/* Sends the work so far to the device. */
gl_fence gl_fence_new(void);
/* Whether that work has ended. Once this is true, the fence is gone. */
bool gl_fence_done(gl_fence *fence);
/* Seconds to sleep before asking again. A driver's own wait would keep a core busy. */
double gl_fence_patience(const gl_fence *fence);
void gl_fence_wait(gl_fence *fence);
/* Sleeps until all work so far has ended. */
void gl_wait(void);
