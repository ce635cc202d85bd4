/* What this machine can measure, as `cperf doctor` and `cperf events` find it. */
#pragma once

#include "base/notes.h"

/* Starts zeroed, and owns its texts but for the static `section`. */
struct capabilities {
    struct capability {
        const char *section; /* the same pointer for the rows of one section */
        char *name, *finding;
    } * items;
    size_t count;
};

/* Starts zeroed, and owns its texts but for the static `source`. */
struct event_catalog {
    struct catalog_entry {
        char *name, *description;
        bool opens;
        const char *source; /* what -counters would count it with */
    } * items;
    size_t count;
    struct notes notes;
};
