/* The two output streams. */
#include "cli/common/console.h"

#include "base/clock.h"
#include "base/file.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool progress_shown;
static char progress_lead[48];
static uint64_t expected_end;

void console_step(size_t step, size_t steps, uint64_t left_ns)
{
    expected_end = left_ns ? clock_now() + left_ns : 0;
    snprintf(progress_lead, sizeof progress_lead, "[%zu/%zu] ", step, steps);
}

void console_clear(void)
{
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
}

void console_progress(const char *label)
{
    static uint64_t start, due;
    uint64_t now = clock_now();
    if (!start) {
        start = now;
        due = now + SECOND / 2;
    }
    if (now < due)
        return;
    due = now + SECOND / 10;
    const char *terminal = getenv("TERM");
    struct winsize window;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0 || (terminal && !strcmp(terminal, "dumb")))
        return;
    char line[512], left[48] = "";
    if (expected_end > now)
        snprintf(left, sizeof left, ", about %.0f s left",
                 ceil((double)(expected_end - now) / (double)SECOND));
    snprintf(line, sizeof line, "%s%.0f s%s  %s", progress_lead,
             (double)(now - start) / (double)SECOND, left, label);
    /* The cursor goes back to the margin, so that output of a benchmark starts a line. */
    fprintf(stderr, "\r\033[K%.*s\r", window.ws_col ? window.ws_col - 1 : 79, line);
    progress_shown = true;
}

bool console_write(const struct buffer *text, struct error *err)
{
    console_clear();
    return fd_write(STDOUT_FILENO, text->data, text->size) ||
           error_errno(err, "cannot write to standard output");
}

void console_aside(const char *format, ...)
{
    console_clear();
    va_list args;
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fputc('\n', stderr);
}

void console_echo(const char *line)
{
    console_aside("%s", line);
}

void console_aside_lines(struct buffer *lines)
{
    if (lines->size)
        console_aside("%.*s", (int)lines->size - 1, lines->data);
    buffer_free(lines);
}

void console_notes(const struct notes *notes)
{
    static struct notes printed;
    size_t before = printed.count;
    notes_extend(&printed, notes);
    for (size_t i = before; i < printed.count; i++)
        console_aside("%s: %s", printed.items[i].warning ? "Warning" : "Note",
                      printed.items[i].text);
}
