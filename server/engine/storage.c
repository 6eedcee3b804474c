/* The engine's buffers: their sizes, whether they fit, and their bindings. */
#include "engine/lattice.h"
#include "engine/state.h"

#include <inttypes.h>
#include <sys/param.h>

/* Particles. Planes then start at multiples of 256 bytes, the largest alignment that a driver may ask for. */
#define PLANE_ALIGNMENT 64UL
/* Leaves slots and buckets room in 32 bits. */
#define MAX_COUNT (UINT64_C(1) << 29)

typedef struct {
    size_t capacity, buckets, state, partials, total;
    size_t bound[SHOAL_CANDIDATES + 1]; /* The grid's buffers, by binding. */
    size_t largest_block;
} plan;

static plan plan_for(const model *m, size_t count) {
    plan p = {.capacity = roundup(count, PLANE_ALIGNMENT), .buckets = SHOAL_TILE};
    while (p.buckets < 2 * count) p.buckets *= 2;
    p.state = 4 * (size_t)m->words * p.capacity;
    p.partials = 16 * (size_t)MAX(m->measures.count, 1) * howmany(count, kernel_group(KERNEL_MEASURE));
    p.largest_block = 16 * (size_t)MAX(m->words / 4, 1) * p.capacity;
    p.total = 2 * p.state + p.partials;
    if (!m->neighbours) return p;
    p.bound[SHOAL_COUNTS] = 4 * p.buckets;
    p.bound[SHOAL_STARTS] = 4 * p.buckets + 16;
    p.bound[SHOAL_TILES] = 8 * (p.buckets / SHOAL_TILE + 2);
    p.bound[SHOAL_BINS] = 8 * p.capacity;
    p.bound[SHOAL_IDS] = 4 * p.capacity + 16;
    p.bound[SHOAL_CANDIDATES] = 12 * p.capacity;
    for (size_t i = 0; i < COUNT_OF(p.bound); i++) {
        p.total += p.bound[i];
        p.largest_block = MAX(p.largest_block, p.bound[i]);
    }
    return p;
}

static fault *check_fit(const model *m, const device_limits *limits, uint64_t count) {
    uint64_t most = 0;
    for (uint64_t bit = MAX_COUNT; bit; bit /= 2) {
        plan p = plan_for(m, most + bit);
        if (most + bit <= MAX_COUNT && p.largest_block <= limits->max_block && p.total <= limits->free_bytes / 20 * 19)
            most += bit;
    }
    if (count <= most) return NULL;
    bool memory = plan_for(m, most + 1).largest_block <= limits->max_block && most < MAX_COUNT;
    fault *f = fault_new(FAULT_does_not_fit,
                         "count %" PRIu64 " does not fit this device: its %s hold%s at most %" PRIu64
                         " particles of this model",
                         count, memory ? "free memory" : "storage blocks", memory ? "s" : "", most);
    return fault_with(fault_with(f, "field", json_string("count")), "max", json_integer((json_int_t)most));
}

static GLuint bound_buffer(GLenum target, GLuint binding, size_t size) {
    GLuint buffer = gl_buffer(size);
    glBindBufferBase(target, binding, buffer);
    return buffer;
}

fault *storage_create(engine *e, uint64_t count) {
    const model *m = e->model;
    TRY(check_fit(m, &e->kernels.limits, count));
    plan p = plan_for(m, count);
    e->bytes = p.total;
    e->run.count = (uint32_t)count;
    e->run.capacity = (uint32_t)p.capacity;
    for (int side = 0; side < 2; side++) e->states[side] = gl_buffer(p.state);
    e->partials = gl_buffer(p.partials);
    e->run_buffer = bound_buffer(GL_UNIFORM_BUFFER, SHOAL_RUN, roundup(sizeof(run_block), 16UL));
    e->params_buffer = bound_buffer(GL_UNIFORM_BUFFER, SHOAL_PARAMS, (size_t)MAX(m->params_bytes, 16));
    e->records = bound_buffer(GL_UNIFORM_BUFFER, SHOAL_RECORDS, e->kernels.records_bytes);
    e->control = bound_buffer(GL_SHADER_STORAGE_BUFFER, SHOAL_CONTROL, sizeof(control_block));
    if (m->neighbours) {
        lattice_strides strides = lattice_choose((uint32_t)p.buckets);
        e->run.bucket_mask = (uint32_t)p.buckets - 1;
        e->run.stride_y = strides.y;
        e->run.stride_z = strides.z;
        for (GLuint binding = SHOAL_COUNTS; binding < COUNT_OF(p.bound); binding++) {
            GLuint buffer = bound_buffer(GL_SHADER_STORAGE_BUFFER, binding, p.bound[binding]);
            if (binding == SHOAL_COUNTS) e->counts = buffer;
        }
    }
    return gl_readback_reserve(&e->reports, STATE_PIECES * sizeof(control_block));
}

size_t storage_state_bytes(const engine *e) { return 4 * (size_t)e->model->words * e->run.capacity; }

void storage_bind(const engine *e, int source, int target) {
    GLuint buffers[6];
    GLintptr offsets[6];
    GLsizeiptr sizes[6];
    int words = e->model->words, plane_words[3] = {words & ~3, words & 2, words & 1};
    GLintptr offset = 0;
    for (int plane = 0; plane < 3; plane++) {
        GLsizeiptr size = 4 * (GLsizeiptr)plane_words[plane] * e->run.capacity;
        for (int i = plane; i < 6; i += 3) {
            buffers[i] = e->states[i < 3 ? source : target];
            /* A plane that the model lacks is never touched, but its binding must be valid. */
            offsets[i] = size ? offset : 0;
            sizes[i] = size ? size : 16;
        }
        offset += size;
    }
    glBindBuffersRange(GL_SHADER_STORAGE_BUFFER, SHOAL_SOURCE, 6, buffers, offsets, sizes);
}
