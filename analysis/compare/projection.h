/* benchstat's projections, such as `.name,/size@num`: each maps a result to a tuple of values. */
#pragma once

#include "analysis/compare/atoms.h"
#include "analysis/compare/subject.h"

enum field_order { ORDER_FIRST, ORDER_ALPHA, ORDER_NUM, ORDER_FIXED };

struct field {
    char *key;
    enum field_order order;
    struct strings fixed; /* the only values kept, for ORDER_FIXED */
    bool from_config;     /* it came from .config, and was not named */
    size_t slot;          /* its place in a tuple */
    struct atoms values;
};

/* Starts zeroed. A tuple is an atom of `tuples`. */
struct projection {
    struct field *fields; /* in order of display; .config adds one for each key that it meets */
    size_t count;
    struct atoms tuples;

    bool has_config, has_name;
    enum field_order config_order;
    size_t config_start; /* of .config's fields */
    struct atoms config_keys;

    /* The latest tuple, its values, and the version of the subject that it was made from. */
    const struct atom *tuple, **slots;
    size_t version;
    struct buffer name;
};

/* Adds fields, and their keys to `named`: what some projection names, the others leave out. */
bool projection_parse(struct projection *projection, const char *text, struct strings *named,
                      struct error *err);
void projection_free(struct projection *projection);

/* False if a field has a fixed list that lacks the subject's value. */
bool projection_keeps(const struct projection *projection, const struct subject *subject);

/* The subject's tuple. `named` is from projection_parse. */
const struct atom *project(struct projection *projection, const struct subject *subject,
                           const struct strings *named);

/* Gives each tuple the index of its place in the fields' orders. */
void projection_sort(struct projection *projection);

const char *tuple_value(const struct atom *tuple, const struct field *field);
/* The values that are not empty, with blanks between them, for the caller to free. */
char *tuple_label(const struct projection *projection, const struct atom *tuple);
