/* The engine's buffers: their sizes, whether they fit, and their bindings. */
#include "engine/state.h"

#include <inttypes.h>
#include <sys/param.h>

/* Particles. Planes then start at multiples of 256 bytes, the largest alignment that a driver may ask for. */
#define PLANE_ALIGNMENT 64UL
/* Leaves slots and buckets room in 32 bits. */
#define MAX_COUNT (UINT64_C(1) << 29)

typedef struct {
    size_t capacity, buckets, state, partials, total;
    size_t bound[SHOAL_BINDINGS];
    size_t largest_block;
} plan;

/* The engine whose buffers are bound. */
static const engine *entered;

/* Beside the current copy: one to write, and one more for a second write in a step. */
static int count_copies(const model *m, bool arrays) {
    int writes = !arrays && m->population;
    for (const model_pass *pass = m->passes; pass < m->passes + m->pass_count; pass++) {
        if (arrays ? pass->writes_arrays : pass->writes_particles) writes += pass->repeat ? 2 : 1;
    }
    return writes > 1 ? 3 : 2;
}

static plan plan_for(const engine *e, size_t count) {
    const model *m = e->model;
    plan p = {.capacity = roundup(e->room * count, PLANE_ALIGNMENT), .buckets = SHOAL_TILE};
    while (p.buckets < 2 * count) p.buckets *= 2;
    size_t scanned = m->neighbours ? e->room * p.buckets : roundup(count + 1, (size_t)SHOAL_TILE);
    p.state = 4 * (size_t)m->words * p.capacity;
    p.partials =
        16 * (size_t)e->room * (size_t)MAX(m->measures.count, 1) * howmany(count, e->kernels.at[KERNEL_MEASURE].group);
    /* With addresses, the limit on these is that of their indices. */
    size_t planes = 16 * (size_t)MAX(m->words / 4, 1) * p.capacity, share = e->kernels.limits.addresses ? 16 : 1;
    p.largest_block = planes / share;
    p.total = (size_t)count_copies(m, false) * p.state + p.partials;
    if (m->population) p.bound[SHOAL_DEATHS] = 4 * roundup(count + 1, (size_t)SHOAL_TILE);
    if (m->population || m->neighbours) {
        p.bound[SHOAL_STARTS] = 4 * scanned + 16;
        p.bound[SHOAL_TILES] = 8 * (scanned / SHOAL_TILE + 2);
    }
    if (m->neighbours) {
        p.bound[SHOAL_COUNTS] = 8 * scanned;
        p.bound[SHOAL_CHAINS] = 8 * p.capacity;
        p.bound[SHOAL_IDS] = 4 * p.capacity + 16;
        p.bound[SHOAL_LISTS] = 4 * (size_t)m->list_length * p.capacity;
        p.bound[SHOAL_CANDIDATES] = 12 * p.capacity;
    }
    for (size_t i = 0; i < COUNT_OF(p.bound); i++) {
        p.total += p.bound[i];
        p.largest_block = MAX(p.largest_block, p.bound[i] / (i == SHOAL_LISTS ? share : 1));
    }
    return p;
}

static fault *check_fit(const engine *e, uint64_t count, size_t room) {
    const device_limits *limits = &e->kernels.limits;
    uint64_t most = 0;
    for (uint64_t bit = MAX_COUNT; bit; bit /= 2) {
        plan p = plan_for(e, most + bit);
        if (most + bit <= MAX_COUNT && p.largest_block <= limits->max_block && p.total <= room) most += bit;
    }
    if (count <= most) return NULL;
    bool memory = plan_for(e, most + 1).largest_block <= limits->max_block && most < MAX_COUNT;
    fault *f = fault_new(FAULT_does_not_fit,
                         "count %" PRIu64 " does not fit this device: its %s hold%s at most %" PRIu64
                         " particles of this model",
                         count, memory ? "free memory" : "storage blocks", memory ? "s" : "", most);
    return fault_with(fault_with(f, "field", json_string("count")), "max", json_integer((json_int_t)most));
}

/* Two words for each channel of the largest image that a pass scatters into. */
static size_t splats_bytes(const engine *e) {
    const model *m = e->model;
    size_t most = 0;
    for (const model_pass *pass = m->passes; pass < m->passes + m->pass_count; pass++) {
        if (pass->scatter < 0) continue;
        size_t channels = (size_t)m->images.at[pass->scatter].type.components;
        most = MAX(most, 8 * channels * textures_pixels(&e->textures[pass->scatter]));
    }
    return most;
}

static fault *check_block(const engine *e, size_t bytes, const char *what, const char *field) {
    if (bytes <= e->kernels.limits.max_block) return NULL;
    fault *f = fault_new(FAULT_does_not_fit, "%s %zu MiB, and this device's storage blocks hold %zu", what,
                         howmany(bytes, 1UL << 20), e->kernels.limits.max_block >> 20);
    return fault_with(f, "field", json_string(field));
}

static GLuint buffer_if(const engine *e, size_t size) {
    if (!size) return 0;
    return e->kernels.limits.addresses ? gl_resident_buffer(size) : gl_buffer(size);
}

size_t storage_control_bytes(uint32_t members) { return sizeof(control_block) + members * sizeof(measure_totals); }

fault *storage_create(engine *e, uint64_t count, size_t taken) {
    const model *m = e->model;
    size_t splats = splats_bytes(e), others = splats + (size_t)count_copies(m, true) * m->arrays_bytes;
    size_t room = e->kernels.limits.free_bytes / 20 * 19;
    TRY(check_block(e, splats, "scattering into an image of this size takes", "size"));
    TRY(check_block(e, m->arrays_bytes, "the arrays take", "arrays"));
    TRY(check_fit(e, count, room - MIN(room, taken + others)));
    plan p = plan_for(e, count);
    p.bound[SHOAL_CONTROL] = storage_control_bytes(e->room);
    p.bound[SHOAL_SPLATS] = splats;
    e->buffer_bytes = p.total + others;
    e->run.count = (uint32_t)count;
    e->run.capacity = (uint32_t)p.capacity;
    e->run.strands = (uint32_t)count / MAX(m->strand_length, 1);
    for (int i = 0; i < count_copies(m, false); i++) e->states[i] = buffer_if(e, p.state);
    for (int i = 0; i < count_copies(m, true); i++) e->arrays[i] = buffer_if(e, m->arrays_bytes);
    for (size_t i = 0; i < COUNT_OF(p.bound); i++) e->bound[i] = buffer_if(e, p.bound[i]);
    e->partials = buffer_if(e, p.partials);
    e->uniforms[SHOAL_RUN] = gl_buffer(offsetof(run_block, own) + e->kernels.members * sizeof(member_block));
    e->uniforms[SHOAL_PARAMS] = gl_buffer(e->kernels.members * (size_t)MAX(m->params_bytes, 16));
    e->uniforms[SHOAL_RECORDS] = gl_buffer(e->kernels.records_bytes);
    if (m->neighbours) grid_lay_out(e, (uint32_t)p.buckets);
    TRY(device_check());
    if (e->kernels.limits.addresses) e->addresses = addresses_create(e);
    return gl_readback_reserve(&e->reports, STATE_PIECES * storage_control_bytes(e->room));
}

void storage_destroy(engine *e) {
    if (entered == e) entered = NULL;
    glDeleteBuffers(STATE_COPIES, e->states);
    glDeleteBuffers(STATE_COPIES, e->arrays);
    glDeleteBuffers(COUNT_OF(e->bound), e->bound);
    glDeleteBuffers(COUNT_OF(e->uniforms), e->uniforms);
    glDeleteBuffers(4, (const GLuint[]){e->partials, e->addresses, e->reports.buffer, e->downloads.buffer});
}

void storage_enter(const engine *e) {
    if (entered == e) return;
    entered = e;
    glBindBuffersBase(GL_UNIFORM_BUFFER, 0, COUNT_OF(e->uniforms), e->uniforms);
    glBindBuffersBase(GL_SHADER_STORAGE_BUFFER, SHOAL_CONTROL, SHOAL_BINDINGS - SHOAL_CONTROL,
                      e->bound + SHOAL_CONTROL);
}

uint8_t storage_spare(uint8_t now, uint8_t before_step) {
    return now == before_step ? now == 0 : (uint8_t)(0 + 1 + 2 - now - before_step);
}

void storage_set_population(engine *e, population p) {
    e->population = p;
    halt_clear(e);
}

size_t storage_plane_start(const engine *e, int plane) {
    int words = e->model->words, before[] = {0, words & ~3, words & ~1, words};
    return 4 * (size_t)before[plane] * e->run.capacity;
}

void storage_bind(const engine *e, int source, int target) {
    if (e->addresses) {
        addresses_bind(e, source, target);
        return;
    }
    GLuint buffers[6];
    GLintptr offsets[6];
    GLsizeiptr sizes[6];
    for (int i = 0; i < 6; i++) {
        size_t start = storage_plane_start(e, i % 3), size = storage_plane_start(e, i % 3 + 1) - start;
        buffers[i] = e->states[i < 3 ? source : target];
        /* A plane that the model lacks is never touched, but its binding must be valid. */
        offsets[i] = size ? (GLintptr)start : 0;
        sizes[i] = size ? (GLsizeiptr)size : 16;
    }
    glBindBuffersRange(GL_SHADER_STORAGE_BUFFER, SHOAL_SOURCE, 6, buffers, offsets, sizes);
}
