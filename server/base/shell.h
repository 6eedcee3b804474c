#pragma once

/* The text as one word of a shell command, quoted if need be. The caller frees it. */
char *shell_word(const char *text);
