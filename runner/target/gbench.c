/* Reads a suite's messages, and gives its counters the units of `cperf convert gbench`. */
#include "runner/target/gbench.h"

#include "base/memory.h"

#include <math.h>
#include <sys/param.h>

#define CPU_UNIT "cpu-ns/op"

static bool take_case(struct program *program, const struct message *message, struct error *err)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    struct wire_case wire;
    message_body(message, &wire, sizeof wire);
    struct benchmark *benchmark = program->count ? &program->benchmarks[program->count - 1] : NULL;
    if (!benchmark || benchmark->gbench || wire.time_unit >= COUNT_OF(units) || !wire.threads ||
        wire.threads > WIRE_MAX_THREADS || wire.complexity > GBENCH_OWN_CURVE)
        return error_set(err, "sent a damaged list of benchmarks");
    benchmark->gbench = xcalloc(1, sizeof *benchmark->gbench);
    *benchmark->gbench = (struct gbench_case){
        .name = message_text(message, 0),
        .family = message_text(message, 1),
        .time_unit = units[wire.time_unit],
        .iterations = wire.iterations,
        .min_time_ns = wire.min_time_ns,
        .warmup_ns = wire.warmup_ns,
        .family_index = wire.family_index,
        .instance_index = wire.instance_index,
        .threads = wire.threads,
        .repetitions = wire.repetitions,
        .clock = wire.traits & WIRE_CASE_MANUAL_TIME ? GBENCH_MANUAL
                 : wire.traits & WIRE_CASE_REAL_TIME ? GBENCH_REAL
                                                     : GBENCH_CPU,
        .curve = (enum gbench_curve)wire.complexity,
        .fixed_batch = wire.traits & WIRE_CASE_FIXED_BATCH,
        .process_time = wire.traits & WIRE_CASE_PROCESS_TIME,
        .report_aggregates_only = wire.traits & WIRE_CASE_REPORT_AGGREGATES_ONLY,
        .display_aggregates_only = wire.traits & WIRE_CASE_DISPLAY_AGGREGATES_ONLY,
    };
    return true;
}

static void take_machine(struct program *program, const struct message *message)
{
    struct wire_machine wire;
    message_body(message, &wire, sizeof wire);
    gbench_context_free(program->gbench);
    program->gbench = xcalloc(1, sizeof *program->gbench);
    *program->gbench = (struct gbench_context){
        .host = message_text(message, 0),
        .mhz = wire.mhz,
        .load = {wire.load[0], wire.load[1], wire.load[2]},
        .cpus = wire.cpus,
        .load_count = MIN(wire.load_count, (uint32_t)COUNT_OF(wire.load)),
        .scaling = wire.scaling,
    };
}

bool gbench_take_listing(struct program *program, const struct message *message, struct error *err)
{
    struct gbench_context *context = program->gbench;
    if (message->type == WIRE_CASE)
        return take_case(program, message, err);
    if (message->type == WIRE_MACHINE) {
        take_machine(program, message);
    } else if (message->type == WIRE_CACHE && context) {
        struct wire_cache wire;
        message_body(message, &wire, sizeof wire);
        *ARRAY_PUSH(context->caches, context->cache_count) =
            (struct gbench_cache){message_text(message, 0), wire.level, wire.size, wire.sharing};
    } else if (message->type == WIRE_CONTEXT && context) {
        strings_adopt(&context->keys, message_text(message, 0));
        strings_adopt(&context->values, message_text(message, 1));
    }
    return true;
}

uint32_t gbench_run_flags(const struct target *target)
{
    const struct gbench_case *gbench = target->job.benchmark->gbench;
    if (!gbench || target->launch.extra_pass || !(target->hello.capabilities & WIRE_CAN_LOOP_CPU))
        return 0;
    return gbench->process_time ? WIRE_RUN_USAGE : WIRE_RUN_LOOP_CPU;
}

void gbench_set_times(struct target *target, const struct wire_batch *batch)
{
    uint32_t flags = gbench_run_flags(target);
    if (!flags)
        return;
    uint64_t cpu_ns = flags & WIRE_RUN_USAGE ? batch->cpu_ns : batch->loop_cpu_ns;
    result_set(&target->latest, "ns/op", (double)batch->timed_ns / (double)batch->iterations);
    result_set(&target->latest, CPU_UNIT, (double)cpu_ns / (double)batch->iterations);
}

static double counter_value(const struct target *target, const struct wire_counter *wire)
{
    double ns = NAN;
    result_get(&target->result,
               target->job.benchmark->gbench->clock == GBENCH_CPU ? CPU_UNIT : "ns/op", &ns);
    double value = wire->is_rate ? wire->value * 1e9 / ns : wire->value;
    return wire->inverted ? 1 / value : value;
}

bool gbench_take_outcome(struct target *target, const struct message *message, struct error *err)
{
    if (!target->job.benchmark->gbench ||
        (message->type != WIRE_COUNTER && message->type != WIRE_OUTCOME))
        return true;
    if (!target->result.gbench)
        target->result.gbench = xcalloc(1, sizeof *target->result.gbench);
    struct gbench_run *run = target->result.gbench;
    if (message->type == WIRE_COUNTER) {
        struct wire_counter wire;
        message_body(message, &wire, sizeof wire);
        *ARRAY_PUSH(run->counters, run->counter_count) = (struct gbench_counter){
            .name = message_text(message, 0), .value = counter_value(target, &wire)};
        return run->counter_count <= WIRE_MAX_METRICS || error_set(err, "sent a damaged counter");
    }
    struct wire_outcome wire;
    message_body(message, &wire, sizeof wire);
    free(run->label);
    run->label = message_text(message, 0);
    run->complexity_n = wire.complexity_n;
    run->complexity_term = wire.complexity_term;
    target->result.iterations = wire.iterations;
    return true;
}

void gbench_set_counters(struct target *target)
{
    struct result *result = &target->result;
    const struct benchmark *benchmark = target->job.benchmark;
    if (!result->gbench || target->launch.extra_pass)
        return;
    for (size_t i = 0; i < result->gbench->counter_count; i++) {
        struct gbench_counter *counter = &result->gbench->counters[i];
        struct buffer unit = {0};
        double value = counter->value * gbench_counter_unit(counter->name, &unit), taken;
        bool is_free = unit.size && !result_get(result, unit.data, &taken);
        if (is_free && isfinite(value)) {
            result_set(result, unit.data, value);
            counter->unit = buffer_take(&unit);
        } else {
            notes_add(&result->notes, "%s: the counter \"%s\" is left out, since %s.",
                      benchmark->name, counter->name,
                      is_free ? "it is not a finite number" : "its name is empty or taken");
        }
        buffer_free(&unit);
    }
    if (benchmark->gbench->clock == GBENCH_MANUAL)
        notes_add(&result->notes, "With UseManualTime, ns/op is what SetIterationTime was given. "
                                  "Counts and profiles cover the whole loop.");
}
