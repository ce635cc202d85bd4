/* Formats errors. */
#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void compose(struct error *err, const char *cause, const char *format, va_list args)
{
    struct error whole; /* the arguments may point into `err` */
    vsnprintf(whole.text, sizeof whole.text, format, args);
    if (cause) {
        size_t used = strlen(whole.text);
        snprintf(whole.text + used, sizeof whole.text - used, ": %.*s", (int)sizeof whole - 3,
                 cause);
    }
    *err = whole;
}

void error_format(struct error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    compose(err, NULL, format, args);
    va_end(args);
}

void error_format_errno(struct error *err, const char *format, ...)
{
    int code = errno;
    va_list args;
    va_start(args, format);
    compose(err, strerror(code), format, args);
    va_end(args);
    errno = code;
}

void error_prepend(struct error *err, const char *format, ...)
{
    struct error cause = *err;
    va_list args;
    va_start(args, format);
    compose(err, cause.text, format, args);
    va_end(args);
}
