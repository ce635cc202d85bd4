/* The steps of an analysis. */
#pragma once

#include "analysis/explain/analysis.h"

/* Sets `time`, makes the ledger, and fills in the causes in their final order. */
void analysis_run(struct analysis *analysis);

/* called.c: the causes that own a class of the whole ledger. They leave `classes`. */
void find_exceptions(struct analysis *analysis);
void find_allocations(struct analysis *analysis);
/*
 * Takes out each class of called code that runs as much on both sides, but in other matches.
 * Inlining moves calls so, and they would pass for work that the other side lacks.
 */
void set_aside_moved_calls(struct analysis *analysis);
/* causes.c: those in each function. */
void find_causes(struct analysis *analysis);
/* alone.c: those of one build. */
void find_bounds(struct analysis *analysis);
/* rank.c: makes one of each kind and side, drops the small ones, and sorts the rest. */
void rank_causes(struct analysis *analysis);

/* listing.c: fills a zeroed listing with the hot code of a match. */
void listing_make(struct listing *listing, const struct analysis *analysis,
                  const struct code_match *match);
/* places.c: fills the explanation's places and library calls. */
void places_make(struct explanation *explanation, const struct analysis *analysis);
