/* Counts a command or a running process, with a group on each of its threads. */
#include "runner/instruments/counting/process.h"

#include "base/memory.h"
#include "harness/arch.h"
#include "runner/instruments/counting/units.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>

struct process_counter {
    enum process_kind kind;
    struct tally tally;
    /* For the current run: */
    struct group *groups;
    size_t group_count;
    int refusal; /* the errno of a group that did not open */
    double clock_ghz;
};

static bool plan_for(struct process_counter *counter, cpu_set_t *cpus, struct error *err)
{
    static const struct pmu straddled = {
        .why_not = {"the process moves between the core types of a hybrid CPU; keep it on one "
                    "with taskset"}};
    const struct pmu *pmu = tally_find_pmu(&counter->tally, cpus);
    cpu_set_t narrowed = *cpus;
    pmu_narrow(pmu, &narrowed);
    if (counter->kind == PROCESS_COMMAND)
        *cpus = narrowed;
    else if (!CPU_EQUAL(cpus, &narrowed))
        pmu = &straddled;
    if (counter->kind == PROCESS_RUNNING)
        counter->tally.without_model = "without a PMU only callgrind could count this, and it "
                                       "cannot attach to a running process";
    return tally_plan(&counter->tally, pmu, err);
}

enum instrument_status process_counter_new(const struct counter_options *options,
                                           enum process_kind kind, cpu_set_t *cpus,
                                           struct process_counter **counter, struct error *err)
{
    struct process_counter *made = xcalloc(1, sizeof *made);
    made->kind = kind;
    enum instrument_status status = !tally_init(&made->tally, options, err) ? INSTRUMENT_MISUSED
                                    : !plan_for(made, cpus, err)            ? INSTRUMENT_FAILED
                                                                            : INSTRUMENT_OK;
    *counter = status == INSTRUMENT_OK ? made : NULL;
    if (!*counter)
        process_counter_free(made);
    return status;
}

static void end_run(struct process_counter *counter)
{
    while (counter->group_count > 0)
        group_close(&counter->groups[--counter->group_count]);
    counter->refusal = 0;
    counter->clock_ghz = 0;
}

void process_counter_free(struct process_counter *counter)
{
    if (!counter)
        return;
    end_run(counter);
    free(counter->groups);
    tally_free(&counter->tally);
    free(counter);
}

static void open_on(struct process_counter *counter, const struct members *members, pid_t task)
{
    struct group group;
    if (group_open(&group, members, task,
                   counter->kind == PROCESS_COMMAND ? START_AT_EXEC : START_NOW))
        *ARRAY_PUSH(counter->groups, counter->group_count) = group;
    else if (errno != ESRCH) /* a thread that has just ended does no more work */
        counter->refusal = errno;
}

/* The whole list is taken first: a thread that starts later inherits a group, and needs none. */
static void open_on_threads(struct process_counter *counter, const struct members *members,
                            pid_t pid)
{
    char *path = xprintf("/proc/%d/task", pid);
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, NULL);
    for (int i = 0; i < count; i++) {
        pid_t task = (pid_t)strtol(entries[i]->d_name, NULL, 10);
        if (task > 0 && !counter->refusal)
            open_on(counter, members, task);
        free(entries[i]);
    }
    free(entries);
    free(path);
}

static void measure_clock(struct process_counter *counter)
{
    if (tally_awaits(&counter->tally, FROM_CLOCK))
        counter->clock_ghz = fmax(counter->clock_ghz, arch_clock_ghz());
}

void process_counter_attach(struct process_counter *counter, pid_t pid)
{
    measure_clock(counter);
    size_t group = tally_next_group(&counter->tally), at[MAX_GROUP];
    if (group == NO_GROUP)
        return;
    struct members members;
    plan_members(&counter->tally.plan, group, &members, at);
    if (counter->kind == PROCESS_COMMAND)
        open_on(counter, &members, pid);
    else
        open_on_threads(counter, &members, pid);
}

static bool read_groups(const struct process_counter *counter, double ops, struct amounts *per_op)
{
    for (size_t i = 0; i < counter->group_count; i++) {
        struct reading total;
        if (!group_read(&counter->groups[i], &total) || !reading_is_whole(&total))
            return false;
        for (size_t member = 0; member < total.count; member++)
            per_op->of[AMOUNT_MEMBERS + member] += (double)total.values[member] / ops;
    }
    return true;
}

void process_counter_detach(struct process_counter *counter, const struct process_usage *usage,
                            double ops)
{
    struct tally *tally = &counter->tally;
    struct amounts per_op = {{
        [AMOUNT_CPU_NS] = (double)usage->cpu_ns / ops,
        [AMOUNT_PAGE_FAULTS] = (double)usage->page_faults / ops,
        [AMOUNT_CONTEXT_SWITCHES] = (double)usage->context_switches / ops,
    }};
    size_t group = tally_next_group(tally);
    if (group != NO_GROUP) {
        if (counter->refusal || counter->group_count == 0)
            tally_refuse_group(tally, group, counter->refusal ? counter->refusal : ESRCH);
        else if (read_groups(counter, ops, &per_op))
            tally_take_group(tally, group, &per_op);
        else
            tally_miss_group(tally, group);
    }
    measure_clock(counter);
    tally_take_usage(tally, &per_op, counter->clock_ghz);
    end_run(counter);
}

bool process_counter_wants_run(const struct process_counter *counter)
{
    return tally_wants_run(&counter->tally);
}

static void count_by_model(struct tally *tally, struct model_command *command, double ops)
{
    struct model_counts counts;
    struct error why_not;
    if (!model_count_command(command, tally_wants_misses(tally), &counts, &why_not)) {
        tally_drop_model(tally, why_not.text);
        return;
    }
    counts.instructions /= ops;
    counts.branch_misses /= ops;
    counts.cache_misses /= ops;
    tally_take_model(tally, &counts);
}

void process_counter_report(struct process_counter *counter, struct model_command *command,
                            double ops, struct result *result)
{
    if (tally_awaits(&counter->tally, FROM_CALLGRIND))
        count_by_model(&counter->tally, command, ops);
    units_report(&counter->tally, NULL, result);
    tally_restart(&counter->tally);
}

void process_counter_describe(const struct process_counter *counter, struct buffer *out)
{
    buffer_puts(out, buffer_text(&counter->tally.sources));
}
