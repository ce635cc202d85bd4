/* Prints the instructions of one call of work(), which the CPU counts by trapping after each. */
#include <signal.h>
#include <stdio.h>

int work(unsigned seed);

static volatile long steps;

static void count_step(int number)
{
    (void)number;
    steps++;
}

static int just_return(unsigned seed)
{
    return (int)seed;
}

static __attribute__((noinline)) long step_through(int (*volatile function)(unsigned))
{
    steps = 0;
    __asm__ volatile("pushf\n orl $0x100, (%%rsp)\n popf" : : : "memory", "cc");
    function(27);
    __asm__ volatile("pushf\n andl $~0x100, (%%rsp)\n popf" : : : "memory", "cc");
    return steps;
}

int main(void)
{
    enum { JUST_RETURN = 2 }; /* a move and the return */
    signal(SIGTRAP, count_step);
    work(27);
    printf("%ld\n", step_through(work) - step_through(just_return) + JUST_RETURN);
    return 0;
}
