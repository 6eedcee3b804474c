#include "unit.h"

#include <math.h>

static void numbers_are_short_and_read_back_exactly(void **state) {
    json_auto_t *short_ones = json_pack("[fffoo]", 0.1, 1e30, -2.5, json_from_double(3), json_from_double(NAN));
    AUTO_FREE char *text = json_text(short_ones, false);
    assert_string_equal(text, "[0.1, 1e+30, -2.5, 3, null]");
    for (int i = 1; i < 2000; i++) {
        json_auto_t *number = json_real(pow(1.37, i - 1000) / 3), *read = NULL;
        AUTO_FREE char *digits = json_text(number, false);
        assert_no_fault(json_parse(digits, strlen(digits), &read));
        assert_true(json_number_value(read) == json_real_value(number));
    }
}

static void indented_text_keeps_lists_of_numbers_on_one_line(void **state) {
    json_auto_t *value = json_pack("{s[ii]s[{ss}]s{}}", "a\"", 1, 2, "b", "c", "\n", "d");
    AUTO_FREE char *text = json_text(value, true);
    assert_string_equal(
        text, "{\n  \"a\\\"\": [1, 2],\n  \"b\": [\n    {\n      \"c\": \"\\n\"\n    }\n  ],\n  \"d\": {}\n}\n");
}

static void a_byte_order_mark_passes_and_a_repeated_key_does_not(void **state) {
    json_auto_t *value = NULL, *refused = NULL;
    assert_no_fault(json_parse("\xef\xbb\xbf{}", 5, &value));
    assert_true(json_is_object(value));
    assert_fault(json_parse("{\"a\":1,\"a\":2}", 13, &refused), FAULT_bad_json, "duplicate");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_short_and_read_back_exactly),
        cmocka_unit_test(indented_text_keeps_lists_of_numbers_on_one_line),
        cmocka_unit_test(a_byte_order_mark_passes_and_a_repeated_key_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
