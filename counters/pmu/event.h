/* Event names, as perf and libpfm4 spell them, turned into perf_event attributes. */
#pragma once

#include "base/error.h"

#include <linux/perf_event.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_EVENTS = 128, MAX_EVENT_NAME = 255 };

struct event {
    char name[MAX_EVENT_NAME + 1]; /* as typed */
    /* The size, type, configs and exclusions. Without a modifier it counts user space alone. */
    struct perf_event_attr attr;
    bool scoped;   /* a modifier chose between user space and the kernel */
    bool from_pfm; /* encoded by libpfm4, for one kind of core */
};

/* Touches no PMU. The error quotes the name and suggests near ones. */
bool event_parse(const char *name, struct event *event, struct error *err);

/* Appends the known names that are nearest to this one. */
void event_suggest(const char *typed, struct error *err);

/* Whether it needs a PMU. */
bool event_is_hardware(const struct event *event);
/* Whether it is that generic event, such as PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES. */
bool event_is(const struct event *event, uint32_t type, uint64_t config);
/* Whether it counts nanoseconds on a CPU, whatever its exclusions say. */
bool event_is_clock(const struct event *event);
/* "user", "kernel" or "user+kernel". */
const char *event_scope(const struct event *event);

/* Starts zeroed. */
struct event_list {
    struct event *items;
    size_t count;
};

/* Names and sets, separated by commas. A name that comes twice counts once. */
bool event_list_parse(const char *text, struct event_list *list, struct error *err);
void event_list_free(struct event_list *list);
