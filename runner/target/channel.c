/* The supervisor's end of the socket. */
#include "runner/target/channel.h"

#include "base/clock.h"
#include "base/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_SIZE = 1 << 16 };
enum arrival { ARRIVED, ENDED, GIVEN_UP };

/* Time for a process that has closed its socket to finish dying, or to write a core file. */
#define EXIT_GRACE (5 * SECOND)

static int stop(struct channel *channel, uint64_t grace_ns)
{
    int status = channel->pid > 0 ? process_stop(channel->pid, grace_ns) : 0;
    channel->pid = 0;
    return status;
}

void channel_close(struct channel *channel)
{
    stop(channel, 0);
    if (channel->fd > 0)
        close(channel->fd);
    channel->fd = 0;
    buffer_free(&channel->inbox);
    free(channel->allocator);
    channel->allocator = NULL;
}

void channel_send(struct channel *channel, enum wire_type type, const void *body, size_t body_size,
                  const char *text, int fd)
{
    struct wire_header header = {type, (uint32_t)body_size, text ? (uint32_t)strlen(text) : 0};
    struct iovec parts[] = {
        {&header, sizeof header}, {(void *)body, body_size}, {(void *)text, header.text_size}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = COUNT_OF(parts)};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)] = {0};
    if (fd >= 0) {
        message.msg_control = control;
        message.msg_controllen = sizeof control;
        struct cmsghdr *rights = (struct cmsghdr *)control;
        *rights = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(rights), &fd, sizeof fd);
    }
    TEMP_FAILURE_RETRY(sendmsg(channel->fd, &message, MSG_NOSIGNAL));
}

static enum arrival read_more(struct channel *channel)
{
    struct buffer *inbox = &channel->inbox;
    char *room = buffer_reserve(inbox, READ_SIZE) - channel->inbox_read;
    inbox->size -= channel->inbox_read;
    memmove(inbox->data, inbox->data + channel->inbox_read, inbox->size);
    channel->inbox_read = 0;
    ssize_t got = TEMP_FAILURE_RETRY(recv(channel->fd, room, READ_SIZE, MSG_DONTWAIT));
    buffer_advance(inbox, got > 0 ? (size_t)got : 0);
    return got > 0 ? ARRIVED : ENDED;
}

/* A child of the worker may hold the socket open, so the worker's own end is looked for too. */
static enum arrival await_bytes(struct channel *channel, struct error *err)
{
    return supervise(channel->supervision, channel->fd, channel->pid, err) ? read_more(channel)
                                                                           : GIVEN_UP;
}

static bool ended(struct channel *channel, struct error *err)
{
    process_describe(stop(channel, EXIT_GRACE), err);
    return false;
}

bool channel_receive(struct channel *channel, struct message *message, struct error *err)
{
    for (;;) {
        if (!message_parse(buffer_text(&channel->inbox) + channel->inbox_read,
                           channel->inbox.size - channel->inbox_read, message, err))
            return false;
        if (message->size)
            break;
        enum arrival arrival = await_bytes(channel, err);
        if (arrival != ARRIVED)
            return arrival == ENDED && ended(channel, err);
    }
    channel->inbox_read += message->size;
    if (message->type != WIRE_FAIL && message->type != WIRE_SKIP)
        return true;
    channel->skipped = message->type == WIRE_SKIP;
    stop(channel, SECOND);
    return error_set(err, "%.*s", (int)message->text_size, message->text);
}

bool channel_await_exit(struct channel *channel, struct error *err)
{
    enum arrival arrival;
    while ((arrival = await_bytes(channel, err)) == ARRIVED)
        channel->inbox_read = channel->inbox.size;
    if (arrival == GIVEN_UP || !supervise(channel->supervision, -1, channel->pid, err))
        return false;
    int status = stop(channel, 0);
    if (status == 0)
        return true;
    process_describe(status, err);
    return error_wrap(err, "after the benchmark returned");
}

static bool read_greeting(struct channel *channel, struct error *err)
{
    struct message message;
    if (!channel_receive(channel, &message, err))
        return error_wrap(err, "before cperf_main");
    message_body(&message, &channel->hello, sizeof channel->hello);
    if (message.type != WIRE_HELLO || channel->hello.magic != WIRE_MAGIC)
        return error_set(err, "does not speak cperf's worker protocol");
    if (channel->hello.version > WIRE_VERSION)
        return error_set(err, "was built for a newer cperf (protocol %u; this one speaks %d)",
                         channel->hello.version, WIRE_VERSION);
    channel->allocator = message_text(&message, 0);
    return true;
}

bool channel_open(struct channel *channel, const struct spawn *spawn, struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_errno(err, "cannot make a socket for a worker");
    struct strings env = {0};
    if (spawn->env)
        strings_extend(&env, spawn->env);
    strings_adopt(&env, xprintf(WIRE_FD_VARIABLE "=%d", ends[1]));
    struct spawn worker = *spawn;
    worker.env = &env;
    worker.keep_fd = ends[1];
    channel->fd = ends[0];
    channel->pid = process_start(&worker, err);
    close(ends[1]);
    strings_free(&env);
    return channel->pid > 0 && read_greeting(channel, err);
}
