/* Words the steps of a search, and its outcome. */
#include "report/bisect_report.h"

#include "base/memory.h"
#include "benchfmt/scale.h"
#include "report/format/json.h"

#include <math.h>
#include <stdio.h>

static const char *const step_names[] = {[STEP_ENDS] = "end",
                                         [STEP_BEFORE] = "before",
                                         [STEP_AFTER] = "after",
                                         [STEP_UNCLEAR] = "unclear",
                                         [STEP_SKIPPED] = "skipped"};

static struct number_text change_text(const struct bisection *bisection, double level)
{
    struct number_text change;
    if (bisection->from_zero)
        snprintf(change.text, sizeof change.text, "%+.4g", level);
    else
        snprintf(change.text, sizeof change.text, "%+.1f%%", 100 * expm1(level));
    return change;
}

static const char *followed_name(const struct bisection *bisection)
{
    return bisection->benchmark + strlen("Benchmark");
}

void bisect_step_text(const struct bisection *bisection, struct buffer *out)
{
    const struct bisect_step *step = &bisection->steps[bisection->step_count - 1];
    struct number_text change = change_text(bisection, step->level.value);
    if (step->kind == STEP_ENDS)
        buffer_printf(out, "Following %s, whose %s is %s from %s to %s.\n",
                      followed_name(bisection), bisection->unit, change.text, bisection->ends[OLD],
                      bisection->ends[NEW]);
    else
        buffer_printf(out, "%5zu commits left  %-7s %8s  %s\n", step->left, step_names[step->kind],
                      step->reason ? "" : change.text, step->title);
    if (step->reason)
        buffer_printf(out, "      %s\n", step->reason);
}

static void describe_other_steps(const struct bisection *bisection, struct document *document)
{
    char *text = xprintf(" from %s to %s it is %s.", bisection->ends[OLD], bisection->ends[NEW],
                         change_text(bisection, bisection->whole.value).text);
    struct paragraph paragraph = {"The change came in several steps:", .text = text};
    for (int side = OLD; side < SIDES; side++)
        if (bisection->others[side] != 0)
            strings_adopt(&paragraph.items,
                          xprintf("%s %s this one; to find it, search -git %s",
                                  change_text(bisection, bisection->others[side]).text,
                                  side == OLD ? "before" : "after", bisection->other_ranges[side]));
    document_paragraph(document, &paragraph);
    strings_free(&paragraph.items);
    free(text);
}

void bisect_describe(const struct bisection *bisection, struct document *document)
{
    struct buffer strong = {0}, text = {0};
    struct strings items = {0};
    if (!bisection->benchmark) {
        buffer_puts(&strong, "The ends do not differ:");
        buffer_printf(&text, " no change of 1%% or more was found between %s and %s.",
                      bisection->ends[OLD], bisection->ends[NEW]);
    } else if (!bisection->confirmed) {
        buffer_puts(&strong, "No commit was confirmed:");
        buffer_printf(&text,
                      " %s of %s is %s between the ends, but the search ended where no change "
                      "shows. It may have come in many small steps.",
                      bisection->unit, followed_name(bisection),
                      change_text(bisection, bisection->whole.value).text);
        items = bisection->titles;
    } else {
        bool one = bisection->suspects.count == 1;
        if (one)
            buffer_printf(&strong, "Commit %s", bisection->suspects.items[0]);
        else
            buffer_printf(&strong, "One of %zu commits", bisection->suspects.count);
        buffer_printf(&text, " changed %s of %s by %s%s", bisection->unit, followed_name(bisection),
                      change_text(bisection, bisection->jump.value).text,
                      one ? ":" : "; all but the first were skipped:");
        items = bisection->titles;
    }
    document_paragraph(document, &(struct paragraph){strong.data, text.data, .items = items});
    if (bisection->confirmed && bisection->several_steps)
        describe_other_steps(bisection, document);
    buffer_free(&strong);
    buffer_free(&text);
}

static json_t *change_json(const struct bisection *bisection, double level)
{
    return json_figure(bisection->from_zero ? NAN : expm1(level));
}

void bisect_json(const struct bisection *bisection, json_t *object)
{
    json_t *steps = json_array();
    for (const struct bisect_step *step = bisection->steps;
         step < bisection->steps + bisection->step_count; step++)
        json_array_append_new(
            steps,
            json_pack("{ss ss so* so*}", "commit", step->commit, "result", step_names[step->kind],
                      "change", step->reason ? NULL : change_json(bisection, step->level.value),
                      "error", step->reason ? json_text(step->reason) : NULL));
    if (bisection_commit(bisection))
        json_set(object, "commit", json_string(bisection_commit(bisection)));
    bool differ = bisection->benchmark;
    json_set(object, "bisect",
             json_pack("{sb so* so* so* sb so so}", "ends_differ", differ, "benchmark",
                       differ ? json_text(bisection->benchmark) : NULL, "unit",
                       differ ? json_text(bisection->unit) : NULL, "change",
                       differ ? change_json(bisection, bisection->whole.value) : NULL,
                       "several_steps", bisection->several_steps, "suspects",
                       json_texts(&bisection->suspects), "steps", steps));
}
