/* Brings what the daemon has written to the disk within a second, on other threads. */
#pragma once

/* A file's content, or a folder's names. */
void syncer_note(const char *path);
/* Starts at once on all that is waiting. */
void syncer_hurry(void);
/* Removes a folder, which may take long. */
void syncer_remove(const char *path);
