/*
 * A command that does what its arguments say, in order: `spin MS` of CPU time, `loop N` trips of
 * two instructions, `touch MIB`, `sleep MS`; `threads N` and `fork N` run the rest N times at once.
 */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void *obey(void *words);

static long thread_cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

__attribute__((noinline)) static void count_down(long trips)
{
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(trips));
}

static void spin(long ms)
{
    for (long end = thread_cpu_ms() + ms; thread_cpu_ms() < end;)
        count_down(500000);
}

static void touch(size_t bytes)
{
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    memset(memory, 1, bytes);
}

static void in_threads(long count, char **rest)
{
    pthread_t threads[count];
    for (long i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, obey, rest);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void in_children(long count, char **rest)
{
    for (long i = 0; i < count; i++) {
        if (fork() == 0) {
            obey(rest);
            _exit(0);
        }
    }
    while (wait(NULL) > 0)
        continue;
}

static void *obey(void *words)
{
    for (char **word = words; word[0] && word[1]; word += 2) {
        long n = strtol(word[1], NULL, 10);
        if (strcmp(*word, "spin") == 0) {
            spin(n);
        } else if (strcmp(*word, "loop") == 0) {
            count_down(n);
        } else if (strcmp(*word, "touch") == 0) {
            touch((size_t)n << 20);
        } else if (strcmp(*word, "sleep") == 0) {
            usleep((useconds_t)n * 1000);
        } else {
            (strcmp(*word, "fork") == 0 ? in_children : in_threads)(n, word + 2);
            break;
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    (void)argc;
    obey(argv + 1);
    return 0;
}
