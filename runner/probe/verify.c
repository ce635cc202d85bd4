/* Each check is a row: a loop, an event, and the range in which its count must fall. */
#include "runner/probe/verify.h"

#include "base/clock.h"
#include "base/memory.h"
#include "benchfmt/units.h"
#include "runner/instruments/cpu_profile.h"
#include "runner/probe/known_loops/answers.h"
#include "runner/process/install.h"
#include "runner/run/run.h"
#include "runner/target/listing.h"

#include <math.h>

/* Other work on the machine disturbs a try now and then. A fault in counting spoils them all. */
enum { TRIES = 5 };
#define RETRY_UNTIL_NS (12 * SECOND)

#define WITHIN(value, share) (value) * (1 - (share)), (value) * (1 + (share))
#define CHAIN_CYCLES (MULTIPLICATIONS * MULTIPLY_CYCLES)

struct check {
    const char *loop, *benchmark;
    uint64_t ops;
    const char *events, *unit;
    double least, most;
    double estimate_slack; /* the share by which the range widens for an est- unit */
    enum counter_source source;
    bool against_tracer; /* the range is in parts of the tracer's count on its fixed CPU */
};

/*
 * A compiler may add two moves to the loop, a PMU counts an instruction more for each interrupt,
 * and a pause leaves a few.
 */
static const struct check checks[] = {
    {"a counted loop", "Counted", 2000, "instructions", "instructions/op",
     WITHIN(COUNTED_INSTRUCTIONS, 0.001), .source = SOURCE_AUTO},
    {"the same, on the fixed CPU", "Counted", 200, "instructions", "instructions/op",
     COUNTED_INSTRUCTIONS, COUNTED_INSTRUCTIONS + 2, .source = SOURCE_MODEL},
    {"the same, with a pause", "Paused", 200, "instructions", "instructions/op",
     WITHIN(COUNTED_INSTRUCTIONS, 0.004), .source = SOURCE_AUTO},
    {"against the tracer", "Collatz", 200, "instructions", "instructions/op", WITHIN(1, 0.001),
     .against_tracer = true},
    {"a chain of multiplications", "Multiply", 30000, "cycles", "cycles/op",
     WITHIN(CHAIN_CYCLES, 0.03), .estimate_slack = 0.07},
    {"1,000 random branches", "RandomBranch", 200, "branch-misses", "branch-misses/op",
     WITHIN(BRANCHES / 2.0, 0.1), .source = SOURCE_AUTO},
    {"1,000 steady branches", "SteadyBranch", 200, "branch-misses", "branch-misses/op", 0,
     BRANCHES / 100.0, .source = SOURCE_AUTO},
    /* Prefetches and page walks count too on some CPUs. */
    {"100 random loads, uncached", "ColdLoads", 200, "cache-misses", "cache-misses/op", 0.8 * LOADS,
     3 * LOADS, .source = SOURCE_AUTO},
    {"100 random loads, cached", "WarmLoads", 2000, "cache-misses", "cache-misses/op", 0,
     LOADS / 50.0, .source = SOURCE_AUTO},
    /* A busy sibling thread takes up to half of the slots. */
    {"jumps far apart", "Jumps", 2000, "topdown", "frontend-bound-percent", 40, 100,
     .source = SOURCE_AUTO},
    {"1,000 random branches", "RandomBranch", 2000, "topdown", "bad-speculation-percent", 15, 100,
     .source = SOURCE_AUTO},
    {"a chain of multiplications", "Multiply", 10000, "topdown", "backend-bound-percent", 40, 100,
     .source = SOURCE_AUTO},
    {"no-ops", "Nops", 500000, "topdown", "retiring-percent", 40, 100, .source = SOURCE_AUTO},
};

struct verifier {
    struct program *program;
    struct verification *found;
    uint64_t start_ns;
    /* Of the run that is under way. */
    const struct check *check;
    struct known_answer *answer;
};

static void set_text(char **field, const char *text)
{
    free(*field);
    *field = xstrdup(text ? text : "");
}

static bool on_event(void *context, const struct run_event *event, struct error *err)
{
    (void)err;
    struct verifier *verifier = context;
    const struct result *result = event->result;
    if (event->kind != RUN_PASSED)
        return true;
    for (size_t i = 0; i < result->count; i++) {
        const struct measurement *value = &result->values[i];
        const char *asked = unit_stood_in_for(value->unit);
        if (strcmp(asked ? asked : value->unit, verifier->check->unit) != 0)
            continue;
        verifier->answer->measured = value->value;
        set_text(&verifier->answer->unit, value->unit);
        set_text(&verifier->answer->source, value->source);
        return true;
    }
    notes_extend(&verifier->found->notes, &result->notes);
    return true;
}

static struct run_options options_for(uint64_t ops)
{
    return (struct run_options){.benchtime.iterations = ops,
                                .count = 1,
                                .timeout_ns = RETRY_UNTIL_NS,
                                .cpus = {{1}, 1},
                                .pin = NOT_PINNED,
                                .single = true};
}

static bool measure(struct verifier *verifier, enum counter_source source, struct error *err)
{
    const struct check *check = verifier->check;
    char *pattern = xprintf("^Benchmark%s$", check->benchmark);
    struct run_options options = options_for(check->ops);
    options.bench = pattern;
    options.counters = (struct counter_options){.events = check->events, .source = source};
    verifier->answer->measured = NAN;
    bool ok = run_measure(&(struct run_subject){.program = verifier->program}, &options,
                          &(struct run_listener){verifier, .event = on_event},
                          &verifier->found->notes, err) == INSTRUMENT_OK;
    free(pattern);
    return ok || error_wrap(err, "%s", check->loop);
}

static bool tries_again(const struct verifier *verifier, const struct known_answer *answer,
                        int tries)
{
    return known_answer_verdict(answer) == CHECK_MISMATCH && tries < TRIES &&
           clock_now() - verifier->start_ns < RETRY_UNTIL_NS;
}

static struct known_answer *add_answer(struct verification *found, const char *loop,
                                       const char *unit)
{
    struct known_answer *answer = ARRAY_PUSH(found->items, found->count);
    *answer = (struct known_answer){loop, xstrdup(unit), xstrdup(""), NAN, NAN, NAN};
    return answer;
}

static bool run_check(struct verifier *verifier, const struct check *check, struct error *err)
{
    struct known_answer *answer = add_answer(verifier->found, check->loop, check->unit);
    verifier->check = check;
    verifier->answer = answer;
    if (check->against_tracer && !measure(verifier, SOURCE_MODEL, err))
        return false;
    double base = check->against_tracer ? answer->measured : 1;
    if (isnan(base))
        return true;
    int tries = 0;
    do {
        if (!measure(verifier, check->source, err))
            return false;
        double slack = starts_with(answer->unit, "est-") ? check->estimate_slack : 0;
        answer->least = base * check->least * (1 - slack);
        answer->most = base * check->most * (1 + slack);
    } while (tries_again(verifier, answer, ++tries));
    return true;
}

/* Whether its functions, inlined ones aside, are the tree's leaf, `middle` and the root. */
static bool is_path_through(const struct profile_sample *sample, const char *middle)
{
    const char *const path[] = {"tree_leaf", middle, "BenchmarkTree"};
    size_t at = 0;
    for (size_t i = 0; i < sample->depth; i++) {
        const struct profile_location *place = sample->stack[i];
        const char *name =
            place->line_count ? place->lines[place->line_count - 1].function->name : "";
        if (i == 0 && strcmp(name, KERNEL_FRAME) == 0)
            continue;
        if (at == COUNT_OF(path) || strcmp(name, path[at++]) != 0)
            return false;
    }
    return at == COUNT_OF(path);
}

/* The share may be off by four standard errors of that many samples. */
static void judge_tree(const struct profile *profile, struct known_answer *whole,
                       struct known_answer *split)
{
    const double heavy_share = 0.75, least_whole = 97;
    double all = 0, heavy = 0, light = 0;
    for (size_t i = 0; i < profile->sample_count; i++) {
        const struct profile_sample *sample = profile->samples[i];
        all += (double)sample->values[0];
        heavy += is_path_through(sample, "tree_heavy") ? (double)sample->values[0] : 0;
        light += is_path_through(sample, "tree_light") ? (double)sample->values[0] : 0;
    }
    all = fmax(all, 1);
    double reach = 4 * sqrt(heavy_share * (1 - heavy_share) / all);
    whole->least = least_whole;
    whole->most = 100;
    whole->measured = 100 * (heavy + light) / all;
    split->least = 100 * fmax(heavy_share - reach, 0.5);
    split->most = 100 * fmin(heavy_share + reach, 0.95);
    split->measured = 100 * heavy / all;
    const char *source = strcmp(profile->types[1].type, "cpu") == 0 ? "clock" : "pmu";
    set_text(&whole->source, source);
    set_text(&split->source, source);
}

static bool check_stacks(struct verifier *verifier, struct error *err)
{
    enum { TREE_OPS = 6000 }; /* 1.8e9 cycles */
    const struct program *program = verifier->program;
    const struct benchmark *tree = &program->benchmarks[program->count - 1];
    const struct run_options options = options_for(TREE_OPS);
    struct job job = job_make(program, tree, &options, 0);
    add_answer(verifier->found, "a call tree, sampled", "% of stacks right");
    struct known_answer *split = add_answer(verifier->found, "its 3:1 split", "% of samples");
    struct known_answer *whole = split - 1;
    for (int tries = 1;; tries++) {
        struct strings gaps = {0};
        struct profile *profile =
            cpu_profile_job(&job, NULL, &(struct sampling){0}, options.benchtime, &gaps, err);
        if (profile)
            judge_tree(profile, whole, split);
        for (size_t i = 0; i < gaps.count; i++)
            notes_add(&verifier->found->notes, "%s", gaps.items[i]);
        strings_free(&gaps);
        if (!profile)
            return error_wrap(err, "%s", whole->loop);
        profile_free(profile);
        if (!tries_again(verifier, whole, tries) && !tries_again(verifier, split, tries))
            return true;
    }
}

bool verify_machine(struct verification *found, struct error *err)
{
    char *path = install_path(KNOWN_LOOPS, err);
    struct verifier verifier = {.found = found, .start_ns = clock_now()};
    verifier.program = path ? program_new(path, NULL, NULL, RETRY_UNTIL_NS, err) : NULL;
    free(path);
    bool ok = verifier.program;
    for (size_t i = 0; ok && i < COUNT_OF(checks); i++)
        ok = run_check(&verifier, &checks[i], err);
    ok = ok && check_stacks(&verifier, err);
    program_free(verifier.program);
    return ok;
}
