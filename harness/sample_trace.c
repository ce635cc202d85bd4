/* The signal handler only copies: it takes no lock, so it is safe in malloc, dlopen or a throw. */
#include "harness/sample_trace.h"

#include "base/clock.h"
#include "harness/driver.h"
#include "harness/sample_log.h"
#include "harness/sample_registers.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

static struct sample_log *shared;
static __thread struct pause_lane *own_lane;
static __thread uint64_t last_cpu_ns;

static struct log_snapshot *claim_snapshot(void)
{
    uint64_t number = __atomic_load_n(&shared->snapshots_begun, __ATOMIC_RELAXED);
    while (number < __atomic_load_n(&shared->snapshots_read, __ATOMIC_ACQUIRE) + LOG_SNAPSHOTS) {
        if (__atomic_compare_exchange_n(&shared->snapshots_begun, &number, number + 1, true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return &shared->snapshots[number % LOG_SNAPSHOTS];
    }
    __atomic_fetch_add(&shared->snapshots_lost, 1, __ATOMIC_RELAXED);
    return NULL;
}

/*
 * Signals that fall together on several threads merge, so each thread weighs its own. Its first
 * one weighs a whole period, for it also stands for the short threads that no signal hit.
 */
static uint64_t cpu_since_last_signal(void)
{
    uint64_t now = clock_read(CLOCK_THREAD_CPUTIME_ID);
    uint64_t ns = last_cpu_ns ? now - last_cpu_ns : shared->timer_period_ns;
    last_cpu_ns = now;
    return ns;
}

/*
 * Nothing tells where the stack ends, so the kernel does the copying and stops there. The bare
 * system call is no cancellation point, and no sanitizer checks it.
 */
static void copy_stack(struct log_snapshot *snapshot, uint64_t stack_pointer)
{
    snapshot->stack_address = stack_pointer - stack_pointer % LOG_PAGE;
    long size = syscall(SYS_pwrite64, attached_fd(WIRE_SLOT_SAMPLES), snapshot->stack_address,
                        sizeof snapshot->stack, snapshot->stack - (uint8_t *)shared);
    snapshot->stack_size = (uint64_t)MAX(size, 0);
}

static void on_timer(int signal __attribute__((unused)), siginfo_t *info __attribute__((unused)),
                     void *context)
{
    int users_errno = errno;
    uint64_t cpu_ns = cpu_since_last_signal();
    struct log_snapshot *snapshot = claim_snapshot();
    if (snapshot) {
        snapshot->tid = (uint64_t)gettid();
        snapshot->time_ns = clock_now();
        snapshot->cpu_ns = cpu_ns;
        copy_stack(snapshot,
                   copy_registers(&((ucontext_t *)context)->uc_mcontext, snapshot->registers));
        __atomic_store_n(&snapshot->ready, 1, __ATOMIC_RELEASE);
    }
    errno = users_errno;
}

static void start_timer(uint64_t period_ns)
{
    struct sigaction action = {.sa_sigaction = on_timer,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    struct timeval period = {(time_t)(period_ns / SECOND),
                             (suseconds_t)(period_ns % SECOND / MICROSECOND)};
    if (sigaction(SIGPROF, &action, NULL) == 0)
        setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL);
}

static bool map_log(void)
{
    int fd = attached_fd(WIRE_SLOT_SAMPLES);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return false;
    void *memory = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED)
        return false;
    shared = memory;
    if (shared->timer_period_ns)
        start_timer(shared->timer_period_ns);
    return true;
}

static struct pause_lane *thread_lane(void)
{
    if (!own_lane) {
        uint64_t index = __atomic_fetch_add(&shared->lanes_taken, 1, __ATOMIC_RELAXED);
        if (index >= shared->lane_count)
            return NULL;
        own_lane = &shared->lanes[index];
        own_lane->tid = (uint64_t)gettid();
    }
    return own_lane;
}

void sample_trace_edge(bool opening, bool whole_process)
{
    if (!shared && !map_log())
        return;
    struct pause_lane *lane = whole_process ? shared->lanes : thread_lane();
    if (!lane)
        return;
    uint64_t now = clock_now();
    if (opening && now - lane->paused_since_ns >= LOG_SHORTEST_PAUSE_NS) {
        lane->spans[lane->span_count % LOG_SPANS] = (struct pause_span){lane->paused_since_ns, now};
        __atomic_store_n(&lane->span_count, lane->span_count + 1, __ATOMIC_RELEASE);
    }
    __atomic_store_n(&lane->paused_since_ns, opening ? 0 : now, __ATOMIC_RELEASE);
}
