/* Large buffers, whose memory counts only while it is in use. */
#pragma once

#include <stddef.h>

/* Zeroed memory, in huge pages where the system has them. The caller frees it. */
void *pages_new(size_t size) __attribute__((returns_nonnull));
/* A copy that several threads make. The caller frees it. */
void *pages_copy(const void *bytes, size_t size) __attribute__((returns_nonnull));
/* Returns memory to the system while a buffer is read from its start: reading has gone on from `before` to `now`. What
 * lies before `now` must not be read again. */
void pages_release(void *buffer, size_t before, size_t now);
