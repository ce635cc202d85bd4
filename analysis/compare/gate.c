/* Parses the gate's limits and judges changes by them. */
#include "analysis/compare/gate.h"

#include "base/memory.h"
#include "base/regexp.h"
#include "benchfmt/name.h"
#include "benchfmt/scale.h"

#include <math.h>
#include <stdio.h>

/* If the text starts as UNIT=NUMBER or UNIT=NUMBER% does, and nothing else follows: where that
 * ends. */
static const char *limit_end(const char *text)
{
    for (const char *at = text; *at && *at != ','; at++) {
        char *end;
        if (*at != '=' || (strtod(at + 1, &end), end == at + 1))
            continue;
        end += *end == '%';
        end += strspn(end, " \t\r\n");
        if (strchr(",@", *end))
            return end;
    }
    return NULL;
}

/* `first` is the first limit that the same flag gave. */
static bool add_limit(struct gate *gate, size_t first, char *item, const char *pattern,
                      struct error *err)
{
    char *equals = strrchr(item, '=');
    if (!equals || equals == item)
        return error_set(err, "\"%s\" is not UNIT=LIMIT, as in ns/op=2%%", item);
    *equals = '\0';
    char *unit = text_trim(item), *text = text_trim(equals + 1), *end;
    double amount = strtod(text, &end), factor;
    bool relative = strcmp(end, "%") == 0;
    if (end == text || (*end && !relative) || !isfinite(amount) || amount < 0)
        return error_set(err, "the limit of %s must be a percentage or an amount, as in 2%% or 0",
                         unit);
    if (strpbrk(unit, " \t\r\n"))
        return error_set(err, "\"%s\" is not a unit; put commas between limits", unit);
    char *tidy = unit_tidy(unit, &factor);
    struct gate_limit *limit = ARRAY_PUSH(gate->limits, gate->count);
    *limit = (struct gate_limit){
        .unit = xstrdup(unit),
        .tidy = tidy,
        .amount = relative ? amount / 100 : amount * factor,
        .relative = relative,
        .text = xprintf("%s%s%s", text, pattern ? "@" : "", pattern ? pattern : ""),
    };
    for (const struct gate_limit *other = gate->limits + first; !pattern && other < limit; other++)
        if (strcmp(other->tidy, tidy) == 0)
            return error_set(err, "%s has two limits", unit);
    if (pattern && !*pattern)
        return error_set(err, "the limit of %s has no regular expression after its @", unit);
    return !pattern || (limit->regexp = regexp_new(pattern, err));
}

/* A comma within a regular expression is its own, unless another limit follows it. */
bool gate_parse(const char *text, void *field, struct error *err)
{
    struct gate *gate = field;
    bool ok = true;
    for (size_t first = gate->count; ok && text;) {
        const char *at = limit_end(text), *end = strchrnul(text, ',');
        at = at && *at == '@' ? at : NULL;
        while (at && *end && !limit_end(end + 1))
            end = strchrnul(end + 1, ',');
        char *item = xstrndup(text, (size_t)((at ? at : end) - text));
        char *pattern = at ? xstrndup(at + 1, (size_t)(end - at - 1)) : NULL;
        ok = add_limit(gate, first, text_trim(item), pattern ? text_trim(pattern) : NULL, err);
        free(item);
        free(pattern);
        text = *end ? end + 1 : NULL;
    }
    return ok;
}

void gate_free(struct gate *gate)
{
    for (size_t i = 0; i < gate->count; i++) {
        free(gate->limits[i].unit);
        free(gate->limits[i].tidy);
        free(gate->limits[i].text);
        regexp_free(gate->limits[i].regexp);
    }
    free(gate->limits);
    strings_free(&gate->failures);
    strings_free(&gate->doubts);
    hash_free(&gate->rulings);
    *gate = (struct gate){0};
}

/* As users write names: with or without "Benchmark", and with or without "-N". */
static bool matches(struct gate *gate, const struct gate_limit *limit, const char *benchmark)
{
    char *whole = xprintf("Benchmark%s", benchmark);
    size_t ends[] = {strlen(whole), name_stem_length(whole)};
    bool found = !limit->regexp;
    struct error err;
    for (size_t i = 0; i < 4 && !found; i++) {
        size_t start = i % 2 ? 0 : strlen("Benchmark");
        if (!regexp_match(limit->regexp, whole + start, ends[i / 2] - start, &found, &err))
            strings_add_once(&gate->failures, err.text);
    }
    free(whole);
    return found;
}

bool gate_applies(struct gate *gate, struct gate_limit *limit, const char *benchmark)
{
    if (!matches(gate, limit, benchmark))
        return false;
    limit->matched = true;
    for (const struct gate_limit *later = limit + 1; later < gate->limits + gate->count; later++)
        if (strcmp(later->tidy, limit->tidy) == 0 && matches(gate, later, benchmark))
            return false;
    return true;
}

struct limit gate_limit_in(const struct gate_limit *limit, const char *unit, enum better better)
{
    static const int worse[] = {[BETTER_UNKNOWN] = 0, [BETTER_LOWER] = 1, [BETTER_HIGHER] = -1};
    double factor;
    free(unit_tidy(unit, &factor));
    return (struct limit){limit->relative ? limit->amount : limit->amount / factor, limit->relative,
                          worse[better]};
}

double gate_change_size(const struct gate_change *change)
{
    double ratio = change->new / change->old;
    return ratio > 0 ? fabs(log(ratio)) : islessgreater(change->old, change->new) ? INFINITY : 0;
}

const struct gate_ruling *gate_ruling(const struct gate *gate, const char *benchmark,
                                      const char *unit)
{
    char *key = xprintf("%s %s", unit, benchmark);
    const struct gate_ruling *ruling = hash_find(&gate->rulings, key, strlen(key));
    free(key);
    return ruling;
}

/* Takes the reason over. */
static void rule(struct gate *gate, const char *benchmark, const char *unit,
                 struct gate_ruling ruling, char *reason)
{
    struct strings *reasons = ruling.failed ? &gate->failures : &gate->doubts;
    char *key = xprintf("%s %s", unit, benchmark);
    struct gate_ruling *kept = hash_get(&gate->rulings, key, strlen(key), sizeof *kept);
    ruling.reason = reasons->count;
    *kept = kept->failed ? *kept : ruling;
    strings_adopt(reasons, reason);
    free(key);
}

/* Takes the reason over. */
static void fail_by(struct gate *gate, const struct gate_change *change, const char *unit,
                    char *reason)
{
    struct buffer line = {0};
    buffer_printf(&line, "%s: %s went from %s to %s", change->benchmark, unit,
                  scaled_in_unit(change->old, change->unit).text,
                  scaled_in_unit(change->new, change->unit).text);
    if (change->old != 0)
        buffer_printf(&line, " (%+.2f%%)", 100 * (change->new - change->old) / fabs(change->old));
    buffer_printf(&line, ", %s", reason);
    if (change->better == BETTER_UNKNOWN)
        buffer_printf(
            &line, "; either way counts, as no line says 'Unit %s better=higher' or lower", unit);
    rule(gate, change->benchmark, unit,
         (struct gate_ruling){true, .size = gate_change_size(change)}, buffer_take(&line));
    free(reason);
}

static void apply(struct gate *gate, const struct gate_limit *own, const struct gate_change *change)
{
    struct limit limit = gate_limit_in(own, change->unit, change->better);
    double worst = limit_worse_end(limit, change->low, change->high);
    char size[32] = "a change of any size";
    if (isfinite(worst))
        snprintf(size, sizeof size, "%+.2f%%", 100 * worst);
    if (change->significant && limit_exceeded(limit, change->old, change->new - change->old))
        fail_by(gate, change, own->tidy, xprintf("beyond %s=%s", own->unit, own->text));
    else if (limit_exceeded(limit, change->old, worst * fabs(change->old)))
        rule(gate, change->benchmark, own->tidy, (struct gate_ruling){.size = fabs(worst)},
             xprintf("%s: %s is undecided, and passes: it is too noisy to rule out %s",
                     change->benchmark, own->unit, size));
}

void gate_judge(struct gate *gate, struct gate_limit *limit, const struct gate_change *change)
{
    limit->judged++;
    if (strcmp(change->unit, FAILURES_UNIT) != 0)
        apply(gate, limit, change);
}

void gate_judge_failures(struct gate *gate, const char *benchmark, struct failure_rates old,
                         struct failure_rates new, double alpha)
{
    ARRAY_SORT(old.values, old.count, order_doubles);
    ARRAY_SORT(new.values, new.count, order_doubles);
    if (!gate->count || !failures_rose(old, new, alpha))
        return;
    struct gate_change change = {benchmark,         FAILURES_UNIT,       failure_mean(old),
                                 failure_mean(new), .significant = true, .better = BETTER_LOWER};
    const struct gate_limit *limit = NULL;
    for (size_t i = 0; i < gate->count; i++)
        if (strcmp(gate->limits[i].tidy, FAILURES_UNIT) == 0 &&
            gate_applies(gate, &gate->limits[i], benchmark))
            limit = &gate->limits[i];
    if (limit)
        apply(gate, limit, &change);
    else
        fail_by(gate, &change, FAILURES_UNIT, xstrdup("and more failures fail any gate"));
}

void gate_lacks(struct gate *gate, struct gate_limit *limit, const char *benchmark,
                const char *format, ...)
{
    limit->judged++;
    va_list args;
    va_start(args, format);
    char *reason = xvprintf(format, args);
    va_end(args);
    rule(gate, benchmark, limit->tidy, (struct gate_ruling){.failed = true},
         xprintf("%s: %s cannot be judged: %s", benchmark, limit->unit, reason));
    free(reason);
}

bool gate_finish(struct gate *gate)
{
    const struct gate_limit *end = gate->limits + gate->count;
    for (const struct gate_limit *limit = gate->limits; limit < end; limit++) {
        bool unit_matched = false;
        for (const struct gate_limit *kin = gate->limits; kin < end; kin++)
            unit_matched |= kin->matched && strcmp(kin->tidy, limit->tidy) == 0;
        struct strings *lines = unit_matched ? &gate->doubts : &gate->failures;
        if (limit->regexp && !limit->matched)
            strings_adopt(lines, xprintf("%s=%s matches no benchmark", limit->unit, limit->text));
        else if (!unit_matched)
            strings_adopt(lines,
                          xprintf("%s cannot be judged: no benchmark has this unit", limit->unit));
    }
    return gate->failures.count == 0;
}
