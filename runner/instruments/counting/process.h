/*
 * -counters for a process that is no benchmark. It prints its own notes. For each result line:
 *
 *     do {
 *         process_counter_attach(counter, pid);
 *         ...the command runs to its end, or the server takes its load...
 *         process_counter_detach(counter, &usage, ops);
 *     } while (process_counter_wants_run(counter));
 *     process_counter_report(counter, command, ops, &result);
 */
#pragma once

#include "runner/instruments/callgrind/command.h"
#include "runner/instruments/instrument.h"

enum process_kind {
    PROCESS_COMMAND, /* attached in before_exec, and counted from its exec, with its children */
    PROCESS_RUNNING, /* counted from the attach: its threads, and whatever they start later */
};

/* Totals for the time that it was attached, as wait4 or /proc give them. */
struct process_usage {
    uint64_t cpu_ns, page_faults, context_switches;
};

struct process_counter;

/* `cpus` is where the process may run. On a hybrid CPU it is narrowed, for a command to obey. */
enum instrument_status process_counter_new(const struct counter_options *options,
                                           enum process_kind kind, cpu_set_t *cpus,
                                           struct process_counter **counter, struct error *err);
void process_counter_free(struct process_counter *counter);

/* Several processes may be attached, and add up. What cannot be counted gets a note. */
void process_counter_attach(struct process_counter *counter, pid_t pid);
/* `ops` is the operations that this run did. */
void process_counter_detach(struct process_counter *counter, const struct process_usage *usage,
                            double ops);
/* Whether events remain that did not fit on the PMU beside the others. */
bool process_counter_wants_run(const struct process_counter *counter);

/*
 * Sets the units, and starts a new line. Where callgrind stands in, it runs `command` once more;
 * that is NULL for a running process.
 */
void process_counter_report(struct process_counter *counter, struct model_command *command,
                            double ops, struct result *result);
/* Appends the `# source` lines of the units reported so far. */
void process_counter_describe(const struct process_counter *counter, struct buffer *out);
