/* -single: one benchmark in this process alone, for a debugger or an outside profiler. */
#include "base/clock.h"
#include "harness/loop.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static struct {
    const struct registry_entry *entry;
    uint64_t wanted_ns, wanted_iterations;
    uint64_t iterations, timed_ns, wall_ns;
    unsigned threads; /* 0 if not given */
} single = {.wanted_ns = SECOND};

static void on_ready(void)
{
}

static bool on_next(struct wire_run *run)
{
    if (single.wanted_iterations)
        run->iterations =
            single.wanted_iterations - MIN(single.iterations, single.wanted_iterations);
    else
        run->iterations = single.wall_ns < single.wanted_ns ? single.iterations / 4 + 1 : 0;
    return run->iterations > 0;
}

static void on_ran(const struct wire_batch *batch)
{
    single.iterations += batch->iterations;
    single.timed_ns += batch->timed_ns;
    single.wall_ns += batch->stop_ns - batch->start_ns;
}

static void on_metric(double value, const char *unit)
{
    (void)value, (void)unit;
}

/* In whole numbers, since the program may have chosen a locale with a decimal comma. */
static void on_done(uint64_t bytes_per_op)
{
    (void)bytes_per_op;
    uint64_t ps = (uint64_t)(1000 * (double)single.timed_ns / (double)single.iterations);
    printf("%s", single.entry->name);
    if (single.threads > 1)
        printf("-%u", single.threads);
    printf("\t%8" PRIu64 "\t%" PRIu64 ".%03" PRIu64 " ns/op\n", single.iterations, ps / 1000,
           ps % 1000);
}

static void on_stopped(enum wire_type how, const char *message)
{
    printf("--- %s: %s\n    %s\n", how == WIRE_FAIL ? "FAIL" : "SKIP", single.entry->name, message);
}

static void on_tell(enum wire_type type, const void *body, size_t size, const char *text,
                    const char *second)
{
    (void)type, (void)body, (void)size, (void)text, (void)second;
}

static bool take_cpu(const char *value)
{
    char *end;
    uint64_t threads = strtoull(value, &end, 10);
    single.threads = (unsigned)threads;
    return !*end && threads > 0 && threads <= WIRE_MAX_THREADS;
}

static bool take_benchtime(const char *value)
{
    char *unit;
    uint64_t number = strtoull(value, &unit, 10);
    single.wanted_iterations = strcmp(unit, "x") == 0 ? number : 0;
    single.wanted_ns = number * (strcmp(unit, "s") == 0    ? SECOND
                                 : strcmp(unit, "ms") == 0 ? MILLISECOND
                                                           : 0);
    return number <= INT64_MAX / SECOND && (single.wanted_iterations || single.wanted_ns);
}

/* Returns the benchmark's name, or NULL if the flags are wrong. */
static const char *take_flags(int argc, char **argv)
{
    static const struct option options[] = {{"single", required_argument, NULL, 's'},
                                            {"benchtime", required_argument, NULL, 'b'},
                                            {"cpu", required_argument, NULL, 'c'},
                                            {0}};
    const char *name = NULL;
    optind = 0;
    for (int code; (code = getopt_long_only(argc, argv, "-:", options, NULL)) != -1;) {
        if (code == 's')
            name = optarg;
        else if (!(code == 'b' && take_benchtime(optarg)) && !(code == 'c' && take_cpu(optarg)))
            return NULL;
    }
    return name;
}

/* A name that is copied from a result or a failure ends in its -cpu value. */
static const struct registry_entry *find_as_printed(const struct registry *registry,
                                                    const char *name)
{
    const struct registry_entry *entry = registry_find(registry, name);
    const char *dash = strrchr(name, '-');
    if (entry || !dash || (!single.threads && !take_cpu(dash + 1)))
        return entry;
    char bare[WIRE_MAX_NAME];
    snprintf(bare, sizeof bare, "%.*s", (int)(dash - name), name);
    return dash[1 + strspn(dash + 1, "0123456789")] ? NULL : registry_find(registry, bare);
}

int run_single(int argc, char **argv, const struct registry *registry)
{
    static const struct driver self = {on_ready, on_next,    on_ran, on_metric,
                                       on_done,  on_stopped, on_tell};
    const char *name = take_flags(argc, argv);
    if (registry->problem) {
        fprintf(stderr, "Error: %s\n", registry->problem);
        return 1;
    }
    if (!name) {
        fprintf(stderr, "Usage: %s -single NAME [-benchtime 100x|500ms|2s] [-cpu N]\n", argv[0]);
        return 2;
    }
    single.entry = find_as_printed(registry, name);
    if (!single.entry) {
        fprintf(stderr, "No benchmark is named %s. -single takes one of:\n", name);
        for (size_t i = 0; i < registry->count; i++)
            fprintf(stderr, "    %s\n", registry->entries[i].name);
        return 2;
    }
    loop_run(single.entry, single.threads, &self);
    return 0;
}
