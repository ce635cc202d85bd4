/* Feeds each gated unit's values to its decision. */
#include "analysis/compare/paired_gate.h"

#include "base/memory.h"

struct paired_gate paired_gate_new(struct gate *gate, const struct comparison *comparison,
                                   bool with_cpu, double alpha, size_t benchmark_count)
{
    struct paired_gate own = {0};
    struct strings limited = {0};
    for (size_t i = 0; i < gate->count; i++)
        strings_add_once(&limited, gate->limits[i].tidy);
    char *name = comparison_name(comparison, with_cpu);
    const struct result *first = &comparison->pairs[0].sides[OLD];
    for (size_t i = 0; i < first->count; i++) {
        const char *unit = first->values[i].unit;
        char *tidy = unit_tidy(unit, NULL);
        for (struct gate_limit *limit = gate->limits; limit < gate->limits + gate->count; limit++)
            if (strcmp(tidy, limit->tidy) == 0 && gate_applies(gate, limit, name))
                *ARRAY_PUSH(own.units, own.count) = (struct gated_unit){
                    xstrdup(unit), .decision = {gate_limit_in(limit, unit, unit_better(NULL, unit)),
                                                comparison_method(comparison, unit, alpha),
                                                .tests = benchmark_count * limited.count}};
        free(tidy);
    }
    strings_free(&limited);
    free(name);
    return own;
}

void paired_gate_free(struct paired_gate *gate)
{
    for (size_t i = 0; i < gate->count; i++)
        free(gate->units[i].name);
    free(gate->units);
}

/* Times, cycles and their rates follow the code's place. What is the same in every pair does not.
 */
static bool has_moved(const struct comparison *comparison, const struct paired_unit *unit)
{
    char *tidy = unit_tidy(unit->unit, NULL);
    const char *per = strrchr(tidy, '/');
    bool of_speed = strstr(tidy, "sec") || strstr(tidy, "cycle") || (per && strcmp(per, "/s") == 0);
    free(tidy);
    return comparison->moved && of_speed && unit->low < unit->high;
}

static struct paired_unit test(const struct gated_unit *unit, const struct comparison *comparison)
{
    return comparison_test(comparison, unit->name, unit->decision.method.alpha);
}

/* Once one unit has failed, the others only finish what they suspect. */
bool paired_gate_look(struct paired_gate *gate, const struct comparison *comparison,
                      enum decision_time time)
{
    bool failed = false, open = false, confirming = false;
    for (struct gated_unit *unit = gate->units; unit < gate->units + gate->count; unit++) {
        struct decision *decision = &unit->decision;
        struct paired_unit all = test(unit, comparison);
        struct value_pair *values = comparison_values(comparison, unit->name);
        decision->method = comparison_method(comparison, unit->name, decision->method.alpha);
        unit->outcome = has_moved(comparison, &all)
                            ? DECISION_PASSED
                            : decision_look(decision, values, comparison->pair_count, time);
        free(values);
        failed |= unit->outcome == DECISION_FAILED;
        open |= unit->outcome == DECISION_OPEN;
        confirming |= unit->outcome == DECISION_OPEN && decision->fresh_from;
    }
    return failed ? !confirming : !open;
}

bool paired_gate_suspects(const struct paired_gate *gate, const struct comparison *comparison)
{
    for (size_t i = 0; i < gate->count; i++) {
        struct paired_unit all = test(&gate->units[i], comparison);
        if (!has_moved(comparison, &all) && decision_suspects(&gate->units[i].decision, &all))
            return true;
    }
    return false;
}

void paired_gate_restart(struct paired_gate *gate)
{
    for (size_t i = 0; i < gate->count; i++) {
        gate->units[i].decision.fresh_from = 0;
        gate->units[i].decision.confirmed = false;
    }
}

static enum decision_outcome outcome_of(const struct gated_unit *unit,
                                        const struct comparison *comparison)
{
    if (comparison->sequential)
        return unit->outcome;
    struct decision decision = unit->decision;
    struct value_pair *values = comparison_values(comparison, unit->name);
    decision.method = comparison_method(comparison, unit->name, decision.method.alpha);
    enum decision_outcome outcome = decision_at_once(&decision, values, comparison->pair_count);
    free(values);
    return outcome;
}

void paired_gate_mark(const struct paired_gate *gate, struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->unit_count; i++) {
        struct paired_unit *unit = &comparison->units[i];
        unit->moved = unit->significant && has_moved(comparison, unit);
        for (size_t j = 0; j < gate->count; j++)
            if (strcmp(gate->units[j].name, unit->unit) == 0)
                unit->unconfirmed = outcome_of(&gate->units[j], comparison) != DECISION_FAILED;
    }
}
