/* One thread under ptrace. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/ptrace.h>
#include <sys/user.h>

enum { SYSCALL_STOP = SIGTRAP | 0x80, CODE_SEGMENT_64 = 0x33 };

struct tracee {
    pid_t tid;
    struct user_regs_struct regs; /* while it is stopped; resuming writes them back */
};

/* On failure errno says why. */
bool tracee_seize(pid_t tid);
/* Whether it is a zombie or gone. */
bool tracee_has_ended(pid_t tid);
/* Whether the calling thread traces it. */
bool tracee_is_ours(pid_t tid);
/* False if it was killed after it stopped. Its end is still to be reported. */
bool tracee_load(struct tracee *tracee);
unsigned long long *tracee_register(struct tracee *tracee, unsigned number);
pid_t tracee_event_tid(const struct tracee *tracee);

static inline bool tracee_is_64_bit(const struct tracee *tracee)
{
    return tracee->regs.cs == CODE_SEGMENT_64;
}

bool tracee_resume(struct tracee *tracee, enum __ptrace_request request, int signal);
/*
 * Lets the kernel finish what it is doing and deliver the signal, if any. The thread stops again
 * with PTRACE_EVENT_STOP before it runs an instruction.
 */
void tracee_bounce(struct tracee *tracee, int signal);

/* Whether the kernel will rewind to the system call that it is in, unless a handler runs. */
bool tracee_will_restart(const struct tracee *tracee);
/* Makes it so. */
void tracee_restart(struct tracee *tracee);
/* Makes a call restart that has failed with EINTR, unless a handler runs. */
void tracee_hide_interruption(struct tracee *tracee);

/*
 * Makes a system call at `gadget`, a `syscall` instruction: its number, then its arguments. Returns
 * what it did, or -ESRCH if the thread has ended. Afterwards bounce it, or detach.
 */
int64_t tracee_call(struct tracee *tracee, uint64_t gadget, const uint64_t words[7]);

/* Sets MXCSR's sticky flag for denormal operands, and returns what it was. */
bool tracee_swap_denormal_flag(const struct tracee *tracee, bool flag);

/* Where the thread names its restartable sequence to the kernel, or 0. */
uint64_t tracee_rseq_slot(const struct tracee *tracee);
