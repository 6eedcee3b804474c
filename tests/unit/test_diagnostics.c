/* Both drivers' logs, since a machine has only one of them. */
#include "engine/diagnostics.h"
#include "unit.h"

static void assert_diagnostics(const char *log, const char *expected) {
    json_auto_t *f = diagnostics_from_log(log);
    AUTO_FREE char *text = json_text(json_object_get(f, "diagnostics"), false);
    assert_int_equal(fault_code_of(f), FAULT_bad_model);
    assert_string_equal(text, expected);
}

static void mesa(void **state) {
    assert_diagnostics(
        "0:7(3): warning: unused\n0:12(5): error: `x' undeclared\n0:40(1): preprocessor error: bad: #if\n",
        "[{\"line\": 12, \"message\": \"`x' undeclared\"}, {\"line\": 40, \"message\": \"bad: #if\"}]");
}

static void nvidia(void **state) {
    assert_diagnostics("Compute info\n------------\n0(7) : warning C7050: unused\n0(12) : error C1503: undefined x\n",
                       "[{\"line\": 12, \"message\": \"undefined x\"}]");
}

static void an_error_outside_the_file_goes_on_its_first_line(void **state) {
    assert_diagnostics("0:2000031(5): error: clash\n", "[{\"line\": 1, \"message\": \"clash\"}]");
    assert_diagnostics("error: no line \xff", "[{\"line\": 1, \"message\": \"error: no line ?\"}]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mesa),
        cmocka_unit_test(nvidia),
        cmocka_unit_test(an_error_outside_the_file_goes_on_its_first_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
