/*
 * Draws a flame graph for each side, since one alone would hide the calls that only the other has.
 * Both sides' stacks are sorted together, which makes each frame a run of neighbours.
 */
#include "report/html/flame.h"

#include "analysis/explain/detect/words.h"
#include "base/memory.h"
#include "report/html/markup.h"

#include <math.h>
#include <string.h>

enum { MAX_DEPTH = 100 };

static const double NARROWEST_FRAME = 0.002; /* of its own side */
static const double SMALLEST_CHANGE = 0.02;  /* of the heavier side */

struct flame_stack {
    const struct strings *functions;
    int side;
    double weight;
};

/* The stacks that agree in their first `depth` functions. */
struct frame {
    const struct flame_stack *first, *end;
    size_t depth;
    double weights[SIDES];
};

struct graph {
    bool timed;   /* weights are ns/op; otherwise percentages of each side's samples */
    double width; /* the weight of the heavier side */
    bool alone;   /* there is only the new side */
    int side;
    double least; /* the weight of the narrowest frame that is drawn */
};

static int compare_stacks(const void *left, const void *right)
{
    const struct strings *a = ((const struct flame_stack *)left)->functions;
    const struct strings *b = ((const struct flame_stack *)right)->functions;
    for (size_t i = 0; i < a->count && i < b->count; i++) {
        int order = strcmp(a->items[i], b->items[i]);
        if (order != 0)
            return order;
    }
    return ORDER(a->count, b->count);
}

static const char *name_of(const struct frame *frame)
{
    return frame->depth ? frame->first->functions->items[frame->depth - 1] : "all";
}

/* The first callee from that stack on. It is empty if there is none. */
static struct frame callee_from(const struct frame *caller, const struct flame_stack *from)
{
    while (from < caller->end && from->functions->count == caller->depth)
        from++;
    struct frame callee = {from, from, caller->depth + 1, {0, 0}};
    for (; callee.end < caller->end; callee.end++) {
        if (strcmp(callee.end->functions->items[caller->depth], name_of(&callee)) != 0)
            break;
        callee.weights[callee.end->side] += callee.end->weight;
    }
    return callee;
}

static void put_label(const struct graph *graph, const struct frame *frame, struct buffer *out)
{
    double change = frame->weights[NEW] - frame->weights[OLD];
    double size = graph->alone ? 0 : fabs(change) / graph->width;
    const char *unit = graph->timed ? " ns/op" : "%";
    const char *trend = size < SMALLEST_CHANGE ? "level" : change > 0 ? "more" : "less";
    buffer_printf(out, "<p class=\"%s\" style=\"--tint:%.0f%%\" title=\"", trend, 100 * sqrt(size));
    html_escape(out, name_of(frame));
    for (int side = OLD; side < SIDES && !graph->alone; side++)
        buffer_printf(out, "\n%s: %s%s", side_name(side), grouped(frame->weights[side]).text, unit);
    buffer_puts(out, "\"><span>");
    html_short_name(out, name_of(frame));
    buffer_printf(out, "</span><small>%s%s", grouped(frame->weights[graph->side]).text, unit);
    if (frame->weights[!graph->side] == 0 && !graph->alone)
        buffer_printf(out, ", only in %s", side_name(graph->side));
    else if (graph->side == NEW && size >= SMALLEST_CHANGE)
        buffer_printf(out, " (%s)", grouped_change(change).text);
    buffer_puts(out, "</small></p>");
}

/* A frame holds its label and then its callees, so its width is a share of its caller's. */
static void put_frame(const struct graph *graph, const struct frame *frame, double room,
                      struct buffer *out)
{
    double weight = frame->weights[graph->side];
    buffer_printf(out, "<div style=\"width:%.3f%%\">", floor(weight / room * 1e5) / 1e3);
    put_label(graph, frame, out);
    struct frame callee = callee_from(frame, frame->first);
    for (; callee.first < callee.end; callee = callee_from(frame, callee.end)) {
        if (callee.weights[graph->side] < graph->least)
            continue;
        if (callee.depth > MAX_DEPTH) {
            buffer_puts(out, "<p><span>(deeper calls are not drawn)</span></p>");
            break;
        }
        put_frame(graph, &callee, weight, out);
    }
    buffer_puts(out, "</div>\n");
}

static void put_legend(const struct graph *graph, struct buffer *out)
{
    buffer_printf(
        out,
        "<p class=\"legend\">Callers are above their callees. Width is %s. Colour is the change "
        "from old to new: <span class=\"less\">less</span> <span class=\"more\">more</span> <span "
        "class=\"level\">under %g%% of the total</span></p>\n",
        graph->timed ? "time in one op, on one scale for both sides"
                     : "the share of each side's samples",
        100 * SMALLEST_CHANGE);
    if (graph->timed)
        buffer_puts(out, "<label class=\"legend stretch\"><input type=\"checkbox\"> Stretch both "
                         "to the full width</label>\n");
}

/* A difference in time that is only noise would tint every frame. */
static bool is_timed(const struct paired_unit *time)
{
    return time && time->values[OLD] > 0 && time->values[NEW] > 0 &&
           (time->significant || isnan(time->p));
}

void flame_html(const struct explanation *explanation, struct buffer *out)
{
    const size_t *counts = explanation->stack_counts;
    if ((!counts[OLD] && !explanation->alone) || !counts[NEW]) {
        buffer_puts(out, "<p class=\"note\">There is none: it needs samples of the time from both "
                         "sides, as in a CPU profile.</p>\n");
        return;
    }
    const struct paired_unit *time = comparison_unit(&explanation->measured, "ns/op");
    struct graph graph = {.timed = explanation->alone ? time != NULL : is_timed(time),
                          .alone = explanation->alone};
    struct flame_stack *stacks = xcalloc(counts[OLD] + counts[NEW], sizeof *stacks), *next = stacks;
    struct frame root = {stacks, stacks + counts[OLD] + counts[NEW], 0, {0, 0}};
    for (int side = OLD; side < SIDES; side++) {
        root.weights[side] = graph.timed ? time->values[side] : 100;
        for (size_t i = 0; i < counts[side]; i++) {
            const struct sampled_stack *stack = &explanation->stacks[side][i];
            *next++ =
                (struct flame_stack){&stack->functions, side, stack->share * root.weights[side]};
        }
    }
    ARRAY_SORT(stacks, counts[OLD] + counts[NEW], compare_stacks);
    graph.width = fmax(root.weights[OLD], root.weights[NEW]);
    if (!graph.alone)
        put_legend(&graph, out);
    for (graph.side = graph.alone ? NEW : OLD; graph.side < SIDES; graph.side++) {
        buffer_printf(out,
                      "<div class=\"graph\"><span class=\"side\">%s</span><div class=\"flame\">",
                      graph.alone ? "time" : side_name(graph.side));
        graph.least = NARROWEST_FRAME * root.weights[graph.side];
        put_frame(&graph, &root, graph.width, out);
        buffer_puts(out, "</div></div>\n");
    }
    free(stacks);
}
