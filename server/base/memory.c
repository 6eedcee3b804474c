#include "base/memory.h"

#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

void *memory_checked(void *allocated) {
    if (!allocated) {
        fputs("shoal: out of memory\n", stderr);
        abort();
    }
    return allocated;
}

void *memory_new(size_t size) { return memory_checked(calloc(1, size ? size : 1)); }

char *memory_format(const char *format, ...) {
    char *text;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return memory_checked(length < 0 ? NULL : text);
}

FILE *memory_stream(char **text, size_t *size) { return memory_checked(open_memstream(text, size)); }

size_t memory_host_bytes(void) { return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE); }

void memory_release(void *pointer_to_pointer) { free(*(void **)pointer_to_pointer); }
