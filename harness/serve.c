/* The worker's end of the protocol. */
#include "harness/heap.h"
#include "harness/loop.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

/* Set by library.ld. */
extern const char harness_start[], harness_end[];

/* Each is present only in a program that has that sanitizer's run-time. */
extern void __asan_init(void) __attribute__((weak));
extern void __tsan_init(void) __attribute__((weak));
extern void __msan_init(void) __attribute__((weak));
extern void __lsan_do_leak_check(void) __attribute__((weak));
extern void __ubsan_handle_add_overflow(void *, void *, void *) __attribute__((weak));

static int channel;
static int attached[WIRE_SLOTS]; /* each descriptor plus one */
static int received_fd = -1;

static struct {
    union {
        struct wire_enter enter;
        struct wire_run run;
        struct wire_attach attach;
        char room[WIRE_MAX_BODY];
    } body;
    char text[WIRE_MAX_TEXT + 1];
} request;

/* The supervisor is gone, or cannot be told why the worker ends. */
static _Noreturn void hang_up(void)
{
    if (fcntl(channel, F_GETFD) < 0)
        dprintf(STDERR_FILENO, "The benchmark closed descriptor %d, which cperf needs.\n", channel);
    _exit(1);
}

static void send_message(enum wire_type type, const void *body, size_t body_size, const char *text,
                         size_t text_size)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char bytes[sizeof(struct wire_header) + WIRE_MAX_BODY + WIRE_MAX_TEXT];
    struct wire_header header = {type, (uint32_t)body_size,
                                 (uint32_t)MIN(text_size, WIRE_MAX_TEXT)};
    pthread_mutex_lock(&lock);
    char *end = mempcpy(bytes, &header, sizeof header);
    end = mempcpy(end, body, body_size);
    end = mempcpy(end, text, header.text_size);
    for (const char *at = bytes; at < end;) {
        ssize_t sent = send(channel, at, (size_t)(end - at), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            hang_up();
        at += MAX(sent, 0);
    }
    pthread_mutex_unlock(&lock);
}

static void receive_bytes(void *into, size_t size)
{
    for (struct iovec rest = {into, size}; rest.iov_len;) {
        _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
        struct msghdr message = {.msg_iov = &rest,
                                 .msg_iovlen = 1,
                                 .msg_control = control,
                                 .msg_controllen = sizeof control};
        ssize_t got = recvmsg(channel, &message, MSG_CMSG_CLOEXEC);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            hang_up();
        const struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
        if (rights && rights->cmsg_type == SCM_RIGHTS)
            memcpy(&received_fd, CMSG_DATA(rights), sizeof received_fd);
        rest = (struct iovec){(char *)rest.iov_base + got, rest.iov_len - (size_t)got};
    }
}

static void attach(uint32_t slot)
{
    if (slot >= WIRE_SLOTS)
        hang_up();
    if (attached[slot])
        close(attached[slot] - 1);
    attached[slot] = received_fd + 1;
    received_fd = -1;
}

int attached_fd(enum wire_slot slot)
{
    return attached[slot] - 1;
}

/* Fills `request` with the next message that wants an answer, and returns its type. */
static uint32_t receive(void)
{
    for (;;) {
        struct wire_header header;
        receive_bytes(&header, sizeof header);
        if (header.body_size > WIRE_MAX_BODY || header.text_size > WIRE_MAX_TEXT)
            hang_up();
        request.body.run = (struct wire_run){0};
        receive_bytes(&request.body, header.body_size);
        receive_bytes(request.text, header.text_size);
        request.text[header.text_size] = '\0';
        if (header.type != WIRE_ATTACH)
            return header.type;
        attach(request.body.attach.slot);
    }
}

static void on_ready(void)
{
    send_message(WIRE_READY, "", 0, "", 0);
}

static _Noreturn void refuse(uint32_t type)
{
    int size = snprintf(
        request.text, sizeof request.text,
        "the benchmark cannot serve request %u; link it with this cperf's libcperf.a", type);
    send_message(WIRE_FAIL, "", 0, request.text, (size_t)size);
    fflush(stdout);
    _exit(1);
}

static bool on_next(struct wire_run *run)
{
    uint32_t type = receive();
    if (type != WIRE_RUN && type != WIRE_FINISH)
        refuse(type);
    *run = request.body.run;
    return type == WIRE_RUN;
}

static void on_ran(const struct wire_batch *batch)
{
    send_message(WIRE_BATCH, batch, sizeof *batch, "", 0);
}

static void on_metric(double value, const char *unit)
{
    send_message(WIRE_METRIC, &(struct wire_metric){value}, sizeof(struct wire_metric), unit,
                 strlen(unit));
}

static void on_done(uint64_t bytes_per_op)
{
    send_message(WIRE_DONE, &(struct wire_done){bytes_per_op}, sizeof(struct wire_done), "", 0);
}

static void on_stopped(enum wire_type how, const char *message)
{
    send_message(how, "", 0, message, strlen(message));
}

static void on_tell(enum wire_type type, const void *body, size_t size, const char *text,
                    const char *second)
{
    int length =
        snprintf(request.text, sizeof request.text, "%s%c%s", text, 0, second ? second : "");
    send_message(type, body, size, request.text, (size_t)length - !second);
}

static const struct driver supervisor = {on_ready, on_next,    on_ran, on_metric,
                                         on_done,  on_stopped, on_tell};

static uint32_t sanitizers(void)
{
    if (__asan_init)
        return WIRE_ASAN;
    if (__tsan_init)
        return WIRE_TSAN;
    if (__msan_init)
        return WIRE_MSAN;
    if (__lsan_do_leak_check)
        return WIRE_LSAN;
    return __ubsan_handle_add_overflow ? WIRE_UBSAN : 0;
}

static void greet(void)
{
    struct wire_hello hello = {
        .magic = WIRE_MAGIC,
        .version = WIRE_VERSION,
        .sanitizers = sanitizers(),
        .heap_gaps = heap_find_gaps(),
        .capabilities = WIRE_CAN_REFUSE | WIRE_CAN_LOOP_CPU,
        .harness_start = (uintptr_t)harness_start,
        .harness_end = (uintptr_t)harness_end,
    };
    const char *allocator = heap_allocator();
    send_message(WIRE_HELLO, &hello, sizeof hello, allocator, strlen(allocator));
}

static void list(const struct registry *registry)
{
    for (size_t i = 0; i < registry->count; i++) {
        const struct registry_entry *entry = &registry->entries[i];
        struct wire_entry body = {(entry->traits & CPERF_PARALLEL_ ? WIRE_PARALLEL : 0U) |
                                  (entry->traits & CPERF_UNOPTIMIZED_ ? WIRE_UNOPTIMIZED : 0U)};
        int size = snprintf(request.text, sizeof request.text, "%s%c%s%c%s", entry->name, 0,
                            entry->file, 0, entry->compiler);
        send_message(WIRE_ENTRY, &body, sizeof body, request.text, (size_t)size);
        if (entry->describe)
            entry->describe(entry, &supervisor);
    }
    on_done(0);
}

int serve_supervisor(int fd, const struct registry *registry)
{
    channel = fd;
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    greet();
    uint32_t type = receive();
    if (type != WIRE_LIST && type != WIRE_ENTER)
        refuse(type);
    const struct registry_entry *entry =
        type == WIRE_ENTER ? registry_find(registry, request.text) : NULL;
    if (registry->problem)
        on_stopped(WIRE_FAIL, registry->problem);
    else if (type == WIRE_LIST)
        list(registry);
    else if (entry)
        loop_run(entry, request.body.enter.threads, &supervisor);
    else
        on_stopped(WIRE_FAIL, "the program no longer registers this name; names must not vary");
    return 0;
}
