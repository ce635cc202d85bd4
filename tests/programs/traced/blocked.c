/* System calls that sleep while ignored signals arrive, which only a traced process notices. */
#include "cases.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>

enum { TIMEOUT_MS = 100, SIZE = 1 << 20, PIECE = 1 << 15 };

static const struct timespec timeout = {0, TIMEOUT_MS * 1000000L};

/* For as long as this process lives. */
static void start_pestering(void)
{
    pid_t parent = getpid();
    if (fork() != 0)
        return;
    while (getppid() == parent && kill(parent, SIGWINCH) == 0)
        usleep(1000);
    _exit(0);
}

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

#define CHECK_TIMES_OUT(condition)                                                                 \
    do {                                                                                           \
        int64_t start = now_ms();                                                                  \
        CHECK(condition);                                                                          \
        CHECK(now_ms() - start >= TIMEOUT_MS);                                                     \
    } while (0)

/* Also checks that the timeout's register is kept. */
static long wait_in_epoll(int poller)
{
    struct epoll_event event;
    long result = SYS_epoll_wait;
    register long milliseconds __asm__("r10") = TIMEOUT_MS;
    __asm__ volatile("syscall"
                     : "+a"(result), "+r"(milliseconds)
                     : "D"(poller), "S"(&event), "d"(1)
                     : "rcx", "r11", "memory");
    CHECK(milliseconds == TIMEOUT_MS);
    return result;
}

static void timed_waits(void)
{
    struct epoll_event event;
    sigset_t none;
    int poller = epoll_create1(0);
    sigemptyset(&none);
    start_pestering();
    CHECK_TIMES_OUT(wait_in_epoll(poller) == 0);
    CHECK_TIMES_OUT(epoll_pwait(poller, &event, 1, TIMEOUT_MS, &none) == 0);
    CHECK_TIMES_OUT(sigtimedwait(&none, NULL, &timeout) == -1 && errno == EAGAIN);
}

/* Each new mask makes the kernel look for signals that are pending for the whole process. */
static void *take_signals(void *unused)
{
    sigset_t masks[2];
    sigemptyset(&masks[0]);
    sigemptyset(&masks[1]);
    sigaddset(&masks[1], SIGUSR2);
    for (int i = 0;; i ^= 1)
        sigprocmask(SIG_SETMASK, &masks[i], NULL);
    return unused;
}

static void signal_taken_by_another_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, take_signals, NULL);
    start_pestering();
    for (int i = 0, poller = epoll_create1(0); i < 5; i++)
        CHECK_TIMES_OUT(wait_in_epoll(poller) == 0);
}

static uint32_t data[SIZE / sizeof(uint32_t)];

static void read_slowly(int fd, int copies)
{
    static char piece[PIECE];
    for (size_t at = 0; at < (size_t)copies * SIZE; at += PIECE, usleep(1000)) {
        for (ssize_t got = 0, more; got < PIECE; got += more)
            CHECK((more = read(fd, piece + got, (size_t)(PIECE - got))) > 0);
        CHECK(memcmp(piece, (char *)data + at % SIZE, PIECE) == 0);
    }
}

static void long_writes(void)
{
    int ends[2], status;
    for (uint32_t i = 0; i < SIZE / sizeof *data; i++)
        data[i] = i;
    start_pestering();
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    pid_t reader = fork();
    if (reader == 0) {
        close(ends[1]);
        read_slowly(ends[0], 4);
        _exit(0);
    }
    close(ends[0]);
    struct iovec thirds[] = {{data, SIZE / 3}, {0}, {(char *)data + SIZE / 3, SIZE - SIZE / 3}};
    CHECK(write(ends[1], data, SIZE) == SIZE);
    CHECK(send(ends[1], data, SIZE, 0) == SIZE);
    CHECK(writev(ends[1], thirds, 3) == SIZE);
    CHECK(sendmsg(ends[1], &(struct msghdr){.msg_iov = thirds, .msg_iovlen = 3}, 0) == SIZE);
    CHECK(waitpid(reader, &status, 0) == reader && status == 0);
}

static void do_nothing(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info, (void)context;
}

static void *interrupt_in(void *number)
{
    await_syscall(getpid(), (int)(intptr_t)number);
    usleep(20000);
    tgkill(getpid(), getpid(), SIGUSR1);
    return NULL;
}

static void handlers_still_interrupt(void)
{
    int ends[2];
    pthread_t thread;
    struct epoll_event event;
    handle(SIGUSR1, do_nothing, SA_RESTART);
    CHECK(pipe(ends) == 0);
    start_pestering();
    pthread_create(&thread, NULL, interrupt_in, (void *)SYS_write);
    CHECK(write(ends[1], data, SIZE) == fcntl(ends[1], F_GETPIPE_SZ));
    pthread_create(&thread, NULL, interrupt_in, (void *)SYS_epoll_wait);
    CHECK(epoll_wait(epoll_create1(0), &event, 1, 1000000) == -1 && errno == EINTR);
}

MAIN(CASE(timed_waits), CASE(signal_taken_by_another_thread), CASE(long_writes),
     CASE(handlers_still_interrupt))
