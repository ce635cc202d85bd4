/* Unwinds snapshots as they come, counts equal stacks, and symbolizes them between measurements. */
#include "pprof/sample/sampler.h"

#include "base/clock.h"
#include "base/memory.h"
#include "pprof/sample/perf_source.h"
#include "pprof/symbolize.h"

#include <inttypes.h>
#include <string.h>

#define MAP_RELOAD_NS (10 * MILLISECOND)

enum { SAMPLES, WEIGHT, TYPE_COUNT };

struct counts {
    int64_t pending[TYPE_COUNT], kept[TYPE_COUNT];
};

struct stack_key {
    uint32_t in_kernel, cut; /* an enum cut_cause */
    struct code_address frames[MAX_STACK_DEPTH];
};

struct sampler {
    struct perf_source *source; /* NULL if it is fed */
    struct code_map *map;
    struct unwinder unwinder;
    struct sample_filter filter;
    struct hash stacks; /* the used part of a stack_key to its counts */
    struct sampling_tally pending, kept;
    struct sampling_gaps gaps; /* of what was committed */
    bool by_clock;             /* a sample's weight is nanoseconds */
    bool misses_mappings;      /* the kernel has not told of all of them */
    uint64_t reloaded_ns;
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
    sampler->by_clock = period > 0;
    profile->time_ns = (int64_t)clock_read(CLOCK_REALTIME);
    return sampler;
}

static const struct value_type cpu_time = {"cpu", "nanoseconds"};

struct sampler *sampler_new(const struct sampling *sampling, struct error *err)
{
    uint64_t hz = sampling->hz ? sampling->hz : DEFAULT_SAMPLE_HZ;
    struct perf_source *source = perf_source_open(sampling->event, hz, sampling->cpus, err);
    if (!source)
        return NULL;
    const struct event *event = perf_source_event(source);
    struct sampler *sampler = event_is_clock(event)
                                  ? sampler_of(cpu_time, SECOND / event->attr.sample_freq)
                                  : sampler_of((struct value_type){event->name, "count"}, 0);
    sampler->source = source;
    sampler->gaps.asked_hz = hz;
    sampler->gaps.rate_is_fixed = sampling->rate_is_fixed;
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
    profile_free(sampler->profile);
    free(sampler);
}

bool sampler_attach(struct sampler *sampler, pid_t pid, enum attach_time when,
                    const cpu_set_t *cpus, struct error *err)
{
    bool from_exec = when == ATTACH_BEFORE_EXEC;
    code_map_forget(sampler->map, pid);
    return (!sampler->source || perf_source_attach(sampler->source, pid, from_exec, cpus, err)) &&
           (from_exec || code_map_load(sampler->map, pid, err));
}

void sampler_detach(struct sampler *sampler)
{
    if (sampler->source)
        perf_source_detach(sampler->source);
    hash_free(&sampler->stacks);
    sampler->filter = (struct sample_filter){0};
    sampler->pending = sampler->kept = (struct sampling_tally){0};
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
    return code_map_load(sampler->map, pid, IGNORE_ERROR);
}

static bool is_rejected(const struct sample_filter *filter, const struct snapshot *snapshot)
{
    return filter->rejects && filter->rejects(filter->context, snapshot->tid, snapshot->time_ns);
}

static enum cut_cause cause_of(enum stack_end end, const struct snapshot *snapshot)
{
    if (end == STACK_WHOLE)
        return NOT_CUT;
    if (end == STACK_PAST_COPY && snapshot->stopped_short)
        return CUT_AT_UNTOUCHED_PAGE;
    return end == STACK_PAST_COPY || end == STACK_TOO_DEEP ? CUT_TOO_DEEP : CUT_WITHOUT_TABLES;
}

void sampler_add(struct sampler *sampler, const struct snapshot *snapshot)
{
    const struct sample_filter *filter = &sampler->filter;
    if (is_rejected(filter, snapshot))
        return;
    sampler->pending.clock_ns += sampler->by_clock ? snapshot->weight : 0;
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
    key.cut = cause_of(stack.end, snapshot);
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

static void take_tick(void *context, const struct snapshot *snapshot)
{
    struct sampler *sampler = context;
    if (!is_rejected(&sampler->filter, snapshot))
        sampler->pending.clock_ns += snapshot->weight;
}

void sampler_poll(struct sampler *sampler)
{
    if (!sampler->source)
        return;
    struct perf_sink sink = {sampler->map, take_snapshot, take_tick, sampler, &sampler->pending};
    perf_source_read(sampler->source, &sink);
    sampler->misses_mappings |= sampler->pending.lost > 0;
}

static void move_tally(struct sampling_tally *from, struct sampling_tally *to)
{
    to->lost += from->lost;
    to->throttles += from->throttles;
    to->exits += from->exits;
    to->clock_ns += from->clock_ns;
    *from = (struct sampling_tally){0};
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
    move_tally(&sampler->pending, keep ? &sampler->kept : &(struct sampling_tally){0});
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
    sampler->gaps.samples += (uint64_t)counts->kept[SAMPLES];
    sampler->gaps.by_cause[key->cut] += (uint64_t)counts->kept[SAMPLES];
}

void sampler_commit(struct sampler *sampler, const char *benchmark, uint64_t iterations,
                    uint64_t duration_ns)
{
    for (struct counts *counts = hash_first(&sampler->stacks); counts; counts = hash_next(counts)) {
        if (counts->kept[SAMPLES] > 0)
            commit_stack(sampler, counts, benchmark);
    }
    hash_free(&sampler->stacks);
    move_tally(&sampler->kept, &sampler->gaps.tally);
    if (sampler->source)
        perf_source_add_gaps(sampler->source, &sampler->gaps);
    profile_add_iterations(sampler->profile, benchmark, iterations);
    sampler->profile->duration_ns += (int64_t)duration_ns;
}

static void describe_source(struct sampler *sampler, struct strings *warnings)
{
    const struct event *event = perf_source_event(sampler->source);
    sampler->gaps.least_hz = event->attr.sample_freq;
    sampler->gaps.is_precise = event_is_hardware(event) && event->attr.precise_ip;
    struct buffer text = {0};
    buffer_printf(&text, "Sampled: %s, %s, at %" PRIu64 " Hz", event->name, event_scope(event),
                  sampler->gaps.least_hz);
    if (event_is_hardware(event))
        buffer_printf(&text, ", precise_ip %u", (unsigned)event->attr.precise_ip);
    struct strings comments = {0};
    strings_adopt(&comments, buffer_take(&text));
    strings_extend(&comments, &sampler->profile->comments);
    strings_free(&sampler->profile->comments);
    sampler->profile->comments = comments;
    const char *core_type = perf_source_core_type(sampler->source);
    if (core_type)
        strings_adopt(warnings, xprintf("%s was sampled on the %s cores alone; keep the work there "
                                        "with -pin or taskset",
                                        event->name, core_type));
}

struct profile *sampler_finish(struct sampler *sampler, struct strings *warnings)
{
    struct profile *profile = sampler->profile;
    struct strings found = {0};
    if (sampler->source)
        describe_source(sampler, &found);
    sampler->gaps.period_ns = (uint64_t)profile->period;
    sampler->gaps.duration_ns = (uint64_t)profile->duration_ns;
    sampling_gaps_describe(&sampler->gaps, &found, &profile->comments);
    strings_extend(&profile->comments, &found);
    strings_extend(warnings, &found);
    strings_free(&found);
    sampler->profile = NULL;
    return profile;
}
