/* Draws changes and their intervals. */
#include "report/html/changes.h"

#include "analysis/explain/detect/words.h"
#include "base/memory.h"
#include "report/paired_report.h"

#include <math.h>

enum { STEPS = 2 };

/* A linear axis would squeeze every speed-up between -100% and 0, beside slow-downs without end. */
static const struct axis axes[] = {
    {0.005, false}, {0.01, false}, {0.025, false}, {0.05, false}, {0.1, false},
    {0.25, false},  {2, true},     {3, true},      {5, true},     {10, true},
};

static double steps_to(struct axis axis, double change)
{
    return axis.logarithmic ? log1p(fmax(change, -1)) / log(axis.step) : change / axis.step;
}

/* As a percentage of the plot's width. What lies beyond the axis goes to the plot's edge. */
static double x_of(double steps)
{
    return fmin(fmax(50 + 21 * steps, 1), 99);
}

/* A fall to zero goes to the edge of a logarithmic axis, whatever its step. */
static bool holds(struct axis axis, double change)
{
    if (change <= -1)
        return axis.logarithmic;
    return !isfinite(change) || fabs(steps_to(axis, change)) <= STEPS;
}

void axis_include(struct axis *axis, const struct paired_unit *unit)
{
    const struct axis *fit = axes, *widest = &axes[COUNT_OF(axes) - 1];
    while (fit < widest &&
           !(holds(*fit, unit->change) && holds(*fit, unit->low) && holds(*fit, unit->high)))
        fit++;
    if (fit->step > axis->step)
        *axis = *fit;
}

static void put_tick(struct axis axis, int tick, struct buffer *out)
{
    buffer_printf(out, "<text x=\"%g%%\" y=\"12\">", x_of(tick));
    if (tick == 0)
        buffer_puts(out, "same");
    else if (axis.logarithmic)
        buffer_printf(out, "%s%g", tick < 0 ? "÷" : "×", pow(axis.step, abs(tick)));
    else
        buffer_printf(out, "%+g%%", 100 * tick * axis.step);
    buffer_puts(out, "</text>");
}

void changes_heading(struct axis axis, double alpha, struct buffer *out)
{
    buffer_printf(out,
                  "<th class=\"number\">old</th><th class=\"number\">new</th>"
                  "<th class=\"number\">change</th><th class=\"interval\">%g%% interval</th>"
                  "<th class=\"plot\"><svg>",
                  100 - 100 * alpha);
    for (int tick = -STEPS; axis.step > 0 && tick <= STEPS; tick++)
        put_tick(axis, tick, out);
    buffer_puts(out, "</svg></th><th></th>");
}

static void put_plot(const struct paired_unit *unit, struct axis axis, struct buffer *out)
{
    buffer_puts(out, "<svg aria-hidden=\"true\">");
    for (int tick = -STEPS; tick <= STEPS; tick++)
        buffer_printf(out, "<line class=\"%s\" x1=\"%g%%\" x2=\"%g%%\" y2=\"100%%\"/>",
                      tick ? "tick" : "zero", x_of(tick), x_of(tick));
    if (unit->low < unit->high)
        buffer_printf(out,
                      "<line class=\"range\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"50%%\" y2=\"50%%\"/>",
                      x_of(steps_to(axis, unit->low)), x_of(steps_to(axis, unit->high)));
    if (!isnan(unit->change))
        buffer_printf(out, "<circle cx=\"%.2f%%\" cy=\"50%%\" r=\"4\"/>",
                      x_of(steps_to(axis, unit->change)));
    buffer_puts(out, "</svg>");
}

static const char *verdict_of(const struct paired_unit *unit)
{
    if (!unit->pairs)
        return isnan(unit->values[OLD]) ? "only in new" : "only in old";
    if (isnan(unit->p))
        return "measured once";
    return unit->low == 0 && unit->high == 0 ? "equal" : paired_unit_verdict(unit);
}

void changes_cells(const struct paired_unit *unit, struct axis axis, struct buffer *out)
{
    const char *verdict = verdict_of(unit);
    for (int side = OLD; side < SIDES; side++)
        buffer_printf(out, "<td class=\"number\">%s</td>",
                      isnan(unit->values[side]) ? "" : grouped(unit->values[side]).text);
    buffer_printf(out, "<td class=\"number change\" data-verdict=\"%s\">", verdict);
    if (!isnan(unit->change))
        buffer_printf(out, "%+.1f%s", 100 * unit->change, paired_change_suffix(unit));
    buffer_puts(out, "</td><td class=\"interval\">");
    if (unit->high - unit->low >= 0.0005)
        paired_interval_text(unit, 1, out);
    buffer_printf(out, "</td><td class=\"plot\" data-verdict=\"%s\">", verdict);
    put_plot(unit, axis, out);
    buffer_printf(out, "</td><td class=\"verdict\" data-verdict=\"%s\">%s</td>", verdict, verdict);
}
