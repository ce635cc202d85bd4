/* The values of -param. Combinations are numbered from 0; the last parameter varies fastest. */
#pragma once

#include "base/buffer.h"

/* Starts zeroed, and then has one combination, which changes no text. */
struct params {
    struct param {
        char *mark; /* "{name}" */
        struct strings values;
        struct strings labels; /* the values as names show them */
    } * items;
    size_t count;
};

/* Adds "level=1,6,9" to a struct params; "\," is a comma in a value. Serves as a flag's parser. */
bool params_parse(const char *text, void *params, struct error *err);
void params_free(struct params *params);
size_t params_combinations(const struct params *params);

/* Fails if a parameter stands in none of the texts. */
bool params_check_used(const struct params *params, const struct strings *texts, struct error *err);

/* Masks the label of each value that becomes part of a secret in these words of commands. */
void params_hide_secrets(const struct params *params, const struct strings *words);

/* Each of these is for the caller to free. */

/* "/level=6/size=10", with secrets masked. */
char *params_suffix(const struct params *params, size_t combination);
/* The text with each value in place of its mark. */
char *params_fill(const struct params *params, size_t combination, const char *text);
/* The same for text that sh will read, where a value stays one piece of text. */
char *params_fill_shell(const struct params *params, size_t combination, const char *text);
