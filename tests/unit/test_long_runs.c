/* Steps past 2^32, on a real context. No run in a test gets that far, so this sets the engine's step itself. */
#include "engine/state.h"
#include "unit.h"

static const char file[] = "/*{\"fields\": {\"position\": \"vec3\", \"step\": \"uvec2\", \"time\": \"uvec2\"}}*/\n"
                           "void init(inout Particle p) {}\n"
                           "void update(inout Particle p) {\n"
                           "    p.position = vec3(random(), p.position.xy);\n"
                           "    p.step = uvec2(sim.step, sim.step_high);\n"
                           "    p.time = unpackDouble2x32(sim.exact_time);\n"
                           "}\n";

typedef struct __attribute__((packed)) {
    float last_randoms[3];
    uint64_t step;
    double time;
} particle;

static engine *e;

static particle run(uint64_t from, uint64_t until) {
    assert_no_fault(engine_clear(e));
    assert_no_fault(engine_reset(e));
    for (e->step = from; engine_step(e) < until;) {
        assert_no_fault(engine_submit(e, until - engine_step(e)));
        assert_no_fault(engine_collect(e, true));
    }
    particle p;
    const model_item *fields = e->model->fields.at;
    for (const model_item *field = fields; field < fields + e->model->fields.count; field++) {
        const void *values;
        assert_no_fault(engine_read(e, field, &values));
        memcpy((char *)&p + 4 * (size_t)field->offset, values, 4 * (size_t)field->type.components);
    }
    return p;
}

static void the_step_and_time_carry_on_past_32_bits(void **state) {
    engine_desc desc = {.count = 1, .measure_every = 100};
    json_auto_t *devices = device_list(), *settings = json_pack("{sf}", "dt", 0.125);
    assert_no_fault(device_open((int)json_whole_at(json_array_get(devices, 0), "egl_index"), &desc.limits));
    assert_no_fault(model_parse(file, strlen(file), &desc.model));
    assert_no_fault(engine_create(&desc, &e));
    assert_no_fault(engine_configure(e, settings));

    const uint64_t wrap = UINT64_C(1) << 32;
    particle late = run(wrap - 3, wrap + 4), early = run(0, 4);
    assert_int_equal(late.step, wrap + 3);
    assert_true(late.time == 536870912.375);
    assert_int_equal(early.step, 3);
    assert_memory_not_equal(&late, &early, sizeof late.last_randoms);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_step_and_time_carry_on_past_32_bits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
