/* Waits in short steps, between which instruments are polled and the clock is read. */
#include "runner/process/supervise.h"

#include "base/clock.h"
#include "base/memory.h"
#include "runner/process/keeper.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/param.h>

#define POLLING_STEP (4 * MILLISECOND) /* a sampler's ring must not fill up in one */
#define IDLE_STEP (100 * MILLISECOND)

static atomic_int caught;

static void on_signal(int number)
{
    caught = number;
}

void interrupt_catch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM};
    struct sigaction wanted = {.sa_handler = on_signal,
                               .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    struct sigaction old;
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(numbers[i], &wanted, NULL);
}

int interrupt_signal(void)
{
    return caught;
}

/* A process's end wakes no one, so without a descriptor the steps start short, and grow. */
static uint64_t step_ns(const struct supervision *supervision, int fd, uint64_t so_far_ns)
{
    uint64_t longest = supervision->poll ? POLLING_STEP : IDLE_STEP;
    return fd >= 0 ? longest : MIN(so_far_ns / 8 + 20 * MICROSECOND, MIN(longest, IDLE_STEP / 10));
}

enum wait_end supervise(struct supervision *supervision, int fd, pid_t pid)
{
    for (uint64_t so_far_ns = 0; !caught;) {
        if (supervision->timeout_ns && supervision->waited_ns >= supervision->timeout_ns)
            return WAIT_TIMED_OUT;
        uint64_t start = clock_now();
        struct timespec step = {.tv_nsec = (long)step_ns(supervision, fd, so_far_ns)};
        int ready = ppoll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, &step, NULL);
        if (supervision->poll)
            supervision->poll(supervision->context);
        uint64_t took_ns = clock_now() - start;
        so_far_ns += took_ns;
        supervision->waited_ns += took_ns;
        if (supervision->progress)
            supervision->progress(supervision->label);
        if (ready > 0 || (pid > 0 && keeper_await(pid, 0)))
            return WAIT_OVER;
    }
    return WAIT_INTERRUPTED;
}
