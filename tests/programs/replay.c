/*
 * Stands in for libcperf, and prints a line of JSON for each benchmark: its measured cycles, and
 * with the argument "model" also what the modelled core says.
 */
#include "base/clock.h"
#include "base/memory.h"
#include "counters/model/core.h"
#include "counters/model/probe/load.h"
#include "counters/trace/tracer.h"

#include <cperf.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_BENCHMARKS = 64,
    TURNS = 200,
    FEWEST_WARM_OPS = 10,
    WARM_INSTRUCTIONS = 3000000,
    CLOCK_ADDS = 1 << 16
};
#define BATCH_TIME (100 * MICROSECOND)
#define LONGEST_TIMING (100 * MILLISECOND)
#define LONGEST_WARM_UP (100 * MILLISECOND)
#define REPLAY_TIME (300 * MICROSECOND)

struct cperf_bench {
    const char *name;
    void (*function)(cperf_bench *);
    uint64_t start, cpu_start;
};

/* The child's answer to a number of ops. */
struct batch_time {
    double ns, cpu_ns, cycle_ns;
};

static cperf_bench benchmarks[MAX_BENCHMARKS];
static size_t benchmark_count;
static int channel;

static void require(bool condition, const char *text)
{
    if (!condition) {
        fprintf(stderr, "replay: %s\n", text);
        _exit(1);
    }
}

void cperf_define_(const char *const *name_and_params, void (*fn)(cperf_bench *),
                   const char *file __attribute__((unused)), int order __attribute__((unused)),
                   unsigned traits __attribute__((unused)),
                   const char *compiler __attribute__((unused)))
{
    require(benchmark_count < MAX_BENCHMARKS, "too many benchmarks");
    benchmarks[benchmark_count++] = (cperf_bench){.name = name_and_params[0], .function = fn};
}

static double cycle_ns(void)
{
    uint64_t start = clock_now(), sum = 1;
    for (int i = 0; i < CLOCK_ADDS / 64; i++)
        __asm__ volatile(".rept 64\nadd %0,%0\n.endr" : "+r"(sum));
    return (double)(clock_now() - start) / CLOCK_ADDS;
}

struct batch_request {
    uint64_t ops;
    bool timed;
};

static struct batch_request request;

uint64_t cperf_loop_begin_(cperf_bench *b)
{
    if (read(channel, &request, sizeof request) != sizeof request)
        return UINT64_MAX;
    b->cpu_start = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    b->start = clock_now();
    return request.ops;
}

uint64_t cperf_loop_next_(cperf_bench *b, uint64_t left __attribute__((unused)))
{
    struct batch_time time = {.ns = (double)(clock_now() - b->start)};
    time.cpu_ns = (double)(clock_read(CLOCK_PROCESS_CPUTIME_ID) - b->cpu_start);
    time.cycle_ns = request.timed ? cycle_ns() : 0;
    require(write(channel, &time, sizeof time) == sizeof time, "the parent is gone");
    return cperf_loop_begin_(b);
}

static struct batch_time run_ops(uint64_t ops, bool timed)
{
    struct batch_request asked = {ops, timed};
    struct batch_time time;
    require(write(channel, &asked, sizeof asked) == sizeof asked &&
                read(channel, &time, sizeof time) == sizeof time,
            "the benchmark ended");
    return time;
}

/* The best of many short batches, as the probes take theirs. */
static struct batch_time time_one_op(void)
{
    uint64_t ops = 1;
    struct batch_time best = {INFINITY, INFINITY, INFINITY};
    uint64_t deadline = clock_now() + LONGEST_TIMING;
    for (int turn = 0; turn < TURNS && (isinf(best.ns) || turn < 3 || clock_now() < deadline);
         turn++) {
        struct batch_time time = run_ops(ops, true);
        best.cycle_ns = fmin(best.cycle_ns, time.cycle_ns);
        if (time.ns < BATCH_TIME)
            ops *= 2;
        else
            best.ns = fmin(best.ns, time.ns / (double)ops);
    }
    return best;
}

static uint64_t ops_in(uint64_t time, double op_ns)
{
    return 1 + (uint64_t)((double)time / op_ns);
}

/* Returns the CPU time of both processes. */
static double trace_ops(struct tracer *tracer, uint64_t ops)
{
    struct trace_counts counts;
    struct error err;
    uint64_t start = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    double cpu_ns = run_ops(ops, false).cpu_ns;
    require(tracer_take(tracer, &counts, &err), err.text);
    trace_counts_free(&counts);
    return cpu_ns + (double)(clock_read(CLOCK_PROCESS_CPUTIME_ID) - start);
}

/* Long enough for the predictor to learn an op, and for a slow walk to get round its data. */
static struct tracer *warm_up(pid_t child, struct core_model *model, double op_ns)
{
    struct trace_sink sink = core_model_sink(model);
    struct error err;
    struct tracer *tracer = tracer_open(child, &(struct trace_options){0}, &err);
    require(tracer && tracer_set_sink(tracer, &sink, &err), err.text);
    uint64_t step = ops_in(REPLAY_TIME, op_ns), most = ops_in(LONGEST_WARM_UP, op_ns);
    for (uint64_t ops = 0; ops < most && (ops < FEWEST_WARM_OPS ||
                                          core_model_instructions(model) < WARM_INSTRUCTIONS);
         ops += step)
        trace_ops(tracer, step);
    return tracer;
}

static void print_stalls(const struct stalls *stalls, double ops)
{
    static const char *const names[STALL_COUNT] = {"chains",     "division", "branches", "l2",
                                                   "l3",         "memory",   "tlb",      "caches",
                                                   "forwarding", "atomics",  "all"};
    const struct stall_counts *total = &stalls->total;
    printf("\"modelled\": %g, \"saved\": {", total->cycles / ops);
    for (size_t i = 0; i < STALL_COUNT; i++)
        printf("%s\"%s\": %g", i ? ", " : "", names[i], total->saved[i] / ops);
    printf("}");
}

/* The instructions that ran most often, if they are nearly all that ran. */
static void print_hot_loop(const struct stalls *stalls, double ops)
{
    uint64_t most = 0, sum = 0, first = UINT64_MAX, last = 0;
    for (size_t i = 0; i < stalls->site_count; i++)
        most = MAX(most, stalls->sites[i].counts.instructions);
    for (const struct stall_site *site = stalls->sites; site < stalls->sites + stalls->site_count;
         site++) {
        if (site->counts.instructions == most) {
            sum += most;
            first = MIN(first, site->address);
            last = MAX(last, site->address);
        }
    }
    if (sum > stalls->total.instructions / 20 * 19)
        printf(", \"loop\": [%" PRIu64 ", %" PRIu64 ", %g]", first, last, (double)most / ops);
}

static void replay(pid_t child, const struct core_constants *constants, double op_ns)
{
    struct core_model *model = core_model_new(constants);
    struct tracer *tracer = warm_up(child, model, op_ns);
    uint64_t ops = ops_in(REPLAY_TIME, op_ns);
    core_model_start(model, UINT64_MAX);
    double seconds = trace_ops(tracer, ops) / SECOND;

    struct stalls stalls;
    core_model_finish(model, &stalls);
    printf(", \"replayed_per_second\": %g, ", (double)stalls.total.instructions / seconds);
    print_stalls(&stalls, (double)ops);
    print_hot_loop(&stalls, (double)ops);
    stalls_free(&stalls);
    tracer_close(tracer);
    core_model_free(model);
}

int cperf_main(int argc, char **argv)
{
    bool modelled = argc > 1 && strcmp(argv[1], "model") == 0;
    struct core_constants constants;
    struct error err;
    uint64_t start = clock_now();
    require(constants_load(&constants, &err), err.text);
    double probe_seconds = (double)(clock_now() - start) / SECOND;
    for (cperf_bench *b = benchmarks; b < benchmarks + benchmark_count; b++) {
        int ends[2];
        require(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0, "no socket");
        pid_t child = fork();
        require(child >= 0, "no process");
        channel = ends[child == 0];
        close(ends[child != 0]);
        if (child == 0) {
            b->function(b);
            _exit(0);
        }
        struct batch_time op = time_one_op();
        printf("{\"name\": \"%s\", \"measured\": %g", b->name, op.ns / op.cycle_ns);
        printf(", \"probe_seconds\": %g", probe_seconds);
        if (modelled)
            replay(child, &constants, op.ns);
        printf("}\n");
        fflush(stdout);
        close(channel);
        waitpid(child, NULL, 0);
    }
    return 0;
}
