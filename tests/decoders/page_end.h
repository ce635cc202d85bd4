/* Memory that ends at an inaccessible page, so that any access past it is a crash. */
#pragma once

#include "tests/unit.h"

#include <sys/mman.h>

enum { PAGE_END_BYTES = 4 << 20, PAGE_END_GUARD = 1 << 16 };

/* The last `size` bytes of a region that is made on first use and stays. */
static inline void *page_end(uint8_t **region, size_t size)
{
    if (!*region) {
        *region = mmap(NULL, PAGE_END_BYTES + PAGE_END_GUARD, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        assert_int_equal(mprotect(*region, PAGE_END_BYTES, PROT_READ | PROT_WRITE), 0);
    }
    assert_true(size <= PAGE_END_BYTES);
    return *region + PAGE_END_BYTES - size;
}

/* A copy that lasts until the next call. */
static inline const uint8_t *page_end_copy(const void *data, size_t size)
{
    static uint8_t *region;
    uint8_t *copy = page_end(&region, size);
    return size ? memcpy(copy, data, size) : copy;
}
