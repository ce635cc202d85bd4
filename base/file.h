/* Reads and writes whole files. */
#pragma once

#include "base/buffer.h"

/* Appends the file, or standard input for "-", and refuses one of more than `limit` bytes. */
bool file_read(const char *path, size_t limit, struct buffer *into, struct error *err);

/*
 * The file that execvp would run for this name, for the caller to free; else NULL and errno. `env`
 * has KEY=VALUE settings that replace ours, or is NULL.
 */
char *file_on_path(const char *name, const struct strings *env);

/* FILE_NOTHING is absent or empty; FILE_SPECIAL is not a regular file, or is our own output. */
enum file_content { FILE_NOTHING, FILE_SPECIAL, FILE_ELF, FILE_SCRIPT, FILE_OTHER };
enum file_content file_content(const char *path);

/* Whether writing to both would write one file, be it there yet or not. */
bool file_same(const char *a, const char *b);

/* Makes the folder and those above it, as far as they are missing. */
bool folder_make(const char *path, struct error *err);

/* Tells early whether file_write could work, and changes nothing. */
bool file_check_writable(const char *path, struct error *err);

/*
 * Replaces the file whole or not at all. A device, a pipe, and the file behind standard output or
 * standard error are written in place.
 */
bool file_write(const char *path, const void *data, size_t size, struct error *err);

/* Writes everything, through short writes and signals. On failure errno says why. */
bool fd_write(int fd, const void *data, size_t size);
