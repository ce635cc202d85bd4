/* Draws a command's samples with block characters. */
#include "report/timeline.h"

#include "base/clock.h"
#include "base/memory.h"

#include <math.h>
#include <sys/param.h>

/* The kernel updates a running thread's CPU time once a tick, so a shorter span is mostly noise. */
#define SHORTEST_CPU_SPAN (50 * MILLISECOND)

enum { COLUMNS = 64, LABEL_WIDTH = 12, EIGHTHS = 8 };

static double cpu_percent(const struct timeline *timeline, size_t at)
{
    const struct moment *moments = timeline->moments;
    size_t first = at, last = at;
    while (moments[last].ns - moments[first].ns < SHORTEST_CPU_SPAN &&
           last - first + 1 < timeline->count) {
        first -= first > 0;
        last += last + 1 < timeline->count;
    }
    struct moment from = first < last ? moments[first] : (struct moment){0}, to = moments[last];
    return 100 * fmax((double)to.cpu_ns - (double)from.cpu_ns, 0) / (double)(to.ns - from.ns);
}

static double mebibytes(uint64_t bytes)
{
    return (double)bytes / (1 << 20);
}

static double rss_mebibytes(const struct timeline *timeline, size_t at)
{
    return mebibytes(timeline->moments[at].rss_bytes);
}

static double thread_count(const struct timeline *timeline, size_t at)
{
    return (double)timeline->moments[at].threads;
}

static const struct chart {
    const char *title, *unit;
    int decimals, rows;
    double least_top;
    bool averaged; /* else a column shows its highest sample */
    double (*value)(const struct timeline *timeline, size_t at);
} charts[] = {
    {"CPU", "%", 0, 4, 100, true, cpu_percent},
    {"RSS", " MiB", 1, 6, 0.1, false, rss_mebibytes},
    {"Threads", "", 0, 2, 1, false, thread_count},
};

static uint64_t span(const struct timeline *timeline)
{
    return timeline->moments[timeline->count - 1].ns;
}

/* Returns the top of the scale. A sample stands for the time since the one before it. */
static double fill_columns(const struct timeline *timeline, const struct chart *chart,
                           double columns[COLUMNS])
{
    double top = chart->least_top;
    for (size_t column = 0, at = 0; column < COLUMNS; column++) {
        uint64_t end = span(timeline) * (column + 1) / COLUMNS;
        double sum = 0, highest = 0, count = 0;
        do {
            double value = chart->value(timeline, at);
            sum += value;
            highest = fmax(highest, value);
            count++;
        } while (timeline->moments[at].ns <= end && at + 1 < timeline->count &&
                 timeline->moments[++at].ns <= end);
        columns[column] = chart->averaged ? sum / count : highest;
        top = fmax(top, columns[column]);
    }
    return top;
}

static void draw_chart(const struct timeline *timeline, const struct chart *chart,
                       struct buffer *out)
{
    static const char *const blocks[EIGHTHS + 1] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    double columns[COLUMNS];
    double top = fill_columns(timeline, chart, columns);
    char label[32];
    snprintf(label, sizeof label, "%.*f%s", chart->decimals, top, chart->unit);
    buffer_printf(out, "  %s\n", chart->title);
    for (int row = chart->rows - 1; row >= 0; row--) {
        buffer_printf(out, "%*s |", LABEL_WIDTH, row == chart->rows - 1 ? label : row ? "" : "0");
        for (size_t column = 0; column < COLUMNS; column++) {
            long height = lround(columns[column] / top * chart->rows * EIGHTHS) - row * EIGHTHS;
            buffer_puts(out, blocks[MIN(MAX(height, 0), EIGHTHS)]);
        }
        buffer_puts(out, "|\n");
    }
}

static void draw_peak(const struct timeline *timeline, struct buffer *out)
{
    static const char *const names[MEMORY_KINDS] = {"heap", "stacks", "anonymous", "files"};
    uint64_t total = memory_map_total(&timeline->peak);
    if (total == 0) {
        buffer_puts(out, "\nThe command's memory map could not be read.\n");
        return;
    }
    buffer_printf(out, "\nMemory at the sampled peak, %.1f MiB at %.3f s:\n", mebibytes(total),
                  (double)timeline->peak_ns / (double)SECOND);
    for (size_t kind = 0; kind < MEMORY_KINDS; kind++) {
        uint64_t bytes = timeline->peak.bytes[kind];
        buffer_printf(out, "  %-10s %9.1f MiB %3.0f%%\n", names[kind], mebibytes(bytes),
                      100 * (double)bytes / (double)total);
    }
}

void timeline_draw(const struct timeline *timeline, struct buffer *out)
{
    buffer_puts(out, "\nTimeline, from a run of its own:\n");
    for (size_t i = 0; i < COUNT_OF(charts); i++)
        draw_chart(timeline, &charts[i], out);
    buffer_printf(out, "%*s 0 s%*.3f s\n", LABEL_WIDTH, "", COLUMNS - 3,
                  (double)span(timeline) / (double)SECOND);
    draw_peak(timeline, out);
}
