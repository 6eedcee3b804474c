/* Moves fields between the state and the host, through the side that the state is not on. */
#include "engine/state.h"

#include <sys/param.h>

static size_t list_bytes(const model_item *field, size_t rows) { return 4 * (size_t)field->type.components * rows; }

/* Runs gather or scatter on one field. The list of `bytes` is at the start of the spare side. */
static fault *run_list_pass(engine *e, kernel_id kernel, const model_item *field, size_t bytes, uint32_t run) {
    e->sorted = false;
    storage_bind(e, e->side, e->side);
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, SHOAL_SCRATCH, e->states[!e->side], 0, (GLsizeiptr)bytes);
    TRY(piece_pass(e, kernel, e->run.count, 0,
                   (kernel_args){(uint32_t)field->offset, (uint32_t)field->type.components, run}));
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    return NULL;
}

static fault *wait_for_device(void) {
    gl_fence fence = gl_fence_new();
    gl_fence_wait(&fence);
    return device_check();
}

fault *engine_write(engine *e, const model_item *field, const void *values) {
    size_t bytes = list_bytes(field, e->run.count);
    glNamedBufferSubData(e->states[!e->side], 0, (GLsizeiptr)bytes, values);
    TRY(run_list_pass(e, KERNEL_SCATTER, field, bytes, 1));
    e->binned = false;
    e->piece_steps = 1;
    return wait_for_device();
}

fault *engine_read(engine *e, const model_item *const *fields, size_t field_count, uint32_t run, const void **data) {
    size_t rows = howmany((size_t)e->run.count, run), total = 0, offset = 0;
    for (size_t i = 0; i < field_count; i++) total += list_bytes(fields[i], rows);
    TRY(gl_readback_reserve(&e->fields, total));
    for (size_t i = 0; i < field_count; i++) {
        size_t bytes = list_bytes(fields[i], rows);
        TRY(run_list_pass(e, KERNEL_GATHER, fields[i], bytes, run));
        glCopyNamedBufferSubData(e->states[!e->side], e->fields.buffer, 0, (GLintptr)offset, (GLsizeiptr)bytes);
        offset += bytes;
    }
    *data = e->fields.data;
    return wait_for_device();
}
