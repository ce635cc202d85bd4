/* Tries each curve that the family allows, and keeps the one with the least error. */
#include "analysis/complexity.h"

#include "base/memory.h"

#include <math.h>

/* Each is n to a power, times log2(n) to another. */
static const struct {
    const char *name;
    double power, log_power;
} curves[] = {
    [GBENCH_CONSTANT] = {"(1)", 0, 0},   [GBENCH_LINEAR] = {"N", 1, 0},
    [GBENCH_SQUARE] = {"N^2", 2, 0},     [GBENCH_CUBE] = {"N^3", 3, 0},
    [GBENCH_LOG] = {"lgN", 0, 1},        [GBENCH_LINEAR_LOG] = {"NlgN", 1, 1},
    [GBENCH_OWN_CURVE] = {"f(N)", 0, 0},
};

static struct complexity fit_curve(enum gbench_curve curve, bool by_real_time,
                                   const struct complexity_point *points, size_t count)
{
    double *terms = xcalloc(3 * count, sizeof *terms), *real = terms + count, *cpu = real + count;
    for (size_t i = 0; i < count; i++) {
        double n = points[i].n;
        terms[i] = curve == GBENCH_OWN_CURVE
                       ? points[i].own_term
                       : pow(n, curves[curve].power) * pow(log2(n), curves[curve].log_power);
        real[i] = points[i].real_ns;
        cpu[i] = points[i].cpu_ns;
    }
    struct complexity fit = {curves[curve].name, proportion_fit(terms, real, count),
                             proportion_fit(terms, cpu, count), 0};
    fit.error = by_real_time ? fit.real.error : fit.cpu.error;
    free(terms);
    return fit;
}

bool complexity_fit(const struct gbench_case *family, const struct complexity_point *points,
                    size_t count, struct complexity *fit, struct notes *notes)
{
    bool manual = family->clock == GBENCH_MANUAL, varies = false;
    for (size_t i = 1; i < count; i++)
        varies |= points[i].n != points[0].n;
    *fit = (struct complexity){.error = INFINITY};
    for (enum gbench_curve curve = GBENCH_CONSTANT; varies && curve <= GBENCH_OWN_CURVE; curve++) {
        if (family->curve == GBENCH_BEST_CURVE ? curve >= GBENCH_BEST_CURVE
                                               : curve != family->curve)
            continue;
        struct complexity other = fit_curve(curve, manual, points, count);
        if (other.error < fit->error)
            *fit = other;
    }
    if (fit->curve)
        notes_add(notes,
                  "%s: the complexity fits %.4g %s ns of %s time, with an RMS error of %.0f%%.",
                  family->family, manual ? fit->real.coefficient : fit->cpu.coefficient, fit->curve,
                  manual ? "manual" : "CPU", 100 * fit->error);
    else
        notes_add(notes,
                  "%s: the complexity is not fitted, which takes two or more positive values of "
                  "SetComplexityN.",
                  family->family);
    return fit->curve;
}
