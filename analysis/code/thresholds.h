/* Every threshold of `cperf explain`. They decide what is said; none of them enters a figure. */
#pragma once

/* Degrees. Detectors compare amounts on this one scale, so that none is fitted to a case. */
#define TRACE 0.01          /* a share too small to mention */
#define NOTICEABLE 0.03     /* a share of the instructions that can change their cost */
#define SLIGHT 0.1          /* a share that cannot be the main thing */
#define GOOD_PART (1.0 / 3) /* a share that can be */
#define MAJORITY 0.5
#define ALIKE 0.75     /* the smaller of two amounts over the larger: they agree roughly */
#define NEARLY_ALL 0.9 /* or closely */
#define EQUAL 0.98     /* or but for the edges of a pass */
#define CLEARLY_MORE 1.25
#define FAR_MORE 2.0

/* Times. */
#define LEAST_TIME_CHANGE 0.04 /* the data's place in memory alone moves a time by about this */
#define CLEAR_TIME_CHANGE 0.1  /* for one measurement a side, and the widest interval of "same" */
#define SAMPLING_Z 1.96        /* intervals of sampled times have 95% confidence */

/* What is reported. */
#define LEAST_OF_GAP 0.1   /* of the change in time */
#define LEAST_OF_WORK 0.02 /* of all instructions, if no finding accounts for time */
#define LEAST_BESIDE 0.1   /* of all instructions, beside a finding that does */
#define HOT_PLACE 0.05     /* of one build's time */
enum { MAX_FINDINGS = 10 };

/* The model. */
#define MODEL_AGREEMENT 0.3 /* its log ratio of the sides over the measured one, or the reverse */
#define MODEL_FIT 0.33      /* for one build, its time over the measured one, or the reverse */
#define CHAIN_CLOSURE 0.6   /* freeing chains also closes 30% to 60% of other causes' gaps */

/* Upper bounds in ns. Events that would not cover a gap even at this price are not its cause. */
#define MOST_NS_PAGE_FAULT 3000
#define MOST_NS_SYSTEM_CALL 2000
#define MOST_NS_CACHE_MISS 150
#define MOST_NS_BRANCH_MISS 20
#define MOST_LAYOUT_FACTOR 3 /* alignment seldom costs more */

/* Shapes of code. */
#define LEAST_COPIES 1.75     /* of a loop's body; a remainder loop keeps it under 2 */
#define REPEATING_TRIPS 1.5   /* the benchmark's own loop makes one trip an op */
#define PEELED_TRIPS 2.1      /* that peeling and rotating take from each entry of a loop */
#define BRANCHES_OF_A_TABLE 4 /* that a switch may take in place of one jump through a table */
#define FEW_LOOPS 3           /* larger bodies of code all have much the same mix */
#define LEAST_ON_STACK 0.2    /* of the instructions of an unoptimized function */
#define LEAST_VECTORS 0.12    /* of the instructions of a vectorized loop */
#define LEAST_MORE_OBJECTS 0.05
#define LEAST_MORE_BYTES 64

/* Without counts: the share of the samples that makes a loop hot. */
#define WARM 0.005

/* Pairing loops: the weights of the clues, and the sum that makes a pair. */
#define SAME_FUNCTION 0.3
#define SAME_LINE 0.25
#define SAME_ENTRIES 0.25
#define SAME_TRIPS 0.25
#define SAME_OPERATIONS 0.35
#define SAME_HEIGHT 0.1
#define ENOUGH_TO_PAIR 0.55
/* Pairing stripped functions: the mean likeness of their operations, calls and sizes. */
#define ENOUGH_TO_PAIR_NAMELESS 0.7
