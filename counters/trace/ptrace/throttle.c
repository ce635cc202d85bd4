/* Notices a thread that signals starve, and blocks them for a while. */
#include "counters/trace/ptrace/throttle.h"

#include "base/clock.h"

enum { STARVED_AFTER = 64, SLICE_NS = 10 * MILLISECOND, FIRST_QUEUED_SIGNAL = 32 };

#define BIT_OF(signal) (1ull << ((signal)-1))
/* Blocking one of these would make it fatal. */
#define FAULTS                                                                                     \
    (BIT_OF(SIGSEGV) | BIT_OF(SIGBUS) | BIT_OF(SIGILL) | BIT_OF(SIGFPE) | BIT_OF(SIGTRAP) |        \
     BIT_OF(SIGSYS))

/* Signals that were queued beforehand must all come at once, and they do run out. */
void throttle_note_signal(struct signal_throttle *throttle, const struct tracee *tracee,
                          const siginfo_t *info)
{
    bool queued = info->si_signo >= FIRST_QUEUED_SIGNAL && info->si_code != SI_TIMER;
    if (!queued && !(BIT_OF(info->si_signo) & FAULTS))
        throttle->repeats = tracee->regs.rip == throttle->returned_to ? throttle->repeats + 1 : 0;
}

void throttle_note_return(struct signal_throttle *throttle)
{
    if (throttle->repeats >= STARVED_AFTER) {
        throttle->until_ns = clock_now() + SLICE_NS;
        throttle->repeats = 0;
    }
}

void throttle_resume(struct signal_throttle *throttle, struct tracee *tracee,
                     enum __ptrace_request request)
{
    if (throttle->until_ns &&
        ptrace(PTRACE_GETSIGMASK, tracee->tid, sizeof(uint64_t), &throttle->own_mask) == 0) {
        uint64_t mask = throttle->own_mask | ~FAULTS;
        throttle->masked = ptrace(PTRACE_SETSIGMASK, tracee->tid, sizeof mask, &mask) == 0;
        request = PTRACE_SYSCALL;
    }
    tracee_resume(tracee, request, 0);
}

void throttle_unmask(struct signal_throttle *throttle, const struct tracee *tracee)
{
    if (throttle->masked)
        ptrace(PTRACE_SETSIGMASK, tracee->tid, sizeof(uint64_t), &throttle->own_mask);
    throttle->masked = false;
}

void throttle_end(struct signal_throttle *throttle, const struct tracee *tracee)
{
    throttle->until_ns = 0;
    ptrace(PTRACE_INTERRUPT, tracee->tid, 0, 0);
}

bool throttle_poll(struct signal_throttle *throttle, const struct tracee *tracee)
{
    if (throttle->until_ns && clock_now() >= throttle->until_ns)
        throttle_end(throttle, tracee);
    return throttle->until_ns;
}
