/* Reads units as tokens, and keeps what Unit lines say. */
#include "benchfmt/units.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <string.h>

/* A word between the separators / * and -. */
struct token {
    const char *text;
    size_t length;
    bool in_denominator;
};

static struct token token_at(const char *text, bool in_denominator)
{
    return (struct token){text, strcspn(text, "/*-"), in_denominator};
}

/* Its text is NULL after the last one. */
static struct token token_after(struct token token)
{
    char separator = token.text[token.length];
    if (!separator)
        return (struct token){0};
    return token_at(token.text + token.length + 1,
                    separator == '-' ? token.in_denominator : separator == '/');
}

static bool token_is(struct token token, const char *word)
{
    return token.length == strlen(word) && memcmp(token.text, word, token.length) == 0;
}

/* `words` ends with NULL. */
static bool has_token(const char *unit, bool in_denominator, const char *const *words)
{
    for (struct token token = token_at(unit, false); token.text; token = token_after(token))
        for (size_t i = 0; words[i] && token.in_denominator == in_denominator; i++)
            if (token_is(token, words[i]))
                return true;
    return false;
}

#define NUMERATOR_HAS(unit, ...) has_token(unit, false, (const char *const[]){__VA_ARGS__, NULL})
#define DENOMINATOR_HAS(unit, ...) has_token(unit, true, (const char *const[]){__VA_ARGS__, NULL})

char *unit_tidy(const char *unit, double *factor)
{
    struct buffer out = {0};
    double product = 1;
    for (struct token token = token_at(unit, false); token.text; token = token_after(token)) {
        if (!token.in_denominator && token_is(token, "ns")) {
            buffer_puts(&out, "sec");
            product /= 1e9;
        } else if (!token.in_denominator && token_is(token, "MB")) {
            buffer_puts(&out, "B");
            product *= 1e6;
        } else {
            buffer_append(&out, token.text, token.length);
        }
        buffer_append(&out, token.text + token.length, token.text[token.length] != '\0');
    }
    if (factor)
        *factor = product;
    return buffer_take(&out);
}

bool unit_is_binary(const char *unit)
{
    return NUMERATOR_HAS(unit, "B", "MB", "bytes");
}

bool unit_is_share(const char *unit)
{
    return NUMERATOR_HAS(unit, "percent") &&
           NUMERATOR_HAS(unit, "frontend", "backend", "speculation", "retiring");
}

const char *unit_stood_in_for(const char *unit)
{
    return starts_with(unit, "est-") || starts_with(unit, "sim-") ? unit + 4 : NULL;
}

static char *subject_new(const char *unit, const char *key)
{
    char *tidy = unit_tidy(unit, NULL);
    char *subject = xprintf("%s %s", tidy, key);
    free(tidy);
    return subject;
}

static bool fact_is(const struct hash *facts, const char *unit, const char *key, const char *value)
{
    char *subject = subject_new(unit, key);
    const char *known = facts ? hash_find(facts, subject, strlen(subject)) : NULL;
    free(subject);
    return known && strcmp(known, value) == 0;
}

bool unit_facts_add(struct hash *facts, const char *unit, const char *key, const char *value,
                    struct error *err)
{
    char *subject = subject_new(unit, key);
    char *known = hash_find(facts, subject, strlen(subject));
    if (!known)
        known = memcpy(hash_add(facts, subject, strlen(subject), strlen(value) + 1), value,
                       strlen(value) + 1);
    free(subject);
    return strcmp(known, value) == 0 ||
           error_set(err, "metadata %s of unit %s already set to %s", key, unit, known);
}

enum better unit_better(const struct hash *facts, const char *unit)
{
    if (fact_is(facts, unit, "better", "lower"))
        return BETTER_LOWER;
    if (fact_is(facts, unit, "better", "higher"))
        return BETTER_HIGHER;
    if (unit_is_share(unit))
        return NUMERATOR_HAS(unit, "retiring") ? BETTER_HIGHER : BETTER_LOWER;
    /* First, because an event's name may have any token: "cpu/event=0x3c//op". */
    if (DENOMINATOR_HAS(unit, "op", "iter"))
        return BETTER_LOWER;
    if (DENOMINATOR_HAS(unit, "s", "sec", "ms", "us", "ns", "cycle"))
        return NUMERATOR_HAS(unit, "errors", "misses", "faults") ? BETTER_LOWER : BETTER_HIGHER;
    if (NUMERATOR_HAS(unit, "sec", "ms", "us", "ns", "cycles", "errors") || unit_is_binary(unit))
        return BETTER_LOWER;
    return BETTER_UNKNOWN;
}

bool unit_is_exact(const struct hash *facts, const char *unit)
{
    return fact_is(facts, unit, "assume", "exact");
}
