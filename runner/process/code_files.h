/* The files that a measured program's code comes from, watched so that a run has one build. */
#pragma once

#include "base/buffer.h"

#include <sys/types.h>

struct code_files;

/*
 * Starts with the command's executable and its libraries. If that is an interpreter, or a prefix
 * such as `env` or `nice`, what it runs is added too. `env` may be NULL.
 */
struct code_files *code_files_new(char *const *argv, const struct strings *env);
void code_files_free(struct code_files *files);
void code_files_add_command(struct code_files *files, char *const *argv, const struct strings *env);

/* Adds the programs that a process and its descendants run now: those behind a wrapper script. */
void code_files_add_tree(struct code_files *files, pid_t root);

/* Adds what a process has loaded by now, with dlopen too. */
void code_files_add_loaded(struct code_files *files, pid_t pid);

/*
 * Fails, naming the file, if a path now leads to other bytes than at first. Call it before each
 * process starts and after it ends; if the process failed, this is the better message. Accepts
 * NULL.
 */
bool code_files_check(struct code_files *files, struct error *err);
