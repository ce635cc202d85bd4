/* Runs ten million instructions five times: on a thread, and on each side of a fork and an exec. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static void *spin(void *unused)
{
    unsigned trips = 5000000;
    __asm__ volatile("1: dec %0\n jnz 1b" : "+r"(trips) : : "cc");
    return unused;
}

static void spin_in_child(void)
{
    if (fork() == 0) {
        spin(NULL);
        _exit(0);
    }
    wait(NULL);
}

int main(int argc, char **argv)
{
    spin(NULL);
    spin_in_child();
    if (argc > 1)
        return 0;
    pthread_t thread;
    pthread_create(&thread, NULL, spin, NULL);
    pthread_join(thread, NULL);
    execl(argv[0], argv[0], "again", NULL);
    return 1;
}
