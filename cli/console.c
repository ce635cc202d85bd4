/* The supervisor's two output streams. */
#include "cli/console.h"

#include "base/clock.h"
#include "base/file.h"

#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool progress_shown;
static char progress_lead[48];

void progress_step(size_t step, size_t steps)
{
    snprintf(progress_lead, sizeof progress_lead, "[%zu/%zu] ", step, steps);
}

void progress_clear(void)
{
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
}

void progress(const char *format, ...)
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
    char line[512];
    size_t used = (size_t)snprintf(line, sizeof line, "%s%.0f s  ", progress_lead,
                                   (double)(now - start) / (double)SECOND);
    va_list args;
    va_start(args, format);
    vsnprintf(line + used, sizeof line - used, format, args);
    va_end(args);
    /* The cursor goes back to the margin, so that output of a benchmark starts a line. */
    fprintf(stderr, "\r\033[K%.*s\r", window.ws_col ? window.ws_col - 1 : 79, line);
    progress_shown = true;
}

bool console_write(const struct buffer *text, struct error *err)
{
    progress_clear();
    return fd_write(STDOUT_FILENO, text->data, text->size) ||
           error_errno(err, "cannot write to standard output");
}

static int compare_text(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void say(const char *lead, bool once, const char *format, va_list args)
{
    static void *said;
    char *text;
    if (vasprintf(&text, format, args) < 0)
        return;
    char **entry = once ? tsearch(text, &said, compare_text) : NULL;
    if (!entry || *entry == text) {
        progress_clear();
        fprintf(stderr, "%s%s\n", lead, text);
    }
    if (!entry || *entry != text)
        free(text);
}

void note(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say("Note: ", true, format, args);
    va_end(args);
}

void warning(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say("Warning: ", true, format, args);
    va_end(args);
}

void console_notes(const struct notes *notes)
{
    for (size_t i = 0; i < notes->count; i++)
        (notes->items[i].warning ? warning : note)("%s", notes->items[i].text);
}

void console_log(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say("", false, format, args);
    va_end(args);
}

void console_log_lines(struct buffer *lines)
{
    if (lines->size)
        console_log("%.*s", (int)lines->size - 1, lines->data);
    buffer_free(lines);
}
