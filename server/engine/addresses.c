/* Gives kernels the addresses of their large buffers, where the driver allows that. See kernels/engine/addresses.glsl.
 */
#include "engine/state.h"

/* A table for each pair of a source and a target, at the largest alignment that a driver may ask for. */
typedef struct {
    _Alignas(256) GLuint64 source[3];
    GLuint64 target[3], list, starts, tiles, candidates, lists;
} table;

static GLuint64 address_of(GLuint buffer) {
    GLuint64 address = 0;
    if (buffer) glGetNamedBufferParameterui64vNV(buffer, GL_BUFFER_GPU_ADDRESS_NV, &address);
    return address;
}

GLuint addresses_create(const engine *e) {
    GLuint64 states[STATE_COPIES];
    for (int i = 0; i < STATE_COPIES; i++) states[i] = address_of(e->states[i]);
    table tables[STATE_COPIES][STATE_COPIES];
    table t = {.starts = address_of(e->bound[SHOAL_STARTS]),
               .tiles = address_of(e->bound[SHOAL_TILES]),
               .candidates = address_of(e->bound[SHOAL_CANDIDATES]),
               .lists = address_of(e->bound[SHOAL_LISTS])};
    for (int source = 0; source < STATE_COPIES; source++) {
        for (int target = 0; target < STATE_COPIES; target++) {
            for (int plane = 0; plane < 3; plane++) {
                t.source[plane] = states[source] + storage_plane_start(e, plane);
                t.target[plane] = states[target] + storage_plane_start(e, plane);
            }
            t.list = states[storage_spare((uint8_t)source, (uint8_t)source)];
            tables[source][target] = t;
        }
    }
    return gl_buffer_of(tables, sizeof tables);
}

void addresses_bind(const engine *e, int source, int target) {
    glBindBufferRange(GL_UNIFORM_BUFFER, SHOAL_ADDRESSES, e->addresses,
                      (source * STATE_COPIES + target) * (GLintptr)sizeof(table), sizeof(table));
}
