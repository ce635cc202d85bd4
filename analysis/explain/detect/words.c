/* Spells numbers and instructions. */
#include "analysis/explain/detect/words.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static struct number_text spell(double value, const char *plus)
{
    struct number_text out;
    const char *sign = value < 0 ? "-" : plus;
    value = fabs(value);
    if (value < 99.95 || value > 1e30) {
        snprintf(out.text, sizeof out.text, "%s%.3g", sign, value < 0.0005 ? 0 : value);
        return out;
    }
    char digits[40], *end = stpcpy(out.text, sign);
    int count = snprintf(digits, sizeof digits, "%.0f", value);
    for (int i = 0; i < count; i++) {
        if (i > 0 && (count - i) % 3 == 0)
            *end++ = ',';
        *end++ = digits[i];
    }
    *end = '\0';
    return out;
}

struct number_text grouped(double value)
{
    return spell(value, "");
}

struct number_text grouped_change(double value)
{
    return spell(value, "+");
}

struct number_text counted(double value, const char *noun)
{
    struct number_text out = grouped(value);
    size_t length = strlen(out.text), last = strlen(noun) - 1;
    const char *plural = strchr("hs", noun[last]) ? "es" : "s";
    snprintf(out.text + length, sizeof out.text - length, " %s%s", noun,
             strcmp(out.text, "1") == 0 ? "" : plural);
    return out;
}

struct number_text quoted(const struct instruction *instruction)
{
    struct number_text out;
    bool named = instruction->callee && (instruction->target || instruction->slot);
    const char *operands = named ? instruction->callee : instruction->operands;
    snprintf(out.text, sizeof out.text, "%s%s%.200s", instruction->mnemonic, *operands ? " " : "",
             operands);
    return out;
}

void put_short_name(const char *name, struct buffer *text)
{
    const char *operator_name = strstr(name, "operator");
    int depth = 0;
    for (const char *at = name; *at; at++) {
        if (depth == 0 && at == operator_name) {
            buffer_puts(text, at);
            return;
        }
        if (depth == 0)
            buffer_printf(text, "%c%s", *at, *at == '<' && at != name ? "...>" : "");
        depth += (*at == '<' && at != name) - (*at == '>' && depth > 0);
    }
}
