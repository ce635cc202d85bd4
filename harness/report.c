/* What a benchmark asks about itself, and what it says: parameters, metrics, failure. */
#include "harness/loop.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct metric {
    double value;
    char unit[128];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct metric metrics[WIRE_MAX_METRICS];
static size_t metric_count;
static _Atomic uint64_t bytes_per_op;

void *cperf_arg(cperf_bench *b)
{
    return b->entry->arg;
}

int cperf_thread(cperf_bench *b)
{
    return (int)b->thread;
}

int cperf_threads(cperf_bench *b)
{
    return (int)b->threads;
}

uint64_t cperf_iterations(cperf_bench *b)
{
    return b->iterations;
}

const char *cperf_param(cperf_bench *b, const char *key)
{
    const char *value = entry_param(b->entry, key);
    if (!value)
        cperf_fail(b, "cperf_param: this benchmark's name has no /%s=", key);
    return value;
}

int64_t cperf_param_int(cperf_bench *b, const char *key)
{
    const char *text = cperf_param(b, key);
    char *end;
    errno = 0;
    long long value = strtoll(text, &end, strpbrk(text, "xX") ? 16 : 10);
    if (end == text || *end || errno)
        cperf_fail(b, "cperf_param_int: /%s=%s is not a 64-bit integer", key, text);
    return value;
}

void cperf_set_bytes(cperf_bench *b, uint64_t bytes)
{
    (void)b;
    bytes_per_op = bytes;
}

static bool is_unit(const char *unit)
{
    for (const char *at = unit; *at; at++)
        if ((unsigned char)*at < ' ' || blank_length(at))
            return false;
    return *unit && strlen(unit) < sizeof metrics->unit;
}

void cperf_metric(cperf_bench *b, double value, const char *unit)
{
    if (!is_unit(unit))
        cperf_fail(b, "cperf_metric: the unit \"%s\" must be 1 to 127 bytes without blanks", unit);
    if (!isfinite(value))
        cperf_fail(b, "cperf_metric: the value for %s is %g, not a finite number", unit, value);
    pthread_mutex_lock(&lock);
    size_t at = 0;
    while (at < metric_count && strcmp(metrics[at].unit, unit) != 0)
        at++;
    if (at < WIRE_MAX_METRICS) {
        metrics[at].value = value;
        memcpy(metrics[at].unit, unit, strlen(unit) + 1);
        metric_count += at == metric_count;
    }
    pthread_mutex_unlock(&lock);
    if (at == WIRE_MAX_METRICS)
        cperf_fail(b, "cperf_metric: a benchmark may have %d units at most", WIRE_MAX_METRICS);
}

void report_send(const struct driver *driver)
{
    for (size_t i = 0; i < metric_count; i++)
        driver->metric(metrics[i].value, metrics[i].unit);
    driver->done(bytes_per_op);
}

/* The lock is never released: the first thread to stop the benchmark gives the cause. */
static _Noreturn void stop(cperf_bench *b, enum wire_type how, const char *format, va_list args)
{
    static char message[WIRE_MAX_TEXT];
    pthread_mutex_lock(&lock);
    vsnprintf(message, sizeof message, format, args);
    b->driver->stopped(how, message);
    fflush(stdout);
    _exit(how == WIRE_FAIL);
}

void cperf_fail(cperf_bench *b, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    stop(b, WIRE_FAIL, format, args);
}

void cperf_skip(cperf_bench *b, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    stop(b, WIRE_SKIP, format, args);
}
