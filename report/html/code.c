/* Annotates each line of code with its executions, its share of the time and its loops. */
#include "report/html/code.h"

#include "analysis/explain/detect/words.h"
#include "report/html/markup.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MAX_LOOP_MARKS = 5 };

/* What the bars are drawn against: the largest figures of either side. */
struct peaks {
    double count, time_share;
};

/* How many loops lie around a line and its neighbours. */
struct nesting {
    unsigned above, here, below;
};

static struct peaks peaks_of(const struct listing *listing)
{
    struct peaks peaks = {0};
    for (size_t i = 0; i < listing->row_count; i++)
        for (int side = OLD; side < SIDES; side++) {
            peaks.count = fmax(peaks.count, listing->rows[i].sides[side].count);
            peaks.time_share = fmax(peaks.time_share, listing->rows[i].sides[side].time_share);
        }
    return peaks;
}

static void put_figures(const struct code_line *line, struct peaks peaks, struct buffer *out)
{
    if (line->count > 0)
        buffer_printf(out, "<td class=\"runs\" style=\"--bar:%.0f%%\">%s</td>",
                      100 * line->count / peaks.count, grouped(line->count).text);
    else
        buffer_puts(out, "<td class=\"runs\"></td>");
    if (line->time_share >= 0.0005)
        buffer_printf(out, "<td class=\"time\" style=\"--bar:%.0f%%\">%.1f%%</td>",
                      100 * line->time_share / peaks.time_share, 100 * line->time_share);
    else
        buffer_puts(out, "<td class=\"time\"></td>");
}

static void put_loops(const struct code_line *line, struct nesting nesting, struct buffer *out)
{
    unsigned marks = nesting.here < MAX_LOOP_MARKS ? nesting.here : MAX_LOOP_MARKS;
    buffer_puts(out, "<td class=\"loops\">");
    for (unsigned depth = 1; depth <= marks; depth++)
        buffer_printf(out, "<i class=\"loop%s%s%s\"></i>", depth > nesting.above ? " opens" : "",
                      depth > nesting.below ? " closes" : "",
                      depth == marks && line->starts_loop ? " head" : "");
    buffer_puts(out, "</td>");
}

/* Sets the first word apart: a mnemonic, or the place of a source line. */
static void put_text(const char *text, const char *separator, struct buffer *out)
{
    const char *rest = strstr(text, separator);
    struct buffer word = {0};
    buffer_append(&word, text, rest ? (size_t)(rest - text) : strlen(text));
    html_wrap(out, "<b>", buffer_text(&word), "</b>");
    html_escape(out, rest ? rest : "");
    buffer_free(&word);
}

static void put_instruction(const struct code_line *line, struct buffer *out)
{
    buffer_printf(out, "<td class=\"address\">%" PRIx64 "</td><td class=\"instruction%s\">",
                  line->address, line->on_chain ? " chain" : "");
    if (line->stall)
        buffer_printf(out, "<span class=\"stall\">%s %.0f%%</span>", line->stall,
                      100 * line->stall_share);
    put_text(line->text, " ", out);
    buffer_puts(out, "</td><td class=\"line\">");
    if (line->source_line)
        buffer_printf(out, ":%d", line->source_line);
    buffer_puts(out, "</td>");
}

static void put_line(const struct code_line *line, struct peaks peaks, struct nesting nesting,
                     struct buffer *out)
{
    static const char *const classes[] = {[LINE_BLANK] = "blank",
                                          [LINE_FUNCTION] = "function",
                                          [LINE_SOURCE] = "source",
                                          [LINE_GAP] = "gap"};
    put_figures(line, peaks, out);
    put_loops(line, nesting, out);
    if (line->kind == LINE_INSTRUCTION) {
        put_instruction(line, out);
        return;
    }
    buffer_printf(out, "<td colspan=\"3\" class=\"%s\">", classes[line->kind]);
    if (line->kind == LINE_FUNCTION)
        html_name(out, line->text);
    else if (line->kind == LINE_SOURCE)
        put_text(line->text, "  ", out);
    else if (line->kind == LINE_GAP)
        html_escape(out, line->text);
    buffer_puts(out, "</td>");
}

static bool is_code(const struct code_line *line)
{
    return line->kind != LINE_BLANK && line->kind != LINE_SOURCE;
}

/* Brackets go on through blanks and source lines, but neither begin nor end at them. */
static struct nesting nesting_at(const struct listing *listing, size_t row, int side,
                                 unsigned above)
{
    const struct code_line *line = &listing->rows[row].sides[side];
    size_t next = row + 1;
    while (next < listing->row_count && !is_code(&listing->rows[next].sides[side]))
        next++;
    unsigned below = next < listing->row_count ? listing->rows[next].sides[side].loop_depth : 0;
    unsigned through = above < below ? above : below;
    return (struct nesting){above, is_code(line) ? line->loop_depth : through, below};
}

static void put_heading(const struct listing *listing, int first, struct buffer *out)
{
    for (int side = first; side < SIDES; side++)
        buffer_puts(out, "<colgroup><col class=\"runs\"><col class=\"time\"><col class=\"loops\">"
                         "<col class=\"address\"><col><col class=\"line\"></colgroup>");
    buffer_puts(out, "\n<thead><tr class=\"titles\">");
    for (int side = first; side < SIDES; side++) {
        buffer_puts(out, "<th colspan=\"6\"><div>");
        html_wrap(out, "<span class=\"side\">", first == OLD ? side_name(side) : "", "</span>");
        html_name(out, listing->titles[side]);
        buffer_puts(out, "</div></th>");
    }
    buffer_puts(out, "</tr>\n<tr>");
    for (int side = first; side < SIDES; side++)
        buffer_puts(out, "<th class=\"runs\" title=\"executions in one op\">runs/op</th>"
                         "<th class=\"time\" title=\"share of this side's samples\">time</th>"
                         "<th>loops</th><th colspan=\"2\"></th><th class=\"line\">line</th>");
    buffer_puts(out, "</tr></thead>\n");
}

void listing_html(const struct listing *listing, bool alone, struct buffer *out)
{
    struct peaks peaks = peaks_of(listing);
    unsigned above[SIDES] = {0};
    int first = alone ? NEW : OLD;
    bool modelled = false;
    buffer_puts(out, "<table class=\"code\">");
    put_heading(listing, first, out);
    for (size_t row = 0; row < listing->row_count; row++) {
        buffer_puts(out, "<tr>");
        for (int side = first; side < SIDES; side++) {
            struct nesting nesting = nesting_at(listing, row, side, above[side]);
            put_line(&listing->rows[row].sides[side], peaks, nesting, out);
            above[side] = nesting.here;
            modelled |=
                listing->rows[row].sides[side].stall || listing->rows[row].sides[side].on_chain;
        }
        buffer_puts(out, "</tr>\n");
    }
    buffer_puts(
        out, "</table>\n<p class=\"legend\">A bracket is a loop, and its arrow is where each trip "
             "starts. A sample often lands just after the instruction that took the time.");
    if (modelled)
        buffer_puts(out,
                    " In the model of the core, <span class=\"chain\">marked</span> instructions "
                    "form the chain of results that the code waits for, and a <span "
                    "class=\"stall\">label</span> gives a stall's share of that side's cycles.");
    buffer_puts(out, "</p>\n");
}
