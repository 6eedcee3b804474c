/* Moves fields, images and arrays between the device and the host. Fields go through a spare copy of the particles. */
#include "engine/state.h"

#include <sys/param.h>

static int image_index(const engine *e, const model_item *image) { return (int)(image - e->model->images.at); }

static GLuint scratch(const engine *e) { return e->states[storage_spare(e->now.particles, e->now.particles)]; }

engine_shape engine_shape_of(const engine *e, const model_item *field) {
    if (field->kind == ITEM_ARRAY) return (engine_shape){1, {(size_t)field->type.length}};
    if (field->kind == ITEM_FIELD) return (engine_shape){1, {e->population.living}};
    engine_shape shape = {.rank = field->image.dimensions};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.sizes[shape.rank - 1 - axis] = e->textures[image_index(e, field)].size[axis];
    return shape;
}

static size_t count_rows(const engine *e, const model_item *field) {
    return field->kind == ITEM_IMAGE ? textures_pixels(&e->textures[image_index(e, field)])
                                     : engine_shape_of(e, field).sizes[0];
}

static size_t list_bytes(int components, size_t rows) { return 4 * (size_t)components * rows; }

/* Runs gather or scatter on one field. The list of `bytes` is at the start of the scratch buffer. */
static fault *run_list_pass(engine *e, kernel_id id, const model_item *field, size_t bytes, uint32_t argument) {
    storage_bind(e, e->now.particles, e->now.particles);
    if (!e->addresses) glBindBufferRange(GL_SHADER_STORAGE_BUFFER, SHOAL_SCRATCH, scratch(e), 0, (GLsizeiptr)bytes);
    kernel_args args = {(uint32_t)field->offset, (uint32_t)field->type.components, .z = argument};
    TRY(piece_aside(e, id, (kernel_call){e->population.living, .args = args}));
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    return NULL;
}

static fault *wait_for_device(void) {
    gl_wait();
    return device_check();
}

fault *transfer_write_rows(engine *e, const model_item *field, const void *values, size_t rows) {
    size_t bytes = list_bytes(field->type.components, rows);
    if (!rows) return NULL;
    TRY(wait_for_device()); /* For any clear: see gl_clear. */
    if (field->kind == ITEM_IMAGE) {
        textures_write(e, image_index(e, field), values);
        e->textures[image_index(e, field)].given = true;
    } else if (field->kind == ITEM_ARRAY) {
        gl_upload(e->arrays[e->now.arrays], (size_t)field->offset, values, bytes);
    } else {
        gl_upload(scratch(e), 0, values, bytes);
        TRY(run_list_pass(e, KERNEL_SCATTER, field, bytes, (uint32_t)rows));
        grid_forget(e);
    }
    e->piece_steps = 1;
    return wait_for_device();
}

fault *engine_write(engine *e, const model_item *field, const void *values) {
    return transfer_write_rows(e, field, values, count_rows(e, field));
}

/* Starts a copy into the downloads. */
static fault *download(engine *e, const model_item *field, size_t bytes) {
    if (!bytes) return NULL;
    if (field->kind == ITEM_IMAGE) {
        input_present(e, e->step);
        textures_read(e, image_index(e, field), field->type.components);
        return NULL;
    }
    bool array = field->kind == ITEM_ARRAY;
    if (!array) TRY(run_list_pass(e, KERNEL_GATHER, field, bytes, 0));
    glCopyNamedBufferSubData(array ? e->arrays[e->now.arrays] : scratch(e), e->downloads.buffer,
                             array ? field->offset : 0, 0, (GLsizeiptr)bytes);
    return NULL;
}

static fault *reserve(engine *e, size_t bytes, const void **data) {
    TRY(gl_readback_reserve(&e->downloads, MAX(bytes, 16)));
    *data = e->downloads.data;
    return NULL;
}

fault *engine_read(engine *e, const model_item *field, const void **values) {
    size_t bytes = list_bytes(field->type.components, count_rows(e, field));
    TRY(reserve(e, bytes, values));
    TRY(download(e, field, bytes));
    return wait_for_device();
}
