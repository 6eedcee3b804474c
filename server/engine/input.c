/* The pointer, the keys and the camera, as shaders see them. */
#include "engine/state.h"
#include "model/items.h"

#include <stddef.h>
#include <string.h>

static void read_vector(json_t *list, const float fallback[3], float *out) {
    for (size_t i = 0; i < 3; i++) out[i] = list ? (float)json_number_value(json_array_get(list, i)) : fallback[i];
}

/* What is left of the input once a step has seen it. */
static void settle(input *in) {
    memcpy(in->block.before, in->block.position, sizeof in->block.before);
    memset(in->pressed, 0, sizeof in->pressed);
    in->block.pressed = in->fresh = false;
}

static void show(engine *e, bool fresh) {
    const model *m = e->model;
    input in = e->input;
    if (!fresh) settle(&in);
    e->input.shown_fresh = fresh;
    e->run.input = in.block;
    e->run.input.down |= in.block.pressed;
    glNamedBufferSubData(e->uniforms[SHOAL_RUN], offsetof(run_block, input), sizeof e->run.input, &e->run.input);
    float rows[3][MODEL_KEYS];
    for (int key = 0; key < MODEL_KEYS; key++) {
        rows[0][key] = (float)(in.held[key] || in.pressed[key]);
        rows[1][key] = in.pressed[key];
        rows[2][key] = in.toggled[key];
    }
    ITEMS_EACH(image, m->images) {
        if (image->image.keyboard) textures_write(e, (int)(image - m->images.at), rows);
    }
}

static void move_pointer(input_block *pointer, float x, float y, bool down) {
    pointer->position[0] = x;
    pointer->position[1] = y;
    if (down && !pointer->down) {
        memcpy(pointer->before, pointer->position, sizeof pointer->before);
        memcpy(pointer->start, pointer->position, sizeof pointer->start);
        pointer->pressed = true;
    }
    if (down) memcpy(pointer->held, pointer->position, sizeof pointer->held);
    pointer->down = down;
}

static void hold_keys(input *in, const bool held[MODEL_KEYS]) {
    for (int key = 0; key < MODEL_KEYS; key++) {
        bool press = held[key] && !in->held[key];
        in->pressed[key] |= press;
        in->toggled[key] ^= press;
        in->held[key] = held[key];
    }
}

static void publish(engine *e) {
    e->input.step = e->step;
    e->input.fresh = e->model->inputs & (INPUT_POINTER | INPUT_KEYS);
    show(e, e->input.fresh);
}

void input_configure(engine *e, json_t *settings) {
    json_t *pointer = json_object_get(settings, "pointer"), *camera = json_object_get(settings, "camera"), *code;
    input *in = &e->input;
    if (in->step != e->step) settle(in);
    move_pointer(&in->block, (float)json_number_at(pointer, "x"), (float)json_number_at(pointer, "y"),
                 json_is_true(json_object_get(pointer, "down")));
    bool held[MODEL_KEYS] = {0};
    size_t i;
    json_array_foreach(json_object_get(settings, "keys"), i, code) held[(uint8_t)json_number_value(code)] = true;
    hold_keys(in, held);
    read_vector(json_object_get(camera, "eye"), (const float[]){0, 0, 10}, in->block.eye);
    read_vector(json_object_get(camera, "target"), (const float[]){0, 0, 0}, in->block.target);
    in->block.fov = json_is_object(camera) ? (float)json_number_at(camera, "fov") : 45;
    publish(e);
}

void input_restart(engine *e) {
    input old = e->input, *in = &e->input;
    *in = (input){.block = old.block};
    in->block.down = false;
    in->block.start[0] = in->block.start[1] = in->block.held[0] = in->block.held[1] = 0;
    settle(in);
    move_pointer(&in->block, old.block.position[0], old.block.position[1], old.block.down);
    hold_keys(in, old.held);
    publish(e);
}

void input_inherit(engine *e, const engine *old) {
    e->input = old->input;
    if (e->input.step != e->step) settle(&e->input);
    publish(e);
}

bool input_present(engine *e, uint64_t step) {
    bool fresh = e->input.fresh && e->input.step == step;
    if (fresh != e->input.shown_fresh) show(e, fresh);
    return fresh;
}
