/* ptrace's requests, and its quirks. */
#include "counters/trace/ptrace/tracee.h"

#include "base/file.h"
#include "counters/trace/code/cache.h"

#include <errno.h>
#include <linux/rseq.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* What an interrupted system call holds until the kernel has dealt with signals. */
enum { RESTART_SYS = 512, RESTART_ALWAYS, RESTART_UNLESS_HANDLED, RESTART_BLOCK = 516 };
enum { MXCSR_DENORMAL = 1 << 1, STATUS_LIMIT = 1 << 20 };

bool tracee_seize(pid_t tid)
{
    long options = PTRACE_O_EXITKILL | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE |
                   PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC |
                   PTRACE_O_TRACEEXIT;
    return ptrace(PTRACE_SEIZE, tid, 0, options) == 0;
}

bool tracee_has_ended(pid_t tid)
{
    char path[64];
    struct buffer status = {0};
    snprintf(path, sizeof path, "/proc/%d/status", tid);
    bool ended = !file_read(path, STATUS_LIMIT, &status, IGNORE_ERROR) ||
                 strstr(buffer_text(&status), "\nState:\tZ") ||
                 strstr(buffer_text(&status), "\nState:\tX");
    buffer_free(&status);
    return ended;
}

bool tracee_is_ours(pid_t tid)
{
    siginfo_t info;
    return waitid(P_PID, (id_t)tid, &info, WEXITED | WNOHANG | WNOWAIT | __WALL | __WNOTHREAD) == 0;
}

bool tracee_load(struct tracee *tracee)
{
    return ptrace(PTRACE_GETREGS, tracee->tid, 0, &tracee->regs) == 0;
}

unsigned long long *tracee_register(struct tracee *tracee, unsigned number)
{
    struct user_regs_struct *r = &tracee->regs;
    unsigned long long *all[] = {&r->rax, &r->rcx, &r->rdx, &r->rbx, &r->rsp, &r->rbp,
                                 &r->rsi, &r->rdi, &r->r8,  &r->r9,  &r->r10, &r->r11,
                                 &r->r12, &r->r13, &r->r14, &r->r15};
    return all[number];
}

pid_t tracee_event_tid(const struct tracee *tracee)
{
    unsigned long tid = 0;
    ptrace(PTRACE_GETEVENTMSG, tracee->tid, 0, &tid);
    return (pid_t)tid;
}

bool tracee_resume(struct tracee *tracee, enum __ptrace_request request, int signal)
{
    ptrace(PTRACE_SETREGS, tracee->tid, 0, &tracee->regs);
    return ptrace(request, tracee->tid, 0, (long)signal) == 0;
}

void tracee_bounce(struct tracee *tracee, int signal)
{
    ptrace(PTRACE_INTERRUPT, tracee->tid, 0, 0);
    tracee_resume(tracee, PTRACE_CONT, signal);
}

static bool in_syscall(const struct tracee *tracee)
{
    return (int)tracee->regs.orig_rax != -1;
}

bool tracee_will_restart(const struct tracee *tracee)
{
    uint64_t code = -tracee->regs.rax;
    return in_syscall(tracee) && (code == RESTART_SYS || code == RESTART_ALWAYS ||
                                  code == RESTART_UNLESS_HANDLED || code == RESTART_BLOCK);
}

void tracee_restart(struct tracee *tracee)
{
    tracee->regs.rax = -(uint64_t)RESTART_UNLESS_HANDLED;
}

/* epoll_wait and a few others fail on any stop, and under ptrace on an ignored signal too. */
void tracee_hide_interruption(struct tracee *tracee)
{
    if (in_syscall(tracee) && -tracee->regs.rax == EINTR && tracee->regs.orig_rax != SYS_close)
        tracee_restart(tracee);
}

/*
 * The next stop's code. An exit is left for the main loop to see, and gives 0. That of a process's
 * first thread is not reported before the others', but a waiting caller interrupts the wait.
 */
static int await_stop(pid_t tid)
{
    siginfo_t info;
    while (waitid(P_PID, (id_t)tid, &info, WEXITED | WSTOPPED | WNOWAIT | __WALL) != 0)
        if (errno != EINTR || tracee_has_ended(tid))
            return 0;
    int event = info.si_status >> 8;
    bool ends = info.si_code != CLD_TRAPPED || event == PTRACE_EVENT_EXIT;
    return ends || event == PTRACE_EVENT_EXEC ? 0 : info.si_status;
}

/* With all else blocked, only a SIGSTOP can come between. Returns the one that is owed, or -1. */
static int run_syscall(struct tracee *tracee)
{
    int owed = 0;
    tracee_resume(tracee, PTRACE_SYSCALL, 0);
    for (int stops = 0;;) {
        siginfo_t info;
        int code = await_stop(tracee->tid);
        if (!code)
            return -1;
        if (code == SYSCALL_STOP && ++stops == 2)
            return tracee_load(tracee) ? owed : -1;
        if (code == SIGSTOP && ptrace(PTRACE_GETSIGINFO, tracee->tid, 0, &info) == 0 &&
            info.si_errno != TRAP_ERRNO)
            owed = SIGSTOP;
        ptrace(PTRACE_SYSCALL, tracee->tid, 0, 0);
    }
}

int64_t tracee_call(struct tracee *tracee, uint64_t gadget, const uint64_t words[7])
{
    static const enum gpr order[] = {RAX, RDI, RSI, RDX, R10, R8, R9};
    struct tracee caller = *tracee;
    for (unsigned i = 0; i < 7; i++)
        *tracee_register(&caller, order[i]) = words[i];
    caller.regs.rip = gadget;
    caller.regs.orig_rax = -1ull;
    uint64_t mask, all = -1ull;
    if (ptrace(PTRACE_GETSIGMASK, tracee->tid, sizeof mask, &mask) != 0 ||
        ptrace(PTRACE_SETSIGMASK, tracee->tid, sizeof all, &all) != 0)
        return -ESRCH;
    int owed = run_syscall(&caller);
    if (owed < 0)
        return -ESRCH;
    ptrace(PTRACE_SETSIGMASK, tracee->tid, sizeof mask, &mask);
    if (owed)
        syscall(SYS_tkill, tracee->tid, owed);
    return (int64_t)caller.regs.rax;
}

bool tracee_swap_denormal_flag(const struct tracee *tracee, bool flag)
{
    struct user_fpregs_struct state;
    if (ptrace(PTRACE_GETFPREGS, tracee->tid, 0, &state) != 0)
        return false;
    bool was = state.mxcsr & MXCSR_DENORMAL;
    state.mxcsr ^= MXCSR_DENORMAL;
    if (was != flag)
        ptrace(PTRACE_SETFPREGS, tracee->tid, 0, &state);
    return was;
}

uint64_t tracee_rseq_slot(const struct tracee *tracee)
{
    struct __ptrace_rseq_configuration rseq = {0};
    ptrace(PTRACE_GET_RSEQ_CONFIGURATION, tracee->tid, sizeof rseq, &rseq);
    return rseq.rseq_abi_pointer ? rseq.rseq_abi_pointer + offsetof(struct rseq, rseq_cs) : 0;
}
