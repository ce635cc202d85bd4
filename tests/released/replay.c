/*
 * Stands in for a benchmark binary of release 0.1.0, with the answers in the file $EXCHANGE. It
 * does not include today's protocol.h, so that a change there shows.
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#define IN_HARNESS __attribute__((section("harness"), noinline))

enum { HELLO = 1, RUN = 6, BATCH = 7, DONE = 10, SKIP = 12, ATTACH = 13 };
enum { RUN_MODEL = 8, RUN_FLAGS_KNOWN = 0x37f };
/* Places of 64-bit words in HELLO and in BATCH. */
enum { HARNESS_START = 3, HARNESS_END };
enum { ITERATIONS, TIMED_NS, START_NS, STOP_NS, PAUSES, ALLOCATIONS, BYTES };

struct recorded {
    struct {
        uint32_t type, body_size, text_size;
    } header;
    bool is_request;
    uint64_t body[128];
    char text[256];
};

static struct recorded exchange[32];
static size_t count;
static int channel;

extern const char __start_harness[], __stop_harness[];
void model_batch_start(void);
void model_batch_stop(void);
void model_collect(bool on, bool all_threads);

/* 1,002 instructions. */
void one_op(void);
__asm__(".text\n.type one_op, @function\n"
        "one_op: mov $500, %eax\n1: dec %eax\njnz 1b\nret\n.size one_op, . - one_op");

/* In each iteration, a second op runs in a pause. */
IN_HARNESS static void run_marked(uint64_t iterations)
{
    model_batch_start();
    model_collect(true, false);
    for (uint64_t i = 0; i < iterations; i++) {
        one_op();
        model_collect(false, true);
        one_op();
        model_collect(true, false);
    }
    model_collect(false, false);
    model_batch_stop();
}

static uint32_t from_hex(const char *hex, void *into)
{
    uint32_t size = 0;
    for (; hex[0] && hex[1]; hex += 2)
        ((unsigned char *)into)[size++] =
            (unsigned char)strtoul((char[]){hex[0], hex[1], 0}, NULL, 16);
    return size;
}

static void load(void)
{
    const char *path = getenv("EXCHANGE");
    FILE *file = path ? fopen(path, "r") : NULL;
    if (!file)
        abort();
    for (char way[2], type[4], body[2048], text[512];
         fscanf(file, "%1s %3s %2047s %511s", way, type, body, text) == 4; count++) {
        struct recorded *message = &exchange[count];
        message->is_request = *way == '>';
        message->header.type = (uint32_t)strtoul(type, NULL, 10);
        message->header.body_size = from_hex(body, message->body);
        message->header.text_size = from_hex(text, message->text);
    }
    fclose(file);
}

static void put(const void *bytes, size_t size)
{
    if (write(channel, bytes, size) != (ssize_t)size)
        exit(1);
}

static void get(void *bytes, size_t size, size_t room)
{
    if (size > room || (size && recv(channel, bytes, size, MSG_WAITALL) != (ssize_t)size))
        exit(1);
}

static void answer(const struct recorded *message)
{
    put(&message->header, sizeof message->header);
    put(message->body, message->header.body_size);
    put(message->text, message->header.text_size);
}

/* The recorded batch, stretched to the iterations that were asked for. */
static void run(const uint64_t *request, uint64_t *batch)
{
    uint32_t flags = (uint32_t)request[1];
    if (flags & ~(uint32_t)RUN_FLAGS_KNOWN)
        abort();
    if (flags & RUN_MODEL)
        run_marked(request[ITERATIONS]);
    static const int sums[] = {TIMED_NS, ALLOCATIONS, BYTES, ITERATIONS};
    for (size_t i = 0; i < sizeof sums / sizeof *sums; i++)
        batch[sums[i]] = batch[sums[i]] * request[ITERATIONS] / batch[ITERATIONS];
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    batch[STOP_NS] = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    batch[START_NS] = batch[STOP_NS] - batch[TIMED_NS];
}

/* A request must start as the recorded one does, but for the figures of a RUN. */
static size_t find(const struct recorded *request)
{
    for (size_t i = 0; i < count; i++)
        if (exchange[i].is_request && exchange[i].header.type == request->header.type &&
            strcmp(exchange[i].text, request->text) == 0 &&
            (request->header.type == RUN ||
             memcmp(exchange[i].body, request->body, exchange[i].header.body_size) == 0))
            return i;
    fprintf(stderr, "release 0.1.0 does not know request %u\n", request->header.type);
    abort();
}

int main(void)
{
    const char *descriptor = getenv("CPERF_WORKER_FD");
    if (!descriptor)
        return 2;
    channel = (int)strtol(descriptor, NULL, 10);
    load();
    exchange[0].body[HARNESS_START] = (uintptr_t)__start_harness;
    exchange[0].body[HARNESS_END] = (uintptr_t)__stop_harness;
    answer(&exchange[0]);
    for (;;) {
        struct recorded request = {0};
        get(&request.header, sizeof request.header, sizeof request.header);
        get(request.body, request.header.body_size, sizeof request.body);
        get(request.text, request.header.text_size, sizeof request.text - 1);
        if (request.header.type == ATTACH)
            continue;
        for (size_t i = find(&request) + 1; i < count && !exchange[i].is_request; i++) {
            struct recorded message = exchange[i];
            if (message.header.type == BATCH)
                run(request.body, message.body);
            answer(&message);
            if (message.header.type == DONE || message.header.type == SKIP)
                return 0;
        }
    }
}
