/* A command whose work valgrind never sees; with an argument, one that lives in a PLT stub. */
#include <stdlib.h>
#include <valgrind/valgrind.h>

static __attribute__((noinline)) void native_path(void)
{
    long trips = 100000000;
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(trips));
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1) {
        /* Not in the loop: valgrind runs the five instructions of this request as one. */
        long calls = RUNNING_ON_VALGRIND ? 100 : 20000000;
        for (long i = 0; i < calls; i++)
            __asm__ volatile("" : : "r"(labs(i)));
    } else if (!RUNNING_ON_VALGRIND) {
        native_path();
    }
    return 0;
}
