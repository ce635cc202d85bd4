/* Keeps debug information from valgrind, which is slow to read it and gives up on some. */
#pragma once

#include "base/error.h"

/* From harmless to fatal. */
enum debug_hazard {
    HAZARD_NONE,
    HAZARD_INSTALLED,  /* the system has a separate debug file for it */
    HAZARD_UNREADABLE, /* clang's DWARF 5, or a debug file beside it that may hold some */
};

/* HAZARD_NONE for what is not a 64-bit ELF file. */
enum debug_hazard elf_debug_hazard(const char *path);

/* The dynamic loader that the program names, for the caller to free; or NULL. */
char *elf_interpreter(const char *path);

/*
 * Copies only what is loaded, so valgrind finds no sections and knows the code by its run-time
 * addresses. The copy looks for each library that it needs on LD_LIBRARY_PATH first.
 */
bool elf_copy_bare(const char *path, const char *copy, struct error *err);
