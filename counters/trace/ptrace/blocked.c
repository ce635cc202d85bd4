/* Works out what is left of an interrupted call, and adds up the results. */
#include "counters/trace/ptrace/blocked.h"

#include "base/clock.h"
#include "base/memory.h"

#include <limits.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>

enum { MOST_WRITTEN = INT_MAX & -TRACE_PAGE }; /* by one call */

static const struct timed_wait {
    unsigned number;
    enum gpr timeout;
    bool in_milliseconds; /* else it points at a timespec */
} timed_waits[] = {
    {SYS_epoll_wait, R10, true},  {SYS_epoll_pwait, R10, true},  {SYS_epoll_pwait2, R10, false},
    {SYS_semtimedop, R10, false}, {SYS_io_getevents, R8, false}, {SYS_rt_sigtimedwait, RDX, false},
};

/* The rest of the first buffer that is not all written. */
static struct iovec unwritten(const struct code_source *source, uint64_t buffers, uint64_t count,
                              uint64_t done)
{
    struct iovec buffer;
    for (; count-- > 0 && source_read(source, buffers, &buffer, sizeof buffer);
         buffers += sizeof buffer, done -= buffer.iov_len)
        if (done < buffer.iov_len)
            return (struct iovec){(char *)buffer.iov_base + done, buffer.iov_len - done};
    return (struct iovec){0};
}

/* Makes the registers those of a call that writes more. Returns false if there is no more. */
static bool plan_write(const struct code_source *source, struct user_regs_struct *regs)
{
    uint64_t done = regs->rax;
    struct iovec rest = {0};
    struct msghdr message;
    if (done == 0 || done >= MOST_WRITTEN)
        return false;
    if ((regs->orig_rax == SYS_write || regs->orig_rax == SYS_sendto) && done < regs->rdx) {
        rest = (struct iovec){(void *)(uintptr_t)(regs->rsi + done), regs->rdx - done};
    } else if (regs->orig_rax == SYS_writev) {
        rest = unwritten(source, regs->rsi, regs->rdx, done);
        regs->orig_rax = SYS_write;
    } else if (regs->orig_rax == SYS_sendmsg &&
               source_read(source, regs->rsi, &message, sizeof message)) {
        rest = unwritten(source, (uintptr_t)message.msg_iov, message.msg_iovlen, done);
        regs->orig_rax = SYS_sendto;
        regs->r10 = regs->rdx;
        regs->r8 = regs->r9 = 0;
    }
    regs->rsi = (uintptr_t)rest.iov_base;
    regs->rdx = MIN(rest.iov_len, MOST_WRITTEN - done);
    return rest.iov_len > 0;
}

bool blocked_in_write(const struct code_source *source, const struct tracee *tracee)
{
    struct user_regs_struct regs = tracee->regs;
    return plan_write(source, &regs);
}

/* In nanoseconds; 0 for none, or for one that never ends. */
static uint64_t read_timeout(const struct code_source *source, const struct timed_wait *wait,
                             uint64_t argument)
{
    struct timespec time;
    if (wait->in_milliseconds)
        return (uint64_t)MAX((int)argument, 0) * MILLISECOND;
    if (!argument || !source_read(source, argument, &time, sizeof time) || time.tv_sec > INT_MAX)
        return 0;
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

/* Shortens the call's timeout to what is left of it. Returns false if it has none. */
static bool plan_wait(struct blocked_call *call, const struct code_source *source,
                      struct shared_area *area, struct tracee *tracee)
{
    const struct timed_wait *wait = timed_waits, *end = wait + COUNT_OF(timed_waits);
    while (wait < end && wait->number != tracee->regs.orig_rax)
        wait++;
    if (wait == end || !tracee_will_restart(tracee))
        return false;
    unsigned long long *argument = tracee_register(tracee, wait->timeout);
    uint64_t now = clock_now(), timeout = read_timeout(source, wait, *argument);
    if (!call->deadline_ns)
        call->deadline_ns = now + timeout;
    uint64_t left = MAX(call->deadline_ns, now) - now;
    area->local->time_left = (struct timespec){(time_t)(left / SECOND), (long)(left % SECOND)};
    *argument = wait->in_milliseconds ? howmany(left, MILLISECOND) : area->remote + AREA(time_left);
    return timeout > 0;
}

bool blocked_resume(struct blocked_call *call, const struct code_source *source,
                    struct shared_area *area, struct tracee *tracee)
{
    struct tracee writer = *tracee, waiter = *tracee;
    struct tracee *rest = plan_write(source, &writer.regs)         ? &writer
                          : plan_wait(call, source, area, &waiter) ? &waiter
                                                                   : NULL;
    if (!rest) {
        *call = (struct blocked_call){0};
        return false;
    }
    *call = (struct blocked_call){true, .saved = tracee->regs, .deadline_ns = call->deadline_ns};
    tracee_restart(rest);
    tracee_resume(rest, PTRACE_SYSCALL, 0);
    return true;
}

/* Gives the program's call the result of its rest. Unless that was interrupted too, it is over. */
static void add_result(struct blocked_call *call, struct tracee *tracee)
{
    tracee_hide_interruption(tracee);
    if (tracee_will_restart(tracee))
        return;
    int64_t result = (int64_t)tracee->regs.rax;
    bool writes = (int64_t)call->saved.rax > 0;
    call->saved.rax = writes ? call->saved.rax + (uint64_t)MAX(result, 0) : (uint64_t)result;
    if (!writes || result <= 0)
        call->saved.orig_rax = -1ull;
}

bool blocked_on_stop(struct blocked_call *call, struct tracee *tracee, bool syscall_stop,
                     bool must_stop)
{
    if (syscall_stop && !call->entered) {
        call->entered = true;
        if (must_stop) /* this stop has used up the request */
            ptrace(PTRACE_INTERRUPT, tracee->tid, 0, 0);
        ptrace(PTRACE_SYSCALL, tracee->tid, 0, 0);
        return true;
    }
    if (syscall_stop)
        add_result(call, tracee);
    call->running = false;
    tracee->regs = call->saved;
    if (syscall_stop)
        tracee_bounce(tracee, 0);
    return syscall_stop;
}
