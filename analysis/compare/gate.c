/* Parses the gate's limits and judges changes by them. */
#include "analysis/compare/gate.h"

#include "base/memory.h"
#include "benchfmt/scale.h"

#include <math.h>

static struct gate_limit *find_limit(const struct gate *gate, const char *unit)
{
    char *tidy = unit_tidy(unit, NULL);
    struct gate_limit *found = NULL;
    for (size_t i = 0; i < gate->count; i++)
        if (strcmp(gate->limits[i].tidy, tidy) == 0)
            found = &gate->limits[i];
    free(tidy);
    return found;
}

static bool add_limit(struct gate *gate, char *item, struct error *err)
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
    if (find_limit(gate, unit))
        return error_set(err, "%s has two limits", unit);
    char *tidy = unit_tidy(unit, &factor);
    *ARRAY_PUSH(gate->limits, gate->count) = (struct gate_limit){
        .unit = xstrdup(unit),
        .tidy = tidy,
        .amount = relative ? amount / 100 : amount * factor,
        .relative = relative,
        .text = xstrdup(text),
    };
    return true;
}

bool gate_parse(const char *text, void *gate, struct error *err)
{
    char *copy = xstrdup(text);
    bool ok = true;
    for (char *rest = copy; ok && rest;)
        ok = add_limit(gate, text_trim(strsep(&rest, ",")), err);
    free(copy);
    return ok;
}

void gate_free(struct gate *gate)
{
    for (size_t i = 0; i < gate->count; i++) {
        free(gate->limits[i].unit);
        free(gate->limits[i].tidy);
        free(gate->limits[i].text);
    }
    free(gate->limits);
    strings_free(&gate->failures);
    strings_free(&gate->doubts);
    *gate = (struct gate){0};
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
    strings_adopt(&gate->failures, buffer_take(&line));
    free(reason);
}

static void apply(struct gate *gate, const struct gate_limit *own, const struct gate_change *change)
{
    static const int worse[] = {[BETTER_UNKNOWN] = 0, [BETTER_LOWER] = 1, [BETTER_HIGHER] = -1};
    double factor;
    free(unit_tidy(change->unit, &factor));
    struct limit limit = {own->relative ? own->amount : own->amount / factor, own->relative,
                          worse[change->better]};
    double worst = limit_worse_end(limit, change->low, change->high);
    if (change->significant && limit_exceeded(limit, change->old, change->new - change->old))
        fail_by(gate, change, own->tidy, xprintf("beyond %s=%s", own->unit, own->text));
    else if (limit_exceeded(limit, change->old, worst * fabs(change->old)))
        strings_adopt(&gate->doubts,
                      xprintf("%s: %s passes, but is too noisy to rule out %+.2f%%; raise -count",
                              change->benchmark, own->unit, 100 * worst));
}

void gate_judge(struct gate *gate, const struct gate_change *change)
{
    struct gate_limit *limit = find_limit(gate, change->unit);
    if (limit)
        limit->judged++;
    if (limit && strcmp(change->unit, FAILURES_UNIT) != 0)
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
    const struct gate_limit *limit = find_limit(gate, FAILURES_UNIT);
    if (limit)
        apply(gate, limit, &change);
    else
        fail_by(gate, &change, FAILURES_UNIT, xstrdup("and more failures fail any gate"));
}

void gate_lacks(struct gate *gate, const char *benchmark, const char *unit, const char *format, ...)
{
    struct gate_limit *limit = find_limit(gate, unit);
    if (!limit)
        return;
    limit->judged++;
    va_list args;
    va_start(args, format);
    char *reason = xvprintf(format, args);
    va_end(args);
    strings_adopt(&gate->failures,
                  xprintf("%s: %s cannot be judged: %s", benchmark, limit->unit, reason));
    free(reason);
}

bool gate_finish(struct gate *gate)
{
    for (size_t i = 0; i < gate->count; i++)
        if (gate->limits[i].judged == 0)
            strings_adopt(
                &gate->failures,
                xprintf("%s cannot be judged: no benchmark has this unit", gate->limits[i].unit));
    return gate->failures.count == 0;
}
