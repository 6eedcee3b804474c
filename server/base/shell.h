#pragma once

/* The text as one word of a shell command, quoted if need be. The caller frees it. */
char *shell_word(const char *text);
/* The path of a program on the PATH, for the caller to free, or NULL. */
char *shell_find(const char *program);
