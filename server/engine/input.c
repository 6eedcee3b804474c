/* The pointer, the keys and the camera, as shaders see them. */
#include "engine/state.h"
#include "model/items.h"

#include <float.h>
#include <math.h>
#include <stddef.h>
#include <string.h>

static void read_vector(json_t *list, size_t length, const float *fallback, float *out) {
    for (size_t i = 0; i < length; i++)
        out[i] = list ? (float)fmin(fmax(json_number_value(json_array_get(list, i)), -FLT_MAX), FLT_MAX) : fallback[i];
}

static void read_keys(json_t *codes, bool keys[MODEL_KEYS]) {
    memset(keys, 0, MODEL_KEYS);
    for (size_t i = 0; i < json_array_size(codes); i++)
        keys[(int)fmin(fmax(json_number_value(json_array_get(codes, i)), 0), MODEL_KEYS - 1)] = true;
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
    json_t *pointer = json_object_get(settings, "pointer"), *camera = json_object_get(settings, "camera");
    input *in = &e->input;
    if (in->step != e->step) settle(in);
    move_pointer(&in->block, (float)json_number_at(pointer, "x"), (float)json_number_at(pointer, "y"),
                 json_is_true(json_object_get(pointer, "down")));
    bool held[MODEL_KEYS];
    read_keys(json_object_get(settings, "keys"), held);
    hold_keys(in, held);
    read_vector(json_object_get(camera, "eye"), 3, (const float[]){0, 0, 10}, in->block.eye);
    read_vector(json_object_get(camera, "target"), 3, (const float[]){0, 0, 0}, in->block.target);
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

static json_t *keys_json(const bool keys[MODEL_KEYS]) {
    json_t *codes = json_array();
    for (int key = 0; key < MODEL_KEYS; key++)
        if (keys[key]) json_array_append_new(codes, json_integer(key));
    return codes;
}

json_t *input_save(const engine *e) {
    input in = e->input;
    if (in.step != e->step) settle(&in);
    const input_block *b = &in.block;
    return json_pack("{s[ff]s[ff]s[ff]sbsoso}", "before", b->before[0], b->before[1], "start", b->start[0], b->start[1],
                     "held", b->held[0], b->held[1], "pressed", b->pressed != 0, "pressed_keys", keys_json(in.pressed),
                     "toggled_keys", keys_json(in.toggled));
}

/* The rest comes from the settings. */
void input_load(engine *e, json_t *saved) {
    input *in = &e->input;
    read_vector(json_object_get(saved, "before"), 2, in->block.position, in->block.before);
    read_vector(json_object_get(saved, "start"), 2, in->block.position, in->block.start);
    read_vector(json_object_get(saved, "held"), 2, in->block.position, in->block.held);
    in->block.pressed = json_is_true(json_object_get(saved, "pressed"));
    read_keys(json_object_get(saved, "pressed_keys"), in->pressed);
    read_keys(json_object_get(saved, "toggled_keys"), in->toggled);
    publish(e);
}

bool input_present(engine *e, uint64_t step) {
    bool fresh = e->input.fresh && e->input.step == step;
    if (fresh != e->input.shown_fresh) show(e, fresh);
    return fresh;
}
