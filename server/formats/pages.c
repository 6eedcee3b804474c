#include "formats/pages.h"

#include "formats/crew.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

enum { HUGE_PAGE = 2 << 20 };

/* Covers the huge pages that lie within the buffer, and end after `from` but not after `to`. */
static void advise(char *buffer, size_t from, size_t to, int advice) {
    size_t lead = -(uintptr_t)buffer % HUGE_PAGE;
    size_t first = (MAX(from, lead) - lead) / HUGE_PAGE, last = (MAX(to, lead) - lead) / HUGE_PAGE;
    if (first < last) madvise(buffer + lead + first * HUGE_PAGE, (last - first) * HUGE_PAGE, advice);
}

void *pages_new(size_t size) {
    void *buffer = memory_new(size);
    advise(buffer, 0, size, MADV_HUGEPAGE);
    return buffer;
}

typedef struct {
    char *to;
    const char *from;
    size_t size;
} copy;

static fault *copy_piece(void *context, size_t index) {
    const copy *c = context;
    size_t start = index * HUGE_PAGE;
    memcpy(c->to + start, c->from + start, MIN(c->size - start, HUGE_PAGE));
    return NULL;
}

void *pages_copy(const void *bytes, size_t size) {
    copy c = {pages_new(size), bytes, size};
    crew_run(howmany(size, HUGE_PAGE), copy_piece, &c);
    return c.to;
}

void pages_release(void *buffer, size_t before, size_t now) { advise(buffer, before, now, MADV_DONTNEED); }
