#include "gpu/allotment.h"
#include "unit.h"

#define UUID "GPU-0a1b2c3d-0000-1111-2222-333344445555"

static void the_variable_names_gpus_by_index_or_uuid(void **state) {
    assert_true(allotment_allows(NULL, 3, UUID));
    assert_true(allotment_allows("1,3", 3, UUID));
    assert_true(allotment_allows("0, " UUID, 3, UUID));
    assert_true(allotment_allows("GPU-0A1B", 3, UUID));
    assert_false(allotment_allows("", 0, UUID));
    assert_false(allotment_allows("13", 1, UUID));
    assert_false(allotment_allows("GPU-ffff", 0, UUID));
    assert_false(allotment_allows("NoDevFiles", 0, UUID));
    assert_false(allotment_allows("0,-1,3", 3, UUID));
}

static void an_unknown_uuid_matches_only_a_list_of_uuids(void **state) {
    assert_true(allotment_allows("GPU-ffff", 0, NULL));
    assert_false(allotment_allows("1,2", 0, NULL));
}

static void a_choice_picks_the_first_that_fits(void **state) {
    json_auto_t *devices =
        json_pack("[{sssn}{ssss}{sssn}]", "kind", "gpu", "uuid", "kind", "gpu", "uuid", UUID, "kind", "cpu", "uuid");
    const char *choices[] = {NULL, "gpu", "1", UUID, "cpu"};
    const size_t picked[] = {0, 0, 1, 1, 2};
    json_t *device;
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        assert_no_fault(allotment_choose(devices, choices[i], &device));
        assert_ptr_equal(device, json_array_get(devices, picked[i]));
    }
    assert_fault(allotment_choose(devices, "3", &device), FAULT_bad_value, "choose from 0, gpu, 1, GPU-0a1b");
}

static void a_gpu_never_becomes_the_cpu(void **state) {
    json_auto_t *devices = json_pack("[{sssn}]", "kind", "cpu", "uuid");
    json_t *device;
    assert_fault(allotment_choose(devices, "gpu", &device), FAULT_bad_value, "\"gpu\" is not available");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_variable_names_gpus_by_index_or_uuid),
        cmocka_unit_test(an_unknown_uuid_matches_only_a_list_of_uuids),
        cmocka_unit_test(a_choice_picks_the_first_that_fits),
        cmocka_unit_test(a_gpu_never_becomes_the_cpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
