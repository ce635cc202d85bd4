/* The error that a caller owns and a failing function fills in: the cause, then the remedy. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, (format_at), (format_at) + 1)))

struct error {
    char text[2048];
};

/* In place of an error whose text no one will read. */
#define IGNORE_ERROR (&(struct error){""})

void error_format(struct error *err, const char *format, ...) PRINTF_LIKE(2);
void error_format_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2);
void error_prepend(struct error *err, const char *format, ...) PRINTF_LIKE(2);

static inline bool error_false(void)
{
    return false;
}

/* Each of these is false, so that a failure reads `return error_set(err, ...)`. */
#define error_set(...) (error_format(__VA_ARGS__), error_false())
/* Appends ": " and the text of errno, and keeps errno. */
#define error_errno(...) (error_format_errno(__VA_ARGS__), error_false())
/* Puts the context and ": " before what the error already says. */
#define error_wrap(...) (error_prepend(__VA_ARGS__), error_false())
