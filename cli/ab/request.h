/* What the user asked of `cperf ab`, or of the same measurement in `cperf explain`. */
#pragma once

#include "analysis/compare/gate.h"
#include "cli/ab/sides.h"
#include "report/formats.h"

struct ab_request {
    struct run_options run;
    struct side_options sides;
    struct operands operands;
    double alpha, precision; /* a precision of 0 asks for none */
    uint64_t max_time_ns;
    const struct report_format *format;
    const char *save;
    struct gate gate;
    char *events; /* what run.counters.events points to, once more were added */
};

/* Parses the command line as flags_parse does. `more` is a further set of flags, or is zeroed. */
void ab_request_parse(struct ab_request *request, const struct command *command,
                      struct flag_set more, int argc, char **argv);

/* Adds to -counters, unless that is "none". */
void ab_request_count(struct ab_request *request, const char *events);
void ab_request_free(struct ab_request *request);
