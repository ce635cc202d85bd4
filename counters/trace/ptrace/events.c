/*
 * Nearly every stop takes the thread out of the cache first. What the kernel then does to it, such
 * as building a signal frame, sees only the program's own state.
 */
#include "counters/trace/ptrace/events.h"

#include "counters/trace/ptrace/context.h"
#include "counters/trace/ptrace/fixed_cpu.h"
#include "counters/trace/ptrace/markers.h"
#include "counters/trace/ptrace/watched.h"

#include <errno.h>
#include <linux/sched.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STOPS_AT_ONCE = 64, CPUID_LENGTH = 2, POLL_US = 20 };

/* Returns whether the thread was resumed, to make the call from the cache. */
static bool start_syscall(struct thread_set *set, struct traced_thread *thread)
{
    struct user_regs_struct *regs = &thread->tracee.regs;
    struct syscall_plan plan = watched_before(thread->space, regs);
    if (plan.refusal)
        threads_refuse(set, "the program %s", plan.refusal);
    if (set->parking)
        return false;
    if (plan.changes_code)
        threads_place_edges(set, thread->space);
    regs->rip += TRAP_SIZE;
    thread->syscall = (uint32_t)regs->rax;
    thread->phase = plan.await_result ? SYSCALL_ENTERING : SYSCALL_UNWATCHED;
    throttle_resume(&thread->throttle, &thread->tracee,
                    plan.await_result ? PTRACE_SYSCALL : PTRACE_CONT);
    return true;
}

static void on_sigreturn(struct thread_set *set, struct traced_thread *thread)
{
    thread->in_cache = false; /* the frame held the program's own registers */
    throttle_note_return(&thread->throttle);
    set->throttling |= thread->throttle.until_ns != 0;
    context_proceed(set, thread);
    if (!set->releasing)
        thread->throttle.returned_to = thread->tracee.regs.rip;
}

static void on_syscall_stop(struct thread_set *set, struct traced_thread *thread,
                            enum syscall_phase phase)
{
    if (phase == SYSCALL_UNWATCHED && context_in_trap_routine(thread) &&
        thread->throttle.until_ns && !set->parking) {
        throttle_resume(&thread->throttle, &thread->tracee, PTRACE_CONT);
    } else if (phase == SYSCALL_UNWATCHED) {
        throttle_end(&thread->throttle, &thread->tracee);
        ptrace(PTRACE_CONT, thread->tracee.tid, 0, 0);
    } else if (phase == SYSCALL_ENTERING) {
        thread->phase = SYSCALL_RUNNING;
        ptrace(PTRACE_SYSCALL, thread->tracee.tid, 0, 0);
    } else if (thread->syscall == SYS_rt_sigreturn) {
        on_sigreturn(set, thread);
    } else {
        context_leave(set, thread);
        context_describe(thread);
        watched_after(thread->space, &thread->tracee, thread->syscall);
        context_proceed(set, thread);
    }
}

/* The tracer does the block's last instruction for the thread. Returns its length. */
static unsigned complete_block(struct thread_set *set, struct traced_thread *thread,
                               struct code_point point)
{
    const struct trace_block *block = thread->space->cache.blocks[point.block];
    unsigned length = block->lengths[point.done++];
    point.address += length;
    context_restore(set, thread, point);
    return length;
}

static void on_trap(struct thread_set *set, struct traced_thread *thread)
{
    struct code_point point = {0};
    context_find(thread, &point);
    thread->trap_pending = false;
    struct code_cache *cache = &thread->space->cache;
    const struct trace_block *block = cache->blocks[point.block];
    switch ((enum trap_kind)point.trap) {
    case TRAP_SYSCALL:
        thread->paused = point.paused;
        if (start_syscall(set, thread))
            return;
        break;
    case TRAP_MARKER:
        complete_block(set, thread, point);
        markers_obey(set, thread);
        break;
    case TRAP_CPUID:
        if (complete_block(set, thread, point) == CPUID_LENGTH)
            fixed_cpu_cpuid(&thread->tracee.regs);
        else
            fixed_cpu_xgetbv(&thread->tracee.regs);
        break;
    case TRAP_STALE:
        cache_invalidate(cache, block->address, block->address + block->size);
        break;
    case TRAP_LEAVE:
        break;
    }
    if (thread->in_cache)
        context_restore(set, thread, point);
    tracee_hide_interruption(&thread->tracee);
    context_proceed(set, thread);
}

/* Some signals from the CPU or from seccomp carry the address of the instruction. */
static void restore_signal_address(struct traced_thread *thread, siginfo_t *info, uint64_t rip)
{
    int signal = info->si_signo;
    if (info->si_code > 0 && (uintptr_t)info->si_addr == rip &&
        (signal == SIGILL || signal == SIGFPE || signal == SIGTRAP || signal == SIGSYS)) {
        info->si_addr = (void *)(uintptr_t)thread->tracee.regs.rip;
        ptrace(PTRACE_SETSIGINFO, thread->tracee.tid, 0, info);
    }
}

static void on_signal(struct thread_set *set, struct traced_thread *thread, bool stepped)
{
    siginfo_t info;
    if (ptrace(PTRACE_GETSIGINFO, thread->tracee.tid, 0, &info) != 0)
        return;
    int signal = info.si_signo;
    bool is_trap = signal == SIGSTOP && info.si_errno == TRAP_ERRNO;
    if (is_trap && context_at_trap(thread)) {
        on_trap(set, thread);
        return;
    }
    uint64_t rip = thread->tracee.regs.rip;
    throttle_note_signal(&thread->throttle, &thread->tracee, &info);
    context_leave(set, thread);
    tracee_hide_interruption(&thread->tracee);
    restore_signal_address(thread, &info, rip);
    if (is_trap) { /* another stop overtook it, and the thread has moved on since */
        thread->trap_pending = false;
        signal = 0;
    } else if (signal == SIGTRAP && info.si_code == TRAP_TRACE && thread->space) {
        threads_refuse(set,
                       stepped ? "the program ran code that the tracer cannot read or decode, "
                                 "just before %#llx"
                               : "the program single-steps itself, at %#llx",
                       thread->tracee.regs.rip);
        signal = 0;
    }
    tracee_bounce(&thread->tracee, signal);
}

/* At its first stop a new thread has its parent's place in the cache, and its parent's %gs. */
static void settle_child(struct traced_thread *child)
{
    if (child->birthplace) {
        child->tracee.regs.rip = child->tracee.regs.rcx = child->birthplace;
        child->tracee.regs.gs_base = 0;
    }
    child->birthplace = 0;
}

static struct traced_space *inherit_space(struct thread_set *set, struct traced_space *parent,
                                          uint64_t flags)
{
    if (!parent || flags & CLONE_VM)
        return parent;
    struct traced_space *space = threads_new_space(set);
    space->cache.settings = parent->cache.settings;
    return space;
}

/* The child's first stop may come before or after its parent's report of it. */
static void adopt(struct thread_set *set, struct traced_thread *parent, pid_t tid)
{
    struct traced_thread *child = threads_find(set, tid);
    if (child ? child->pid : !tracee_is_ours(tid))
        return;
    struct traced_space *space = parent->space;
    if (space && space->cache.source.memory_fd < 0)
        source_open(&space->cache.source, parent->tracee.tid);
    const struct user_regs_struct *regs = &parent->tracee.regs;
    uint64_t flags = space ? watched_clone_flags(space, regs, regs->orig_rax) : 0;
    markers_before_clone(set, parent);
    if (!child)
        child = threads_add(set, tid);
    child->pid = flags & CLONE_THREAD ? parent->pid : tid;
    child->birthplace = parent->area ? regs->rip : 0;
    threads_move(set, child, inherit_space(set, space, flags));
    markers_update(set);
    if (child->parked) {
        settle_child(child);
        context_proceed(set, child);
    }
}

static void on_clone(struct thread_set *set, struct traced_thread *parent, int event)
{
    context_leave(set, parent);
    adopt(set, parent, tracee_event_tid(&parent->tracee));
    parent->vforking = event == PTRACE_EVENT_VFORK;
    tracee_bounce(&parent->tracee, 0);
}

static bool lost_privileges(pid_t pid)
{
    char path[64];
    struct stat file;
    snprintf(path, sizeof path, "/proc/%d/exe", pid);
    return geteuid() != 0 && stat(path, &file) == 0 &&
           ((file.st_mode & S_ISUID && file.st_uid != geteuid()) ||
            (file.st_mode & S_ISGID && file.st_gid != getegid()));
}

/* Whichever thread made the call now has the process's id. */
static void on_exec(struct thread_set *set, struct tracee tracee)
{
    struct traced_thread *former = threads_find(set, tracee_event_tid(&tracee));
    if (former && former->tracee.tid != tracee.tid)
        threads_remove(set, former);
    struct traced_thread *thread = threads_find(set, tracee.tid);
    threads_move(set, thread, threads_new_space(set));
    *thread = (struct traced_thread){tracee, tracee.tid, thread->number, .space = thread->space};
    if (lost_privileges(tracee.tid))
        threads_refuse(set, "the program is setuid or setgid, which has no effect under ptrace");
    struct code_source *source = &thread->space->cache.source;
    if (set->options.fixed_cpu && !set->refused && tracee_is_64_bit(&tracee) &&
        !(source_open(source, tracee.tid) && fixed_cpu_rewrite_auxv(source, tracee.regs.rsp)) &&
        tracee_load(&tracee))
        threads_refuse(set, "cannot hide the vDSO from the program");
    tracee_bounce(&thread->tracee, 0);
}

static void forget(struct thread_set *set, struct traced_thread *thread)
{
    threads_remove(set, thread);
    markers_update(set);
}

static void on_exit_stop(struct thread_set *set, struct traced_thread *thread)
{
    const struct user_regs_struct *regs = &thread->tracee.regs;
    context_leave(set, thread);
    /* A thread that is killed in the middle of a fork does not report its child. */
    bool forked = regs->orig_rax == SYS_clone || regs->orig_rax == SYS_clone3 ||
                  regs->orig_rax == SYS_fork || regs->orig_rax == SYS_vfork;
    if (forked && (pid_t)regs->rax > 0)
        adopt(set, thread, (pid_t)regs->rax);
    set->denormals |= threads_met_denormals(thread);
    ptrace(PTRACE_DETACH, thread->tracee.tid, 0, 0);
    forget(set, thread);
}

static void on_interrupt(struct thread_set *set, struct traced_thread *thread, int signal)
{
    thread->group_stopped = signal != SIGTRAP;
    if (!thread->pid) {
        thread->parked = true;
        return;
    }
    settle_child(thread);
    context_leave(set, thread);
    tracee_hide_interruption(&thread->tracee);
    context_proceed(set, thread);
}

static void on_stop(struct thread_set *set, pid_t tid, int code)
{
    struct traced_thread *thread = threads_find(set, tid);
    if (!thread)
        thread = threads_add(set, tid);
    enum syscall_phase phase = thread->phase;
    bool stepped = thread->stepping;
    thread->phase = SYSCALL_UNWATCHED;
    thread->parked = thread->vforking = thread->stepping = false;
    throttle_unmask(&thread->throttle, &thread->tracee);
    if (!tracee_load(&thread->tracee))
        return;
    if (thread->blocked.running && code >> 8 != PTRACE_EVENT_EXEC &&
        blocked_on_stop(&thread->blocked, &thread->tracee, code == SYSCALL_STOP, set->parking))
        return;
    switch (code >> 8) {
    case PTRACE_EVENT_STOP:
        on_interrupt(set, thread, code & 0xff);
        break;
    case PTRACE_EVENT_CLONE:
    case PTRACE_EVENT_FORK:
    case PTRACE_EVENT_VFORK:
        on_clone(set, thread, code >> 8);
        break;
    case PTRACE_EVENT_EXEC:
        on_exec(set, thread->tracee);
        break;
    case PTRACE_EVENT_EXIT:
        on_exit_stop(set, thread);
        break;
    default:
        if (code == SYSCALL_STOP)
            on_syscall_stop(set, thread, phase);
        else
            on_signal(set, thread, stepped);
    }
}

static bool wait_for(siginfo_t *info, int flags)
{
    info->si_pid = 0;
    return waitid(P_ALL, 0, info, WEXITED | WSTOPPED | __WALL | __WNOTHREAD | flags) == 0 &&
           info->si_pid;
}

/* waitid has no timeout, so while slices have to be ended it is polled. */
static void poll_throttles(struct thread_set *set)
{
    usleep(POLL_US);
    set->throttling = false;
    FOR_EACH_THREAD(thread, set)
        set->throttling |= throttle_poll(&thread->throttle, &thread->tracee);
}

void events_answer(struct thread_set *set)
{
    /* The kernel always looks at the same threads first, so all that wait are fetched together. */
    siginfo_t stops[STOPS_AT_ONCE];
    size_t count = 0;
    if (set->throttling)
        poll_throttles(set);
    errno = 0;
    while (count < STOPS_AT_ONCE && wait_for(&stops[count], count || set->throttling ? WNOHANG : 0))
        count++;
    if (!count && errno == ECHILD)
        FOR_EACH_THREAD(thread, set)
            threads_remove(set, thread);
    for (size_t i = 0; i < count; i++) {
        struct traced_thread *thread = threads_find(set, stops[i].si_pid);
        if (stops[i].si_code == CLD_TRAPPED)
            on_stop(set, stops[i].si_pid, stops[i].si_status);
        else if (thread)
            forget(set, thread);
    }
}
