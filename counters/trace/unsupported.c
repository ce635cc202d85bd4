/* The tracer on CPUs whose code it cannot translate: it never opens. */
#include "counters/trace/tracer.h"

#ifndef __x86_64__
static bool refuse(struct error *err)
{
    return error_set(err, "the tracer runs only on x86-64");
}

#define UNUSED __attribute__((unused))

struct tracer *tracer_open(UNUSED pid_t pid, UNUSED const struct trace_options *options,
                           struct error *err)
{
    refuse(err);
    return NULL;
}

void tracer_close(UNUSED struct tracer *tracer)
{
}

bool tracer_holds_a_write(UNUSED struct tracer *tracer)
{
    return false;
}

bool tracer_set_harness(UNUSED struct tracer *tracer, UNUSED pid_t pid, UNUSED uint64_t start,
                        UNUSED uint64_t end, struct error *err)
{
    return refuse(err);
}

bool tracer_set_sink(UNUSED struct tracer *tracer, UNUSED const struct trace_sink *sink,
                     struct error *err)
{
    return refuse(err);
}

bool tracer_take(UNUSED struct tracer *tracer, UNUSED struct trace_counts *counts,
                 struct error *err)
{
    return refuse(err);
}

void trace_counts_free(UNUSED struct trace_counts *counts)
{
}
#endif
