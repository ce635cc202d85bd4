/* The command line that `cperf ab` and `cperf explain` share. */
#pragma once

#include "cli/common/flags.h"
#include "report/format/formats.h"
#include "runner/ab/options.h"

/* It must stay in place, as the options point to the gate. */
struct ab_request {
    struct ab_options options;
    struct gate gate;
    const struct report_format *format;
    const char *save; /* or NULL */
};

/* Parses as flags_parse does. `more` is a further set of flags, or is zeroed. */
void ab_request_parse(struct ab_request *request, const struct command *command,
                      struct flag_set more, int argc, char **argv);
void ab_request_free(struct ab_request *request);
