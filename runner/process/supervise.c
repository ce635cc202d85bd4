/* Waits in short steps, between which instruments are polled and the clock is read. */
#include "runner/process/supervise.h"

#include "base/clock.h"
#include "base/memory.h"
#include "runner/process/keeper.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>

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

bool supervision_timed_out(const struct supervision *supervision)
{
    return supervision->timeout_ns && supervision->waited_ns >= supervision->timeout_ns;
}

bool supervise(struct supervision *supervision, int fd, pid_t pid, struct error *err)
{
    uint64_t step_ns = supervision->poll ? POLLING_STEP : IDLE_STEP;
    while (!caught) {
        if (supervision_timed_out(supervision))
            return error_set(err, "timed out: killed after %gs (-timeout)",
                             (double)supervision->timeout_ns / (double)SECOND);
        uint64_t start = clock_now();
        bool over =
            fd >= 0 && poll(&(struct pollfd){fd, POLLIN, 0}, 1, (int)(step_ns / MILLISECOND)) > 0;
        over = over || (pid > 0 && keeper_await(pid, fd < 0 ? step_ns : 0));
        if (supervision->poll)
            supervision->poll(supervision->context);
        supervision->waited_ns += clock_now() - start;
        if (supervision->progress)
            supervision->progress(supervision->label);
        if (over)
            return true;
    }
    return error_set(err, "interrupted");
}
