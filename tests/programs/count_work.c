/* Ordinary compiled code with loops, branches and calls, for other files and libraries. */
#include <stdlib.h>

static int compare(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

int collatz_steps(unsigned value)
{
    int steps = 0;
    for (; value != 1; steps++)
        value = value % 2 ? 3 * value + 1 : value / 2;
    return steps;
}

int work(unsigned seed)
{
    int steps[8], key = collatz_steps(seed);
    for (int i = 0; i < 8; i++)
        steps[i] = 16 * i + collatz_steps((unsigned)i + 1) % 16;
    return key + !bsearch(&key, steps, 8, sizeof *steps, compare) + (int)strtol("1234", NULL, 10);
}
