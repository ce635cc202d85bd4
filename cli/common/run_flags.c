/* The flag tables that several commands share, and the parsers of their values. */
#include "cli/common/run_flags.h"

#include "base/clock.h"
#include "base/memory.h"
#include "cli/common/console.h"
#include "cli/common/outputs.h"
#include "cli/common/values.h"
#include "harness/protocol.h"
#include "runner/process/input.h"
#include "runner/target/command.h"
#include "runner/target/pattern.h"

#include <sched.h>
#include <string.h>

struct run_options run_options_default(void)
{
    return (struct run_options){
        .benchtime = {.ns = SECOND},
        .count = 1,
        .timeout_ns = 600 * SECOND,
        .pin = NOT_PINNED,
        .benchmem = true,
        .profiles = {.heap_rate = 524288},
        .progress = console_progress,
        .echo = console_echo,
    };
}

struct run_options run_options_single(void)
{
    return (struct run_options){
        .benchtime.iterations = 1, .count = 1, .pin = NOT_PINNED, .single = true};
}

static bool flag_pattern(const char *text, void *field, struct error *err)
{
    struct pattern *pattern = pattern_new(text, err);
    bool ok = pattern && flag_text(text, field, err);
    pattern_free(pattern);
    return ok;
}

/* Parses the first `length` bytes of the text, without the blanks around them. */
static bool parse_part(flag_parser *parse, const char *text, size_t length, void *field,
                       struct error *err)
{
    char *part = xstrndup(text, length);
    bool ok = parse(text_trim(part), field, err);
    free(part);
    return ok;
}

bool flag_benchtime(const char *text, void *field, struct error *err)
{
    struct benchtime *benchtime = field;
    *benchtime = (struct benchtime){0};
    size_t length = strlen(text);
    bool ok = length && text[length - 1] == 'x'
                  ? parse_part(flag_positive, text, length - 1, &benchtime->iterations, err)
                  : flag_duration(text, &benchtime->ns, err) && benchtime->ns;
    return ok || error_set(err, "expected a duration such as 2s, or iterations such as 100x");
}

static bool flag_cpus(const char *text, void *field, struct error *err)
{
    struct cpu_list *list = field;
    for (list->count = 0; *(text += strspn(text, ", ")); text += strcspn(text, ",")) {
        uint64_t threads;
        if (!parse_part(flag_positive, text, strcspn(text, ","), &threads, err))
            return false;
        if (threads > WIRE_MAX_THREADS || list->count == COUNT_OF(list->values))
            return error_set(err, "expected at most %zu values, of at most %d",
                             COUNT_OF(list->values), WIRE_MAX_THREADS);
        list->values[list->count++] = (unsigned)threads;
    }
    return true;
}

static bool flag_pin(const char *text, void *field, struct error *err)
{
    uint64_t cpu;
    cpu_set_t usable, wanted = {0};
    if (!flag_count(text, &cpu, err))
        return false;
    /* Trying it is the test, since an isolated CPU is outside our own set and yet usable. */
    CPU_SET(cpu, &wanted);
    if (sched_getaffinity(0, sizeof usable, &usable) != 0 ||
        sched_setaffinity(0, sizeof wanted, &wanted) != 0)
        return error_set(err, "this machine has no such CPU that cperf may use");
    sched_setaffinity(0, sizeof usable, &usable);
    *(int *)field = (int)cpu;
    return true;
}

static bool flag_shuffle(const char *text, void *field, struct error *err)
{
    struct shuffle *shuffle = field;
    *shuffle = (struct shuffle){strcmp(text, "off") != 0, clock_read(CLOCK_REALTIME)};
    if (!shuffle->on || strcmp(text, "on") == 0)
        return true;
    if (!flag_count(text + (*text == '-'), &shuffle->seed, err))
        return error_set(err, "expected off, on or a seed");
    shuffle->seed = *text == '-' ? -shuffle->seed : shuffle->seed;
    return true;
}

static bool flag_shard(const char *text, void *field, struct error *err)
{
    struct shard *shard = field;
    size_t length = strcspn(text, "/");
    return (text[length] && parse_part(flag_positive, text, length, &shard->index, err) &&
            flag_positive(text + length + 1, &shard->count, err) && shard->index <= shard->count) ||
           error_set(err, "expected I/N with I from 1 to N, such as 2/8");
}

static bool flag_source(const char *text, void *field, struct error *err)
{
    static const char *const words[] = {
        [SOURCE_AUTO] = "auto", [SOURCE_PMU] = "pmu", [SOURCE_MODEL] = "model", NULL};
    return parse_choice(text, words, field, err);
}

#define RUN(field) offsetof(struct run_options, field)

const struct flag runner_flags[] = {
    {"bench", "REGEXP", flag_pattern, RUN(bench),
     "run the benchmarks that match, part by part between slashes (default: all)"},
    {"skip", "REGEXP", flag_pattern, RUN(skip), "leave out the benchmarks that match"},
    {"list", "REGEXP", flag_pattern, RUN(list), "print the names that match, and run nothing"},
    {"benchtime", "2s|100x", flag_benchtime, RUN(benchtime),
     "the time or the iterations of one result (default 1s)"},
    {"count", "N", flag_count, RUN(count), "results for each benchmark (default 1)"},
    {"cpu", "1,2,4", flag_cpus, RUN(cpus),
     "threads for parallel benchmarks, and the -N of names (default: the usable CPUs)"},
    {"benchmem", NULL, flag_bool, RUN(benchmem), "B/op and allocs/op (on unless -benchmem=false)"},
    {"timeout", "DURATION", flag_duration, RUN(timeout_ns),
     "fail a benchmark whose process runs longer (default 10m; 0 for no limit)"},
    {"failfast", NULL, flag_bool, RUN(failfast), "stop at the first failure"},
    {"shuffle", "off|on|SEED", flag_shuffle, RUN(shuffle), "run in random order"},
    {"shard", "I/N", flag_shard, RUN(shard), "run part I, from 1, of N stable parts"},
    {"pin", "CPU", flag_pin, RUN(pin), "keep the benchmark on this CPU"},
    {"pkg", "NAME", flag_text, RUN(pkg), "add a pkg: line to the results"},
    {"run", "REGEXP", flag_ignored, 0, "ignored, for commands written for go test"},
    {"v", NULL, flag_bool, RUN(verbose), "show build commands, names as they start, and skips"},
    {0},
};

const struct flag counter_flags[] = {
    {"counters", "EVENT,...", flag_text, offsetof(struct counter_options, events),
     "events to count, or the sets default, cache, branch, topdown and none; see cperf events"},
    {"counter-source", "SOURCE", flag_source, offsetof(struct counter_options, source),
     "pmu: hardware or an error; model: the stand-ins; auto (default): the first that works"},
    {0},
};

const struct flag count_profile_flags[] = {
    {"countprofile", "FILE", flag_output, offsetof(struct profile_options, count_path),
     "write how often each instruction ran, for pprof"},
    {0},
};

const struct flag cpu_profile_flags[] = {
    {"cpuprofile", "FILE", flag_output, offsetof(struct profile_options, cpu_path),
     "write a sampled profile, for pprof"},
    {"profile-hz", "N", flag_positive, offsetof(struct profile_options, hz),
     "samples a second (default 1000)"},
    {"profile-event", "EVENT", flag_text, offsetof(struct profile_options, event),
     "the event to sample (default: cycles with a PMU, else cpu-clock)"},
    {0},
};

#define COMMAND(field) offsetof(struct command_options, field)

const struct flag command_flags[] = {
    {"stdin", "FILE", flag_once, COMMAND(input), INPUT_FLAG_HELP},
    {"prepare", "COMMAND", flag_once, COMMAND(prepare),
     "run this in sh before each run of a command, unmeasured"},
    {"param", "NAME=A,B", params_parse, COMMAND(params),
     "measure with each value in place of {NAME}; several flags give all combinations"},
    {"ignore-failure", NULL, flag_bool, COMMAND(ignore_failure),
     "measure runs of a command that fail too, and report their share as failures/op"},
    {"name", "NAME", flag_text, COMMAND(name),
     "name a command's results BenchmarkNAME (default Exec/ and the program's name)"},
    {0},
};
