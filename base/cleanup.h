/* Removes temporary files however this process ends, SIGKILL included. */
#pragma once

#include "base/error.h"

/* The file or tree goes when this process ends. */
void cleanup_add_path(const char *path);

/*
 * For a fork of this process: the descriptor becomes readable when this one exits or gets a signal
 * that it can catch. The files stay, and this process waits, until the fork has closed it.
 */
int cleanup_ending_fd(void);

/* Cleans up as at any end, and then ends this process by the signal. */
void cleanup_raise(int signal_number);

/* A new private directory under $TMPDIR that goes when this process ends. Free the name. */
char *temp_dir_new(struct error *err);

/* Removes a file or tree now. Accepts NULL. */
void remove_tree(const char *path);
