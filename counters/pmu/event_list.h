/* What -counters takes: events, sets and {groups}, separated by commas. */
#pragma once

#include "counters/pmu/event.h"

enum { MAX_EVENTS = 128 };

struct listed_event {
    struct event event;
    unsigned braces; /* the number of the {group} that it is in, from 1; else 0 */
    bool repeated;   /* an earlier {group} has it too, and gives its count */
};

/* Starts zeroed. */
struct event_list {
    struct listed_event *items;
    size_t count;
    unsigned braces; /* how many {groups} there are */
    bool topdown;    /* its events depend on the PMU, so they are not among the items */
};

/* An event that comes twice is counted once, unless two {groups} have it. */
bool event_list_parse(const char *text, struct event_list *list, struct error *err);
void event_list_free(struct event_list *list);

/* Whether any of it needs the cores' PMU. */
bool event_list_has_hardware(const struct event_list *list);
