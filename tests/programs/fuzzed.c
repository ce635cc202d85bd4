/* Code from which the fuzzers of ELF files and of machine code start. */
#include <stddef.h>

void report(unsigned value);

unsigned sum(const unsigned *values, size_t count)
{
    unsigned total = 0;
    for (size_t i = 0; i < count; i++)
        total += values[i];
    return total;
}

static unsigned scaled(unsigned value, unsigned by)
{
    return value > 9 ? value / by : value << (by & 7);
}

void mix(const unsigned *values, unsigned rows, unsigned columns)
{
    for (unsigned row = 0; row < rows; row++) {
        unsigned total = 0;
        for (unsigned column = 0; column < columns; column++)
            total += scaled(values[row * columns + column], rows);
        if (total == 1)
            __builtin_trap();
        report(total);
    }
}
