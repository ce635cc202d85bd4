/* Where constants without a symbol start and end: strings, tables of a switch, local arrays. */
#pragma once

#include "base/hash.h"
#include "pprof/symbols/object.h"

/* Of one file. Starts zeroed, and is filled when it is first asked. */
struct unnamed_data {
    struct data_section *sections;
    size_t section_count;
    uint64_t *starts; /* in order; the ends of the sections too */
    size_t start_count;
    struct hash text_ends; /* to the start of a string that is known only by its end */
};

struct address_range {
    uint64_t start, end;
};

/* The constant that an address names. It is empty if that is not in the program's own data. */
struct address_range unnamed_at(struct unnamed_data *data, struct object *object, uint64_t address);
void unnamed_data_free(struct unnamed_data *data);

/* The length of the string at an address, or 0 if none is there. */
size_t text_length_at(const struct object *object, uint64_t address);

/*
 * Compilers make tables of 32-bit distances from the table, to code or to strings. Gives the number
 * of entries if the range holds one, or else 0.
 */
size_t distances_in(struct object *object, struct address_range range);
uint64_t distance_target(const struct object *object, uint64_t table, size_t index);
/* NULL if the address is not in code. */
const struct symbol *jump_target_function(struct object *object, uint64_t address);
