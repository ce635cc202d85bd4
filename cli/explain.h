/* What `cperf bisect` takes over from `cperf explain`: the flags, the run and the report. */
#pragma once

#include "analysis/bisect/bisection.h"
#include "analysis/explain/report.h"
#include "cli/common/ab_flags.h"

/* It must stay in place. */
struct explain_request {
    const struct command *command;
    struct ab_request request;
    bool brief;
    const char *html_path;       /* or NULL */
    struct bisection *bisection; /* or NULL; the report leads with it */
    struct paired_run run;
    struct report report;
};

void explain_request_parse(struct explain_request *state, const struct command *command, int argc,
                           char **argv);
/* As ab_output_start, and for -html too. */
bool explain_start(const struct explain_request *state, struct error *err);
/* Explains these sides, unless they are NULL, and prints the report. Returns the exit status. */
int explain_and_report(struct explain_request *state, const struct ab_options *options);
void explain_request_free(struct explain_request *state);
