/* One run of `cperf explain`: its flags, and the report as it grows. */
#pragma once

#include "analysis/explain/explain.h"
#include "cli/ab/request.h"
#include "report/explain_report.h"

struct explainer {
    struct ab_request request;
    bool brief;
    const char *html_path; /* or NULL */
    struct binaries binaries;
    struct report report;
};

/*
 * Explains a comparison, which must outlive the report, and under -format text prints it at once.
 * It takes over the notes. Returns an exit status.
 */
int explainer_add(struct explainer *explainer, const struct comparison *comparison,
                  const struct side_profiles profiles[SIDES], struct strings *notes);

/* Writes the file of -html, if there is one. Returns `status`, unless that fails. */
int explainer_write_page(const struct explainer *explainer, int status);

/* The two ways to get profiles. Each prints the report, and returns the exit status. */
int explain_live(struct explainer *explainer);
int explain_saved(struct explainer *explainer);

bool is_named_as_profile(const char *path);

/* Whether a file is neither a program nor a source, and so can only be meant as a profile. */
bool looks_like_profile(const char *path);
