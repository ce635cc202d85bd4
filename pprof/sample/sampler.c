/* Unwinds snapshots as they come, counts equal stacks, and symbolizes them between measurements. */
#include "pprof/sample/sampler.h"

#include "base/clock.h"
#include "base/memory.h"
#include "pprof/sample/perf_source.h"
#include "pprof/symbolize.h"

#include <inttypes.h>
#include <string.h>

#define MAP_RELOAD_NS (10 * MILLISECOND)
#define WELL_COVERED 0.75

enum { SAMPLES, WEIGHT, TYPE_COUNT };

struct counts {
    int64_t pending[TYPE_COUNT], kept[TYPE_COUNT];
};

struct stack_key {
    uint32_t in_kernel, cut;
    struct code_address frames[MAX_STACK_DEPTH];
};

struct faults {
    uint64_t lost, throttles, exits;
};

struct sampler {
    struct perf_source *source; /* NULL if it is fed */
    struct code_map *map;
    struct unwinder unwinder;
    struct sample_filter filter;
    struct hash stacks; /* the used part of a stack_key to its counts */
    struct faults pending, kept, committed;
    uint64_t samples, cut_samples; /* in the profile */
    bool misses_mappings;          /* the kernel has not told of all of them */
    uint64_t reloaded_ns;
    struct strings warnings;
    struct profile *profile;
};

static struct sampler *sampler_of(struct value_type weight, uint64_t period)
{
    struct sampler *sampler = xcalloc(1, sizeof *sampler);
    sampler->map = code_map_new();
    struct profile *profile = sampler->profile =
        profile_new((struct value_type[]){{"samples", "count"}, weight}, TYPE_COUNT);
    profile->period_type = profile->types[WEIGHT];
    profile->period = (int64_t)period;
    profile->time_ns = (int64_t)clock_read(CLOCK_REALTIME);
    return sampler;
}

static const struct value_type cpu_time = {"cpu", "nanoseconds"};

static void describe_source(struct sampler *sampler, uint64_t asked_hz)
{
    const struct event *event = perf_source_event(sampler->source);
    uint64_t hz = event->attr.sample_freq;
    struct buffer text = {0};
    buffer_printf(&text, "Sampled: %s, %s, at %" PRIu64 " Hz", event->name, event_scope(event), hz);
    if (event_is_hardware(event))
        buffer_printf(&text, ", precise_ip %u", (unsigned)event->attr.precise_ip);
    strings_adopt(&sampler->profile->comments, buffer_take(&text));
    if (hz < asked_hz)
        strings_adopt(&sampler->warnings,
                      xprintf("the profile was sampled at %" PRIu64 " Hz, the most that "
                              "kernel.perf_event_max_sample_rate allows",
                              hz));
    const char *core_type = perf_source_core_type(sampler->source);
    if (core_type)
        strings_adopt(&sampler->warnings,
                      xprintf("%s was sampled on the %s cores alone; keep the work there with -pin "
                              "or taskset",
                              event->name, core_type));
}

struct sampler *sampler_new(const struct sampling *sampling, struct error *err)
{
    uint64_t hz = sampling->hz ? sampling->hz : DEFAULT_SAMPLE_HZ;
    struct perf_source *source = perf_source_open(sampling->event, hz, err);
    if (!source)
        return NULL;
    const struct event *event = perf_source_event(source);
    struct sampler *sampler = event_is_clock(event)
                                  ? sampler_of(cpu_time, SECOND / event->attr.sample_freq)
                                  : sampler_of((struct value_type){event->name, "count"}, 0);
    sampler->source = source;
    describe_source(sampler, hz);
    return sampler;
}

struct sampler *sampler_new_fed(const char *source, uint64_t period_ns)
{
    struct sampler *sampler = sampler_of(cpu_time, period_ns);
    sampler->misses_mappings = true;
    strings_adopt(
        &sampler->profile->comments,
        xprintf("Sampled: %s, user+kernel, at %" PRIu64 " Hz", source, SECOND / period_ns));
    return sampler;
}

void sampler_free(struct sampler *sampler)
{
    if (!sampler)
        return;
    perf_source_close(sampler->source);
    unwinder_free(&sampler->unwinder);
    code_map_free(sampler->map);
    hash_free(&sampler->stacks);
    strings_free(&sampler->warnings);
    profile_free(sampler->profile);
    free(sampler);
}

bool sampler_attach(struct sampler *sampler, pid_t pid, enum attach_time when, struct error *err)
{
    bool from_exec = when == ATTACH_BEFORE_EXEC;
    code_map_forget(sampler->map, pid);
    return (!sampler->source || perf_source_attach(sampler->source, pid, from_exec, err)) &&
           (from_exec || code_map_load(sampler->map, pid, err));
}

void sampler_detach(struct sampler *sampler)
{
    if (sampler->source)
        perf_source_detach(sampler->source);
    hash_free(&sampler->stacks);
    sampler->filter = (struct sample_filter){0};
    sampler->pending = sampler->kept = (struct faults){0};
    sampler->reloaded_ns = 0;
}

void sampler_set_filter(struct sampler *sampler, const struct sample_filter *filter)
{
    sampler->filter = *filter;
}

static bool is_harness(const struct sample_filter *filter, uint64_t address)
{
    return filter->harness_start <= address && address < filter->harness_end;
}

/* Returns false if the time is the harness's: it is the leaf, or its callee has called it. */
static bool cut_harness(const struct sample_filter *filter, struct stack *stack)
{
    size_t first = 0;
    while (first < stack->depth && !is_harness(filter, stack->addresses[first]))
        first++;
    if (first == stack->depth)
        return true;
    for (size_t i = first + 1; i < stack->depth; i++) {
        if (is_harness(filter, stack->addresses[i]) && !is_harness(filter, stack->addresses[i - 1]))
            return false;
    }
    stack->depth = first;
    stack->end = STACK_WHOLE;
    return first > 0;
}

static bool reload_mappings(struct sampler *sampler, pid_t pid)
{
    uint64_t now = clock_now();
    if (!sampler->misses_mappings || now - sampler->reloaded_ns < MAP_RELOAD_NS)
        return false;
    sampler->reloaded_ns = now;
    struct error ignored;
    return code_map_load(sampler->map, pid, &ignored);
}

void sampler_add(struct sampler *sampler, const struct snapshot *snapshot)
{
    const struct sample_filter *filter = &sampler->filter;
    if (filter->rejects && filter->rejects(filter->context, snapshot->tid, snapshot->time_ns))
        return;
    struct stack stack;
    unwind(&sampler->unwinder, sampler->map, snapshot, &stack);
    if (stack.end == STACK_UNKNOWN_CODE && reload_mappings(sampler, snapshot->pid))
        unwind(&sampler->unwinder, sampler->map, snapshot, &stack);
    /* In the middle of an exec or an exit, a process has no stack to cut. */
    if (snapshot->in_kernel &&
        (snapshot->stack_size == 0 || (stack.depth == 1 && stack.end == STACK_UNKNOWN_CODE))) {
        stack.depth = 0;
        stack.end = STACK_WHOLE;
    }
    if (!cut_harness(filter, &stack))
        return;

    struct stack_key key;
    key.in_kernel = snapshot->in_kernel;
    key.cut = stack.end != STACK_WHOLE;
    for (size_t i = 0; i < stack.depth; i++)
        key.frames[i] = code_map_find(sampler->map, snapshot->pid, stack.addresses[i]);
    size_t size = offsetof(struct stack_key, frames) + stack.depth * sizeof *key.frames;
    struct counts *counts = hash_get(&sampler->stacks, &key, size, sizeof *counts);
    counts->pending[SAMPLES]++;
    counts->pending[WEIGHT] += (int64_t)snapshot->weight;
}

void sampler_add_lost(struct sampler *sampler, uint64_t count)
{
    sampler->pending.lost += count;
    sampler->misses_mappings |= count > 0;
}

static void take_snapshot(void *sampler, const struct snapshot *snapshot)
{
    sampler_add(sampler, snapshot);
}

void sampler_poll(struct sampler *sampler)
{
    if (!sampler->source)
        return;
    struct perf_sink sink = {.map = sampler->map, .take = take_snapshot, .context = sampler};
    perf_source_read(sampler->source, &sink);
    sampler_add_lost(sampler, sink.lost);
    sampler->pending.throttles += sink.throttles;
    sampler->pending.exits += sink.exits;
}

static void move_faults(struct faults *from, struct faults *to)
{
    to->lost += from->lost;
    to->throttles += from->throttles;
    to->exits += from->exits;
    *from = (struct faults){0};
}

static void settle(struct sampler *sampler, bool keep)
{
    sampler_poll(sampler);
    for (struct counts *counts = hash_first(&sampler->stacks); counts; counts = hash_next(counts)) {
        for (size_t type = 0; type < TYPE_COUNT; type++) {
            counts->kept[type] += keep ? counts->pending[type] : 0;
            counts->pending[type] = 0;
        }
    }
    move_faults(&sampler->pending, keep ? &sampler->kept : &(struct faults){0});
}

void sampler_keep(struct sampler *sampler)
{
    settle(sampler, true);
}

void sampler_drop(struct sampler *sampler)
{
    settle(sampler, false);
}

static void commit_stack(struct sampler *sampler, struct counts *counts, const char *benchmark)
{
    const struct stack_key *key = hash_key(counts);
    size_t count =
        (hash_key_size(counts) - offsetof(struct stack_key, frames)) / sizeof *key->frames;
    const struct profile_location *stack[MAX_STACK_DEPTH + 2];
    size_t depth = 0;
    if (key->in_kernel)
        stack[depth++] = symbolize_name(sampler->profile, KERNEL_FRAME);
    for (size_t i = 0; i < count; i++)
        stack[depth++] = symbolize(sampler->profile, key->frames[i]);
    if (key->cut)
        stack[depth++] = symbolize_name(sampler->profile, CUT_FRAME);
    const struct profile_label label = {.key = BENCHMARK_LABEL, .text = benchmark};
    profile_add_sample(sampler->profile,
                       &(struct profile_sample){stack, depth, &label, 1, counts->kept});
    sampler->samples += (uint64_t)counts->kept[SAMPLES];
    sampler->cut_samples += key->cut ? (uint64_t)counts->kept[SAMPLES] : 0;
}

void sampler_commit(struct sampler *sampler, const char *benchmark, uint64_t iterations,
                    uint64_t duration_ns)
{
    for (struct counts *counts = hash_first(&sampler->stacks); counts; counts = hash_next(counts)) {
        if (counts->kept[SAMPLES] > 0)
            commit_stack(sampler, counts, benchmark);
    }
    hash_free(&sampler->stacks);
    move_faults(&sampler->kept, &sampler->committed);
    profile_add_iterations(sampler->profile, benchmark, iterations);
    sampler->profile->duration_ns += (int64_t)duration_ns;
}

/* All of these go in the profile. A few cut stacks are usual, and not worth a warning. */
static void report_faults(struct sampler *sampler)
{
    struct strings *warnings = &sampler->warnings;
    const struct faults *faults = &sampler->committed;
    if (sampler->samples == 0)
        strings_add(warnings, "the profile has no samples; run for longer, or raise -profile-hz");
    if (faults->lost)
        strings_adopt(warnings, xprintf("%" PRIu64 " samples were lost and %" PRIu64
                                        " kept; lower -profile-hz",
                                        faults->lost, sampler->samples));
    if (faults->throttles)
        strings_adopt(warnings,
                      xprintf("the kernel throttled sampling %" PRIu64 " times; lower -profile-hz",
                              faults->throttles));
    if (sampler->cut_samples)
        strings_adopt(sampler->cut_samples * 100 >= sampler->samples ? warnings
                                                                     : &sampler->profile->comments,
                      xprintf("%" PRIu64 " of %" PRIu64 " stacks are truncated, under " CUT_FRAME
                              ": they are too deep, or pass through code without unwinding tables",
                              sampler->cut_samples, sampler->samples));
}

/* The clock starts anew on each thread, so one that runs for less than a period has no sample. */
static void report_short_threads(struct sampler *sampler)
{
    enum { LEAST_EXITS = 20, SAMPLES_FOR_EACH = 5 };
    uint64_t exits = sampler->committed.exits;
    double period_ms = (double)sampler->profile->period / (double)MILLISECOND;
    if (period_ms > 0 && exits >= LEAST_EXITS && exits * SAMPLES_FOR_EACH > sampler->samples)
        strings_adopt(&sampler->warnings,
                      xprintf("short-lived threads and processes are undercounted: %" PRIu64
                              " ended, each with up to %g ms that was not sampled, beside %" PRIu64
                              " samples; raise -profile-hz",
                              exits, period_ms, sampler->samples));
}

/* Without the right to sample the kernel, a profile of system calls would look merely sparse. */
static void report_missing_kernel(struct sampler *sampler)
{
    const struct event *event = sampler->source ? perf_source_event(sampler->source) : NULL;
    if (!event || event->scoped || !event->attr.exclude_kernel || !event_is_clock(event))
        return;
    double covered = (double)sampler->samples * (double)sampler->profile->period /
                     (double)sampler->profile->duration_ns;
    if (sampler->samples > 0 && covered < WELL_COVERED)
        strings_adopt(
            &sampler->warnings,
            xprintf("the samples cover %.0f%% of the time. The rest was spent waiting, or "
                    "in the kernel, which only root may sample unless "
                    "kernel.perf_event_paranoid is 1 or less",
                    100 * covered));
}

struct profile *sampler_finish(struct sampler *sampler, struct strings *warnings)
{
    struct profile *profile = sampler->profile;
    report_faults(sampler);
    report_short_threads(sampler);
    report_missing_kernel(sampler);
    if (warnings) {
        profile_code_warnings(profile, SAMPLES, &sampler->warnings);
        strings_extend(warnings, &sampler->warnings);
    }
    strings_extend(&profile->comments, &sampler->warnings);
    sampler->profile = NULL;
    return profile;
}
