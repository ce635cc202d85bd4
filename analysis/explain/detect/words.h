/* Numbers and places as findings spell them. */
#pragma once

#include "analysis/code/place.h"
#include "base/buffer.h"
#include "benchfmt/scale.h"

/* "60,410", "12.5", "0.25": whole from 100 up, and else with up to three digits. */
struct number_text grouped(double value);
/* The same, always with a sign. */
struct number_text grouped_change(double value);
/* "1 call", "4,096 calls". */
struct number_text counted(double value, const char *noun);
/* "shl %cl,%rax", or for a call "call memset". */
struct number_text quoted(const struct instruction *instruction);
/* Appends a function's name. Template arguments can fill several lines, so they become "<...>". */
void put_short_name(const char *name, struct buffer *text);
