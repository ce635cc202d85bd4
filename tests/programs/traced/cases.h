/* What the traced programs share. Each runs the case that its first argument names. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : failed(__LINE__, #condition))
/* Code that repeats exactly, in a program whose threads do not. */
#define EXACT __attribute__((section("exact"), noinline))
#define REGISTER(context, name) (((ucontext_t *)(context))->uc_mcontext.gregs[REG_##name])

__attribute__((noreturn)) static inline void failed(int line, const char *condition)
{
    fprintf(stderr, "line %d: %s\n", line, condition);
    _exit(1);
}

struct test_case {
    const char *name;
    void (*run)(void);
};

static char *program;

#define MAIN(...)                                                                                  \
    int main(int argc, char **argv)                                                                \
    {                                                                                              \
        static const struct test_case cases[] = {__VA_ARGS__};                                     \
        program = argv[0];                                                                         \
        for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++)                      \
            if (strcmp(argv[1], cases[i].name) == 0)                                               \
                return cases[i].run(), 0;                                                          \
        return 2;                                                                                  \
    }
#define CASE(name)                                                                                 \
    {                                                                                              \
#name, name                                                                                \
    }

static inline void handle(int signal, void (*handler)(int, siginfo_t *, void *), int flags)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
    CHECK(sigaction(signal, &action, NULL) == 0);
}

static inline void block(int signal)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal);
    sigprocmask(SIG_BLOCK, &set, NULL);
}

/* Runs the instruction at `spun` `count` times. */
void spin(uint64_t count);
__asm__(".pushsection exact, \"ax\"\n"
        "spin: nop\n"
        "spun: dec %rdi; jnz spun; ret\n"
        ".popsection");

/* Waits until a thread sleeps in the system call with this number. */
static inline void await_syscall(pid_t tid, int number)
{
    char path[64], text[32];
    snprintf(path, sizeof path, "/proc/%d/syscall", tid);
    for (bool there = false; !there; usleep(1000)) {
        FILE *file = fopen(path, "r");
        CHECK(file);
        there = fgets(text, sizeof text, file) && text[0] != 'r' && atoi(text) == number;
        fclose(file);
    }
}

/* Asks the driver to attach, or the second time to let go. */
static inline void call_driver(const void *harness_start, const void *harness_end)
{
    const void *range[] = {harness_start, harness_end};
    char byte;
    CHECK(write(3, range, sizeof range) == sizeof range && read(4, &byte, 1) == 1);
}
