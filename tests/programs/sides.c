/* Sides whose true ratio is known: each op is a chain of dependent multiplications. */
#include <cperf.h>

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static long setting(const char *name, long otherwise)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

__attribute__((noinline, aligned(64))) static uint64_t chain(long length, uint64_t x)
{
    for (long i = 0; i < length; i++)
        x = cperf_opaque(x * x);
    return x;
}

static void run_chain(cperf_bench *b, long length)
{
    uint64_t x = 3;
    CPERF_LOOP(b) {
        x = chain(length, x);
    }
}

CPERF_BENCH(Chain)
{
    run_chain(b, setting("LENGTH", 1000));
}

/* Stands in for `-counters topdown`, which needs a PMU. */
CPERF_BENCH(Shares)
{
    run_chain(b, 10);
    cperf_metric(b, (double)setting("BOUND", 0), "backend-bound-percent");
}

CPERF_BENCH(Slow)
{
    sleep((unsigned)setting("NAP", 0));
    run_chain(b, 200000 * setting("LENGTH", 1000));
}

/* Each op adds a byte to the file $OPS_LOG. */
CPERF_BENCH(Sleeps)
{
    const char *path = getenv("OPS_LOG");
    int log = path ? open(path, O_WRONLY | O_CREAT | O_APPEND, 0600) : -1;
    CPERF_LOOP(b) {
        usleep(500000);
        cperf_keep(write(log, ".", 1));
    }
}

CPERF_BENCH(Keyed, "length=1000,2000,4000", "size=1")
{
    run_chain(b, cperf_param_int(b, "length"));
}

CPERF_BENCH_PARALLEL(Parallel)
{
    run_chain(b, setting("LENGTH", 1000));
}

/* One op in $EVERY costs $EXTRA ops more. */
CPERF_BENCH(Rare)
{
    long every = setting("EVERY", 1000), extra = setting("EXTRA", 0), ops = 0;
    uint64_t x = 3;
    CPERF_LOOP(b) {
        x = chain(++ops % every ? 1000 : 1000 * (1 + extra), x);
    }
}

static long microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Each $PERIOD microseconds, it spends $BUSY on other work. It looks at the clock each $POLL ops.
 */
CPERF_BENCH(Timer)
{
    long period = setting("PERIOD", 100000), poll = setting("POLL", 1), ops = 0;
    long busy = setting("BUSY", 0), due = microseconds() + period;
    uint64_t x = 3;
    CPERF_LOOP(b) {
        x = chain(1000, x);
        if (++ops < poll)
            continue;
        ops = 0;
        long now = microseconds();
        if (now < due)
            continue;
        due = now + period;
        while (microseconds() < now + busy)
            continue;
    }
}

/* The second op alone is slow. */
CPERF_BENCH(Hiccup)
{
    long ops = 0;
    CPERF_LOOP(b) {
        cperf_keep(chain(++ops == 2 ? 50000000 : 1, 3));
    }
}

/* Each process has its own length, as if from a random hash seed. */
CPERF_BENCH(Seeded)
{
    run_chain(b, 1000 + getpid() % 1000);
}

/* A few milliseconds of work, then $NAPS sleeps that cost next to nothing beside it. */
CPERF_BENCH(Naps)
{
    long naps = setting("NAPS", 0);
    CPERF_LOOP(b) {
        cperf_keep(chain(10000000, 3));
        for (long i = 0; i < naps; i++)
            usleep(1);
    }
}

static sem_t room, items;
static volatile sig_atomic_t continued;

static void on_continue(int number)
{
    continued = number == SIGCONT;
}

static void *consume(void *unused)
{
    while (sem_wait(&items) != 0 || (usleep(100), sem_post(&room) == 0))
        continue;
    return unused;
}

/* Feeds a thread that takes 100 us an item, so only the first ops are quick. */
CPERF_BENCH(Queue)
{
    pthread_t consumer;
    signal(SIGCONT, on_continue);
    sem_init(&room, 0, 50);
    sem_init(&items, 0, 0);
    pthread_create(&consumer, NULL, consume, NULL);
    CPERF_LOOP(b) {
        while (sem_wait(&room) != 0)
            continue;
        sem_post(&items);
    }
    cperf_metric(b, continued, "was-stopped");
}

/* Follows one random cycle through $KIB of cache lines. */
CPERF_BENCH(Walk)
{
    enum { WORDS_A_LINE = 8 };
    size_t lines = (size_t)setting("KIB", 16) * 16, at = 0;
    size_t *next = calloc(lines * WORDS_A_LINE, sizeof *next);
    for (size_t i = 1; i < lines; i++) {
        size_t other = (size_t)random() % i * WORDS_A_LINE;
        next[i * WORDS_A_LINE] = next[other];
        next[other] = i * WORDS_A_LINE;
    }
    CPERF_LOOP(b) {
        for (int step = 0; step < 100; step++)
            at = next[at];
        cperf_keep(at);
    }
    free(next);
}

CPERF_BENCH(Allocates)
{
    long count = setting("ALLOCATIONS", 0);
    if (count < 0)
        cperf_fail(b, "cannot | <b>allocate</b>");
    CPERF_LOOP(b) {
        for (long i = 0; i < count; i++) {
            void *memory = malloc(16);
            cperf_keep(memory);
            free(memory);
        }
        cperf_keep(chain(100, 3));
    }
    cperf_metric(b, (double)setting("RATE", 100), "things/s");
}

static void extra(cperf_bench *b)
{
    run_chain(b, 1000);
}

int main(int argc, char **argv)
{
    const char *name = getenv("EXTRA_NAME");
    if (name)
        cperf_register(name, extra, NULL);
    return cperf_main(argc, argv);
}
