#include "formats/decimal.h"
#include "unit.h"

#include <math.h>
#include <stdlib.h>

static void assert_parsed_as_strtod(const char *text) {
    char *end;
    double value, expected = strtod(text, &end);
    bool valid = *text && !*end;
    if (decimal_parse(text, strlen(text), &value) != valid) fail_msg("\"%s\" is misjudged", text);
    if (valid && (value != expected || signbit(value) != signbit(expected))) fail_msg("\"%s\" gives %a", text, value);
}

static void odd_texts_parse_as_with_strtod(void **state) {
    json_auto_t *texts = json_pack("[ssssssssssssssssssss]", "", "-", ".", "-.5", "5.", "+1", "1e", "1e+", "1e-", "e5",
                                   "-0", "1.2.3", "1,5", "1e400", "1E-400", "9007199254740993", "1e23", "1e00005",
                                   "18446744073709551617", "0.000000000000000000000000001");
    for (size_t i = 0; i < json_array_size(texts); i++)
        assert_parsed_as_strtod(json_string_value(json_array_get(texts, i)));
}

static void doubles_parse_as_with_strtod(void **state) {
    srand48(1);
    for (int i = 0; i < 200000; i++) {
        char text[64];
        long double value = ldexpl(drand48() - 0.5L + drand48() * 0x1p-48L, i % 120 - 60);
        snprintf(text, sizeof text, i % 2 ? "%.*Le" : "%.*Lg", i % 21, value);
        assert_parsed_as_strtod(text);
    }
}

static const char *text_of(float value) {
    static char text[DECIMAL_ROOM];
    *decimal_put_float(text, value) = '\0';
    return text;
}

static void floats_read_back_exactly(void **state) {
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += 8191) {
        float value;
        memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
        const char *text = text_of(value);
        if (!isnan(value) && (strtof(text, NULL) != value || (float)strtod(text, NULL) != value))
            fail_msg("%a became %s", value, text);
    }
}

static void floats_are_short(void **state) {
    static const char *const texts[] = {"0.0",   "-0.0",         "1.0",  "0.1",           "-123.456", "0.0001",
                                        "1e-5",  "16777216.0",   "1e8",  "1.1754944e-38", "1e-45",    "inf",
                                        "-1e20", "3.4028235e38", "-inf", "0.33333334",    "1200.0",   "nan"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) assert_string_equal(text_of(strtof(texts[i], NULL)), texts[i]);
    /* Its shortest form, 7.038531e-26, gives the next float if it is read through a double. */
    assert_true((float)strtod(text_of(7.038531e-26f), NULL) == 7.038531e-26f);
}

static void whole_numbers_cover_both_types(void **state) {
    char text[3 * DECIMAL_ROOM];
    *decimal_put_whole(decimal_put_whole(decimal_put_whole(text, UINT32_MAX), INT32_MIN), 0) = '\0';
    assert_string_equal(text, "4294967295-21474836480");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(odd_texts_parse_as_with_strtod), cmocka_unit_test(doubles_parse_as_with_strtod),
        cmocka_unit_test(floats_read_back_exactly),       cmocka_unit_test(floats_are_short),
        cmocka_unit_test(whole_numbers_cover_both_types),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
