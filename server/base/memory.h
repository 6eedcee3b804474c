/* Allocation that ends the process when memory runs out, and strings built on it. */
#pragma once

#include <stddef.h>
#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
/* Marks a pointer that is freed when it leaves scope. */
#define AUTO_FREE __attribute__((cleanup(memory_release)))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Returns its argument, which an allocator gave, or aborts if that is NULL. */
void *memory_checked(void *allocated) __attribute__((returns_nonnull));
/* Zeroed memory. The caller frees it. */
void *memory_new(size_t size) __attribute__((returns_nonnull));
/* The caller frees the string. */
char *memory_format(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
/* A stream whose text is in *text, for the caller to free, once it is closed. */
FILE *memory_stream(char **text, size_t *size) __attribute__((returns_nonnull));
/* The host's physical memory. */
size_t memory_host_bytes(void);
void memory_release(void *pointer_to_pointer);
