/* Parsers for the common kinds of flag value. Each comment gives the type of the field. */
#pragma once

#include "cli/common/flags.h"

flag_parser flag_bool;     /* bool */
flag_parser flag_text;     /* const char *, into argv */
flag_parser flag_once;     /* the same, for a flag that one might expect to take a value a side */
flag_parser flag_texts;    /* struct strings; the flag may be repeated */
flag_parser flag_count;    /* uint64_t, from 0 */
flag_parser flag_positive; /* uint64_t, from 1 */
flag_parser flag_number;   /* double, finite and not negative */
flag_parser flag_duration; /* uint64_t nanoseconds, from Go's form: 300ms, 1.5s, 1m30s, 0 */
flag_parser flag_ignored;  /* none */

/* For the parser of an enum: gives the index of the text among the words, which end with NULL. */
bool parse_choice(const char *text, const char *const *words, unsigned *index, struct error *err);
