/* Turns the events of `go test -json` back into the text that `go test` would have printed. */
#pragma once

#include "base/hash.h"
#include "benchfmt/lines.h"

/*
 * Starts zeroed but for the handler and the context. The handler gets each package's lines
 * together, numbered by the event in which they start.
 */
struct go_events {
    line_handler *handler;
    void *context;
    bool seen;                 /* there was an event */
    struct line_splitter text; /* of the package whose turn it is */
    size_t start, current;     /* the numbers of the events with a line's start and its end */
    struct hash packages;      /* the output that awaits its turn */
};

/* Takes a line of a file. `*taken` is false if it is not a JSON object. */
bool go_events_add(struct go_events *events, const char *line, size_t number, bool *taken,
                   struct error *err);

/* If `ok`, hands on what is left. Frees all, and returns whether all went well. */
bool go_events_finish(struct go_events *events, bool ok, struct error *err);
