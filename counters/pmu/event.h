/* Event names, as perf and libpfm4 spell them, turned into perf_event attributes. */
#pragma once

#include "counters/pmu/catalog.h"

#include <stddef.h>
#include <stdint.h>

/* A device is any other PMU in sysfs, such as msr. */
enum event_kind { EVENT_CORE, EVENT_SOFTWARE, EVENT_DEVICE };

enum event_spelling { SPELT_GENERIC, SPELT_RAW, SPELT_SYSFS, SPELT_LIBPFM };

struct event {
    char name[MAX_EVENT_NAME + 1]; /* as typed, or as its name= term says */
    /* The size, type, configs, exclusions and precision. By default it counts user space alone. */
    struct perf_event_attr attr;
    enum event_kind kind;
    enum event_spelling spelling;
    bool renamed; /* by name= */
    bool scoped;  /* a modifier chose between user space and the kernel */

    char pmu[64];                   /* that it names; empty for whichever the cores have */
    char terms[MAX_EVENT_NAME + 1]; /* for SPELT_SYSFS */
    double scale;                   /* by which to multiply its counts */
    char unit[32];                  /* of the scaled count; mostly empty */
};

/* Touches no PMU. The error quotes the name and suggests near ones. */
bool event_parse(const char *name, struct event *event, struct error *err);

/*
 * Encodes an event that is SPELT_SYSFS for the cores anew, for that PMU (NULL: the first that takes
 * it). One name has other codes on each core type.
 */
bool event_encode_for(struct event *event, const char *core_pmu, struct error *err);

/* Visits every name that this machine has. Some come more than once. */
void event_visit(event_visitor *visit, void *context);
/* Appends the known names that are nearest to this one. False if none is near. */
bool event_suggest(const char *typed, struct error *err);

/* Whether it needs the cores' PMU. */
bool event_is_hardware(const struct event *event);
/* Whether it is that generic event, such as PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES. */
bool event_is(const struct event *event, uint32_t type, uint64_t config);
/* Whether it counts nanoseconds on a CPU, whatever its exclusions say. */
bool event_is_clock(const struct event *event);
/* Intel's fixed counter of issue slots, and the top-down events that it alone may lead. */
bool event_is_slots(const struct event *event);
bool event_needs_slots(const struct event *event);
struct event event_slots_for(const struct event *event);
/* Its attributes. On a hybrid CPU `pmu_type` says which PMU is to count a generic event; else 0. */
struct perf_event_attr event_attr_on(const struct event *event, uint32_t pmu_type);
/* "user", "kernel" or "user+kernel". */
const char *event_scope(const struct event *event);
