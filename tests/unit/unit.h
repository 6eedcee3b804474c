/* cmocka, with what it needs before it, and an assertion on faults. */
#pragma once

#include "base/json.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

/* Takes over the fault. */
static inline void assert_fault(fault *f, fault_code code, const char *words) {
    assert_non_null(f);
    if (!strstr(fault_message(f), words)) fail_msg("\"%s\" lacks \"%s\"", fault_message(f), words);
    assert_int_equal(fault_code_of(f), code);
    json_decref(f);
}

static inline void assert_no_fault(const fault *f) {
    if (f) fail_msg("%s", fault_message(f));
}
