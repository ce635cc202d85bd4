/* All that `cperf explain` found. The text, the JSON and the page are made from this alone. */
#pragma once

#include "analysis/code/costs.h"
#include "analysis/compare/paired.h"

/* The strongest first. */
enum evidence {
    EVIDENCE_EXACT,    /* counts of every instruction, allocation or event */
    EVIDENCE_MODELLED, /* a replay of the trace through a model of the core */
    EVIDENCE_SAMPLED,  /* samples of the time */
    EVIDENCE_STATIC,   /* the code, where samples show that it is hot */
};

enum { NO_LISTING = -1, NO_SIDE = -1 };

/* No string in a report is NULL, unless its comment says so. */
struct finding {
    const char *kind;
    int side;              /* the one that has the property; NO_SIDE for one build */
    char *function, *file; /* without debug information the file is empty and the line 0 */
    int line;
    double factor; /* 0 if it has none */
    enum evidence evidence;
    char *text;
    const char *advice; /* what to try, in a sentence */
    double speedup;     /* of one build's op, with the cause gone; else NaN */
    /* What it accounts for: new less old, in one op. NaN where that was not measured. */
    double instructions, ns;
    int listing; /* an index into the explanation's, or NO_LISTING */
};

enum line_kind {
    LINE_BLANK,    /* only the other side has something in this row */
    LINE_FUNCTION, /* `text` is the name of the function whose code follows */
    LINE_SOURCE,   /* `text` is "file.c:12", and that line if the file can be read */
    LINE_INSTRUCTION,
    LINE_GAP, /* `text` says what is left out */
};

struct code_line {
    enum line_kind kind;
    char *text;          /* NULL in a blank line */
    unsigned loop_depth; /* how many loops lie around it */
    /* The rest is for instructions. */
    uint64_t address;
    int source_line;    /* or 0 */
    double count;       /* executions in one op; NaN without counts */
    double time_share;  /* of its side's samples, with a library's below it; NaN without samples */
    const char *stall;  /* what it waits for in the model, in a word or two; or NULL */
    double stall_share; /* of its side's modelled cycles */
    bool on_chain;      /* of the results that its side waits for, in the model */
    bool starts_loop, jumps_back;
};

struct code_row {
    struct code_line sides[SIDES];
};

/* The hot code of both sides for one job, with like instructions in the same row. */
struct listing {
    char *titles[SIDES]; /* such as "sum, sum.c:12" */
    struct code_row *rows;
    size_t row_count;
};

/* In one op. NaN where that was not measured, and 0 where a side lacks the place. */
struct place_figures {
    double instructions, calls;
    double time_share, ns, ns_low, ns_high;
    double classes[CLASS_COUNT]; /* a function's instructions */
};

/* A function's own code, or else all that a library runs for the calls of one line. */
struct place_row {
    char *function, *file, *callee; /* for a function, the last two are empty */
    int line;
    struct place_figures sides[SIDES];
};

/* What differs most comes first; for one build, what takes most. */
struct place_table {
    struct place_row *rows;
    size_t count;
};

/* A sampled call stack, for a flame graph. Equal stacks may occur more than once. */
struct sampled_stack {
    struct strings functions; /* the root first, inlined ones included */
    double share;             /* of its side's samples; times ns/op, if known, it is a time */
};

struct explanation {
    /* A copy that owns nothing. Unless its status is COMPARED, the rest is zero, strings too. */
    struct comparison measured;
    bool alone;    /* there is one build, which stands as the new side */
    char *verdict; /* a sentence to print first, such as that the time did not change; or "" */
    struct finding *findings; /* what accounts for most comes first */
    size_t finding_count;
    char *remainder;      /* a sentence on what the findings leave unexplained; or "" */
    struct strings notes; /* on the limits of the evidence; each starts in lower case */
    struct place_table places, library_calls;
    double modelled_ns[SIDES]; /* of one op; 0 if the model did not run */
    struct listing *listings;
    size_t listing_count;
    struct sampled_stack *stacks[SIDES];
    size_t stack_counts[SIDES];
};

/* Starts zeroed. */
struct report {
    struct explanation *benchmarks;
    size_t count;
    double alpha;  /* the intervals have confidence 1 - alpha */
    bool alone;    /* as in each explanation */
    bool with_cpu; /* see comparison_name */
};

void report_free(struct report *report);

/* "exact", "modelled", "sampled" or "static". */
const char *evidence_name(enum evidence evidence);

/* Appends "-4,796 instructions/op, -210 ns/op", or as much of it as is known. */
void finding_effect(const struct finding *finding, struct buffer *out);
