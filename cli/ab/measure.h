/*
 * The paired measurement, from a request to an exit status:
 *
 *     status = ab_open(&ab, command, &request);
 *     while (status == EXIT_FINE && ab_next(&ab))
 *         ...ab.run.comparisons[ab.run.count - 1], ab.jobs and ab.timings are this benchmark's...
 *     status = ab_conclude(&ab, status);
 *     ab_close(&ab);
 */
#pragma once

#include "analysis/compare/paired.h"
#include "cli/ab/match.h"
#include "cli/ab/request.h"
#include "runner/ab/loaded.h"
#include "runner/instruments/instrument.h"

struct ab {
    const struct command *command;
    struct ab_request *request;
    struct sides sides;
    struct matches matches;
    struct instruments instruments[SIDES];
    struct paired_run run; /* for each match, a comparison for each -cpu value */

    /* If the latest comparison's status is COMPARED: its jobs, and their last pair's timings. */
    struct job jobs[SIDES];
    struct timing timings[SIDES];
};

/* Prints what is wrong, if anything. Under -list it prints the names, and leaves none to measure.
 */
int ab_open(struct ab *ab, const struct command *command, struct ab_request *request);

/* Measures one more benchmark; false if there is none. */
bool ab_next(struct ab *ab);

/* If `status` is fine: writes -save, applies the gate, and reports failures. */
int ab_conclude(struct ab *ab, int status);
void ab_close(struct ab *ab);
