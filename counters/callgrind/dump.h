/* What callgrind counted for each instruction, read from its output. */
#pragma once

#include "base/buffer.h"

#include <stdint.h>

enum { CALLGRIND_DUMP_MAX_BYTES = 1 << 30 };

/* The name of the object for code that callgrind knows only by its run-time address. */
#define CALLGRIND_NO_OBJECT "???"

/* An address as objdump shows it in one of the objects that were given to the parser. */
struct callgrind_place {
    size_t object;
    uint64_t address;
};

struct callgrind_cost {
    uint64_t instructions, branch_misses, l1_misses, cache_misses;
};

struct callgrind_site {
    struct callgrind_place place;
    struct callgrind_cost cost;
    bool writes; /* known only if the caches were modelled */
};

/* A jump that was taken, or a call. Callgrind's own word for it depends on the target's symbol. */
struct callgrind_edge {
    struct callgrind_place from, to;
    uint64_t count;
};

/* Starts zeroed. Both arrays are sorted by place, and hold each once. */
struct callgrind_dump {
    struct callgrind_site *sites;
    struct callgrind_edge *edges;
    size_t site_count, edge_count;
};

/*
 * Reads a dump that was made with callgrind_command's options; a NUL follows the text. Names are
 * added to `objects`, which dumps must share to be subtracted. Free the dump even if this fails.
 */
bool callgrind_dump_parse(const char *text, size_t size, struct strings *objects,
                          struct callgrind_dump *dump, struct error *err);
void callgrind_dump_free(struct callgrind_dump *dump);

/* Takes away, address by address, what `base` has too. */
void callgrind_dump_subtract(struct callgrind_dump *dump, const struct callgrind_dump *base);

/*
 * Counts as hardware does: a `rep` instruction once however often it repeats. Also drops the jumps
 * that callgrind goes on counting while it collects nothing else, as far as they can be told.
 */
void callgrind_dump_correct(struct callgrind_dump *dump);

/* Moves every place to where `move` puts it, and drops those for which it returns false. */
void callgrind_dump_move(struct callgrind_dump *dump,
                         bool (*move)(void *context, struct callgrind_place *place), void *context);

/* The index of an object, which is added if it is new. */
size_t callgrind_object(struct strings *objects, const char *name, size_t length);

/* NULL if the instruction is not in the dump. */
struct callgrind_site *callgrind_dump_find(const struct callgrind_dump *dump,
                                           struct callgrind_place place);

struct callgrind_cost callgrind_dump_total(const struct callgrind_dump *dump);
void callgrind_cost_add(struct callgrind_cost *sum, const struct callgrind_cost *cost);
