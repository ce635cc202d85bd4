/* The system calls that concern the tracer. */
#pragma once

#include "counters/trace/ptrace/space.h"

/* Makes translated code trap before them. */
void watched_fill_table(struct code_cache *cache);

struct syscall_plan {
    const char *refusal; /* to follow "the program " */
    bool await_result, changes_code;
};

/* What to do about the call that a thread with these registers is about to make. */
struct syscall_plan watched_before(struct traced_space *space, const struct user_regs_struct *regs);
/* After a call whose result was awaited, in the same thread. */
void watched_after(struct traced_space *space, const struct tracee *tracee, uint64_t number);

/* The flags of the clone, fork or vfork with this number, in a process that has memory open. */
uint64_t watched_clone_flags(const struct traced_space *space, const struct user_regs_struct *regs,
                             uint64_t number);
