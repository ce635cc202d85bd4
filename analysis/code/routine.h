/* A function's machine code, with its .cold part, and the loops in it. */
#pragma once

#include "analysis/code/instruction.h"

/* Blocks that can all reach each other. It may have more than one way in. */
struct loop {
    struct instruction *header;
    struct instruction *first, *last; /* by address; other code may lie between them */
    struct loop *parent;              /* within the routine */
    unsigned depth;                   /* 1 for an outermost loop */
    /* The branch that best stands for the loop's statement in the source. */
    struct instruction *control;
    double trips, entries;    /* in one op; 0 without counts */
    double time_share;        /* of its own instructions, not those of inner loops */
    double heat;              /* its own instructions in one op, or else its time_share */
    struct code_match *match; /* NULL unless it is paired; see pairing.h */
};

/* A jump through a register or a table, as it was seen to go. */
struct jump {
    struct instruction *from, *to;
    double count;
};

/* A way into a routine from another: a call, or a jump in a call's place. */
struct call {
    struct instruction *from;
    double count, time_share; /* the share is of all that ran below it */
};

struct routine {
    char *name; /* see plain_name */
    struct object *object;
    struct instruction *code, *entry; /* the code is in order of address */
    size_t count;
    struct jump *jumps;
    size_t jump_count;
    struct loop **loops; /* each before those within it */
    size_t loop_count;
    struct call *calls;
    size_t call_count;
    bool has_read_source, is_nameless; /* nameless: no symbol covers it */

    double instructions, time_share, entries; /* its own, in one op */
    struct call *main_call;       /* the one that leads here most; NULL if none is known */
    enum instruction_class class; /* one of CALLED_CLASSES, by its name or that of a caller */
    bool is_of_system;        /* by its file or name, it is a system library's or a run time's */
    bool is_foreign;          /* a library's and not the user's */
    bool in_library;          /* foreign, and charged to its callers; see library.h */
    struct code_match *match; /* of its code outside paired loops; see pairing.h */
    struct code_match *enclosing; /* of the function that it is, or is taken as a part of */
};

/* A function with more code than this is left unread. */
enum { MAX_ROUTINE_BYTES = 1 << 20 };

/* Decodes the function at an address. NULL if its extent is not known. */
struct routine *routine_new(struct object *object, uint64_t address);
/* The same from bytes, which name nothing outside themselves. */
struct routine *routine_from_bytes(const char *name, const uint8_t *bytes, size_t size,
                                   uint64_t address);
void routine_free(struct routine *routine);

/* The instruction that covers an address, or NULL. */
struct instruction *routine_at(const struct routine *routine, uint64_t address);

/* Gives each instruction its source frames. */
void routine_read_source(struct routine *routine);

/* Once the counts and samples are in: finds the blocks, the guards and the loops. */
void routine_find_loops(struct routine *routine);

/* Whether `inner`, which may be NULL, is `loop` or lies within it. */
bool loop_contains(const struct loop *loop, const struct loop *inner);

/* Also for the calls that reach it. */
void routine_rename(struct routine *routine, const char *name);
