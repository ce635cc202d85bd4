/* Removes temporary files and ends child processes however this process ends, SIGKILL included. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

/* The file or tree goes when this process ends. */
void cleanup_add_path(const char *path);

/* The process group is killed when this process ends, unless it was dropped by then. */
void cleanup_add_group(pid_t group);
void cleanup_drop_group(pid_t group);

/* A new private directory under $TMPDIR that goes when this process ends. Free the name. */
char *temp_dir_new(struct error *err);

/* Removes a file or tree now. Accepts NULL. */
void remove_tree(const char *path);
