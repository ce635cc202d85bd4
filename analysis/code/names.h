/* What the name of an instruction, a function or a file tells about it. */
#pragma once

#include "analysis/code/costs.h"

#include <stdbool.h>

/* Whether the name matches one of these shell patterns, which blanks divide. */
bool name_in(const char *name, const char *patterns);

/*
 * The source function that a symbol stands for, for the caller to free: demangled, and without
 * what compilers and linkers append, such as .cold, .constprop.0 or @plt.
 */
char *plain_name(const char *symbol);

/* These take plain names. */
bool never_returns(const char *function);
bool is_allocator(const char *function);
/* CLASS_ALLOCATOR, CLASS_EXCEPTION, or else CLASS_LIBRARY. */
enum instruction_class class_of_function(const char *function);
/* A function of a run time that may be linked into the program itself, such as __popcountdi2. */
bool is_run_time_function(const char *function);
/* memcpy, strlen and the like, and the variants that libc picks for a CPU. */
bool is_memory_function(const char *function);

/* A header or source file of a language's own library. */
bool is_system_source(const char *path);
/* A shared object of the C or C++ run time. */
bool is_run_time_library(const char *path);
/* A shared object in one of the system's folders. */
bool is_system_library(const char *path);
