/* Allocation that ends the program when memory runs out, and arrays that grow or are sorted. */
#pragma once

#include "base/error.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define NEVER_NULL __attribute__((returns_nonnull))

/* All of these are released with free(). */
void *xcalloc(size_t count, size_t size) NEVER_NULL;
void *xrealloc(void *memory, size_t count, size_t size) NEVER_NULL;
char *xstrdup(const char *text) NEVER_NULL;
char *xstrndup(const char *text, size_t length) NEVER_NULL;
char *xprintf(const char *format, ...) PRINTF_LIKE(1) NEVER_NULL;
char *xvprintf(const char *format, va_list args) __attribute__((format(printf, 1, 0))) NEVER_NULL;

/* Makes room for element number `count`, and zeroes it. See ARRAY_PUSH. */
void *array_grow(void *items, size_t count, size_t size) NEVER_NULL;

/*
 * Appends a zeroed element and gives its address: `*ARRAY_PUSH(names, name_count) = name`.
 * The capacity follows from the count, so `items` must start as NULL and grow only this way;
 * lowering the count is fine. Both arguments are evaluated more than once.
 */
#define ARRAY_PUSH(items, count)                                                                   \
    ((items) = array_grow((items), (count), sizeof *(items)), &(items)[(count)++])

/* qsort that accepts an empty array at NULL. */
#define ARRAY_SORT(items, count, compare)                                                          \
    ((count) > 1 ? qsort((items), (count), sizeof *(items), (compare)) : (void)0)

/* -1, 0 or 1, for comparison functions. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static inline int order_doubles(const void *a, const void *b)
{
    return ORDER(*(const double *)a, *(const double *)b);
}

/*
 * Of `count` items that are sorted by a uint64_t at `offset` in each, the last one whose number is
 * at most `address`; or NULL.
 */
void *last_at_or_below(const void *items, size_t count, size_t size, size_t offset,
                       uint64_t address);
#define LAST_STARTING_BY(items, count, address)                                                    \
    last_at_or_below((items), (count), sizeof *(items), offsetof(typeof(*(items)), start),         \
                     (address))
