/* Moves fields, images and arrays between the device and the host. Fields go through a spare copy of the particles. */
#include "engine/state.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Of a picture, in one dispatch. */
enum { BAND_PIXELS = 1 << 22 };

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
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, SHOAL_SCRATCH, scratch(e), 0, (GLsizeiptr)bytes);
    kernel_args args = {(uint32_t)field->offset, (uint32_t)field->type.components, .z = argument};
    TRY(piece_aside(e, id, (kernel_call){e->population.living, .args = args}));
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    return NULL;
}

static fault *wait_for_device(void) {
    gl_fence fence = gl_fence_new();
    gl_fence_wait(&fence);
    return device_check();
}

fault *transfer_write_rows(engine *e, const model_item *field, const void *values, size_t rows) {
    size_t bytes = list_bytes(field->type.components, rows);
    if (!rows) return NULL;
    if (field->kind == ITEM_IMAGE) {
        textures_write(e, image_index(e, field), values);
        e->textures[image_index(e, field)].given = true;
    } else if (field->kind == ITEM_ARRAY) {
        glNamedBufferSubData(e->arrays[e->now.arrays], field->offset, (GLsizeiptr)bytes, values);
    } else {
        glNamedBufferSubData(scratch(e), 0, (GLsizeiptr)bytes, values);
        TRY(run_list_pass(e, KERNEL_SCATTER, field, bytes, (uint32_t)rows));
        grid_forget(e);
    }
    e->piece_steps = 1;
    return wait_for_device();
}

fault *engine_write(engine *e, const model_item *field, const void *values) {
    return transfer_write_rows(e, field, values, count_rows(e, field));
}

/* Starts a copy of `rows` into the downloads. A field gives one particle or strand of each `run`. */
static fault *download(engine *e, const model_item *field, int components, size_t rows, uint32_t run, size_t offset) {
    size_t bytes = list_bytes(components, rows);
    if (!rows) return NULL;
    if (field->kind == ITEM_IMAGE) {
        input_present(e, e->step);
        textures_read(e, image_index(e, field), components, offset);
        return NULL;
    }
    bool array = field->kind == ITEM_ARRAY;
    if (!array) TRY(run_list_pass(e, KERNEL_GATHER, field, bytes, run));
    glCopyNamedBufferSubData(array ? e->arrays[e->now.arrays] : scratch(e), e->downloads.buffer,
                             array ? field->offset : 0, (GLintptr)offset, (GLsizeiptr)bytes);
    return NULL;
}

static fault *reserve(engine *e, size_t bytes, const void **data) {
    TRY(gl_readback_reserve(&e->downloads, MAX(bytes, 16)));
    *data = e->downloads.data;
    return NULL;
}

fault *engine_read(engine *e, const model_item *field, const void **values) {
    size_t rows = count_rows(e, field);
    TRY(reserve(e, list_bytes(field->type.components, rows), values));
    TRY(download(e, field, field->type.components, rows, 1, 0));
    return wait_for_device();
}

static int point_components(const model_item *const *fields, size_t i) { return i ? fields[i]->type.components : 3; }

/* Keeps one of each `run` ids in lists of `*count` points, so that a point stays chosen for life. Without `ids`, and in
 * a list of ids that the device doesn't hold, a point's id is its row. */
static const void *thin(engine *e, const model_item *const *fields, size_t field_count, uint32_t run,
                        const uint32_t *ids, size_t *count) {
    size_t rows = *count, most = howmany(ids ? e->run.count : rows, (size_t)run), kept = 0, words = 0;
    AUTO_FREE uint32_t *chosen = memory_new(sizeof *chosen * most);
    for (uint32_t row = 0; row < rows && kept < most; row++) {
        uint32_t id = ids ? ids[row] : row;
        if (id % run == (id / run * 2654435761U >> 8) % run) chosen[kept++] = row;
    }
    for (size_t i = 0; i < field_count; i++) words += (size_t)point_components(fields, i);
    free(e->thinned);
    uint32_t *out = e->thinned = memory_new(4 * words * kept + 4);
    const uint32_t *in = e->downloads.data;
    for (size_t i = 0; i < field_count; i++) {
        size_t width = (size_t)point_components(fields, i);
        for (size_t k = 0; k < kept; k++, out += width)
            memcpy(out, fields[i]->offset < 0 ? &chosen[k] : in + chosen[k] * width, 4 * width);
        in += rows * width;
    }
    *count = kept;
    return e->thinned;
}

fault *engine_read_points(engine *e, const model_item *const *fields, size_t field_count, uint32_t run,
                          const void **data, size_t *count) {
    const model *m = e->model;
    bool texels = fields[0]->kind == ITEM_IMAGE, by_id = !texels && m->population && run > 1;
    /* The device can only choose by rank, which changes as particles die. */
    uint32_t device_run = texels || by_id ? 1 : run;
    size_t unit = texels ? 1 : MAX(m->strand_length, 1),
           rows = howmany(engine_alive(e) / unit, (size_t)device_run) * unit;
    size_t total = 0, offset = 0;
    for (size_t i = 0; i < field_count; i++) total += list_bytes(point_components(fields, i), rows);
    TRY(reserve(e, total + list_bytes(by_id, rows), data));
    bool thinned = device_run != run;
    for (size_t i = 0; i < field_count; i++) {
        if (texels && fields[i]->kind != ITEM_IMAGE) thinned = true;
        else if (texels && count_rows(e, fields[i]) != rows)
            return fault_new(FAULT_bad_array, "%s no longer has the size of position", fields[i]->name);
        else TRY(download(e, fields[i], point_components(fields, i), rows, device_run, offset));
        offset += list_bytes(point_components(fields, i), rows);
    }
    if (by_id) TRY(download(e, model_find(&m->fields, "id"), 1, rows, 1, total));
    TRY(wait_for_device());
    *count = rows;
    if (thinned) *data = thin(e, fields, field_count, run, by_id ? (const uint32_t *)*data + total / 4 : NULL, count);
    return NULL;
}

fault *engine_read_picture(engine *e, unsigned source, int channels, uint32_t width, uint32_t height,
                           const void **pixels) {
    uint32_t band = MIN(BAND_PIXELS / width, height);
    size_t row_bytes = 4 * (size_t)width;
    TRY(reserve(e, row_bytes * height, pixels));
    if (e->band_bytes < row_bytes * band) {
        glDeleteBuffers(1, &e->band);
        e->band = gl_buffer(e->band_bytes = row_bytes * band);
    }
    glBindTextureUnit(0, source);
    glBindSampler(0, 0);
    glTextureParameteri(source, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, SHOAL_SCRATCH, e->band);
    for (uint32_t row = 0; row < height; row += band) {
        uint32_t rows = MIN(band, height - row);
        kernel_args args = {width, height, (uint32_t)channels, row};
        TRY(piece_aside(e, KERNEL_PICTURE, (kernel_call){rows * width, .args = args}));
        glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
        glCopyNamedBufferSubData(e->band, e->downloads.buffer, 0, (GLintptr)(row * row_bytes),
                                 (GLsizeiptr)(rows * row_bytes));
    }
    return wait_for_device();
}
