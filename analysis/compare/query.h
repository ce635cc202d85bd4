/* The tokens of benchstat's filters and projections. */
#pragma once

#include "base/buffer.h"

/* The operators ( ) : @ , - and * stand for themselves. */
enum { QUERY_END = 0, QUERY_WORD = 256, QUERY_REGEXP, QUERY_AND, QUERY_OR };

/* Start as `{.rest = text}`, and free `word` at the end. */
struct query {
    const char *rest;
    const char *start; /* of the current token */
    int token;
    struct buffer word; /* of a word or a regexp, without quotes or slashes */
};

/* Moves to the next token. Only where a value may stand does a slash start a regexp. */
bool query_next(struct query *query, struct error *err);
bool query_next_value(struct query *query, struct error *err);

/* Says what should have stood at the current token, and is false. */
bool query_expected(const struct query *query, const char *what, struct error *err);
