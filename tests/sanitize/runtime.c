/* The sanitizers' settings. They are linked in, so they hold in every process, whatever its environment. */
#include <dlfcn.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizers choose these names.
const char *__asan_default_options(void) { return "handle_abort=1:allocator_may_return_null=1"; }

const char *__ubsan_default_options(void) { return "print_stacktrace=1"; }

const char *__lsan_default_options(void) { return "print_suppressions=0"; }

/* Mesa keeps a little for each context and shader. */
const char *__lsan_default_suppressions(void) { return "leak:_dri.so\nleak:libEGL_mesa\nleak:libLLVM\n"; }

/* llvmpipe holds more locks at once than the deadlock detector can follow. */
const char *__tsan_default_options(void) { return "halt_on_error=1:detect_deadlocks=0:allocator_may_return_null=1"; }

/* These synchronise in code that TSan doesn't see. libzip reaches glibc's time zone, which has a lock of its own. */
const char *__tsan_default_suppressions(void) {
    return "called_from_lib:swrast_dri.so\nrace:_dri.so\nrace:libvpx.so\nrace:tzset_internal\n";
}
// NOLINTEND(bugprone-reserved-identifier)

/* A library that is gone has no name for a suppression to match. */
int dlclose(void *library) { return 0; }
