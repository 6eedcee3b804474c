#include "unit.h"

#include <math.h>
#include <stdlib.h>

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

static const char *random_text(void) {
    static const char *const pieces[] = {"a", "\"", "\\", "/", "\n", "\x01", "\x7f", "\xc3\xa9", "\xf0\x9f\x90\x9f",
                                         "]"};
    static char text[32];
    char *end = text;
    for (long left = lrand48() % 6; left > 0; left--) end = stpcpy(end, pieces[(size_t)lrand48() % COUNT_OF(pieces)]);
    *end = '\0';
    return text;
}

static json_t *random_value(int depth) {
    long kind = lrand48() % (depth ? 8 : 4);
    if (kind == 0) return lrand48() % 3 ? json_boolean(lrand48() % 2) : json_null();
    if (kind == 1) return json_integer(mrand48() * (lrand48() >> lrand48() % 32));
    if (kind == 2) return json_real(ldexp((double)(mrand48() | 1), -1 - (int)(lrand48() % 1000)));
    if (kind == 3) return json_string(random_text());
    json_t *container = kind % 2 ? json_array() : json_object();
    for (long left = lrand48() % 5; left > 0; left--) {
        json_t *value = random_value(depth - 1);
        if (kind % 2) json_array_append_new(container, value);
        else json_object_set_new(container, random_text(), value);
    }
    return container;
}

static void random_values_read_back(void **state) {
    srand48(1);
    for (int i = 0; i < 2000; i++) {
        json_auto_t *value = random_value(4), *read = NULL;
        AUTO_FREE char *text = json_text(value, i % 2);
        assert_no_fault(json_parse(text, strlen(text), &read));
        if (!json_equal(read, value)) fail_msg("%s reads back as something else", text);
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
        cmocka_unit_test(random_values_read_back),
        cmocka_unit_test(indented_text_keeps_lists_of_numbers_on_one_line),
        cmocka_unit_test(a_byte_order_mark_passes_and_a_repeated_key_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
