/* One x86-64-v3 CPU for programs to see, so that they choose the same code on every machine. */
#pragma once

#include "base/error.h"
#include "counters/trace/code/source.h"

#include <sys/user.h>

/* Whether this CPU can run all that the fixed one offers. */
bool fixed_cpu_check(struct error *err);

/* Each does what the instruction would. */
void fixed_cpu_cpuid(struct user_regs_struct *regs);
void fixed_cpu_xgetbv(struct user_regs_struct *regs);

/* Rewrites the auxiliary vector of a program that exec has just started with this stack. */
bool fixed_cpu_rewrite_auxv(const struct code_source *source, uint64_t stack);
