/* Tells epoll only of changes that matter. */
#include "runner/http/sockets.h"

#include "base/memory.h"

#include <sys/epoll.h>
#include <unistd.h>

struct socket_state {
    uint32_t events; /* as epoll has them; 0 if it is not there */
    bool awaited, is_connection;
};

static struct socket_state *state_of(struct sockets *sockets, int fd)
{
    while (!sockets->by_fd || sockets->count <= (size_t)fd)
        (void)ARRAY_PUSH(sockets->by_fd, sockets->count);
    return &sockets->by_fd[fd];
}

static bool tell_epoll(struct sockets *sockets, int fd, uint32_t events)
{
    struct socket_state *state = state_of(sockets, fd);
    if (state->events == events)
        return true;
    int change = !events ? EPOLL_CTL_DEL : state->events ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
    struct epoll_event event = {.events = events, .data.fd = fd};
    state->events = events;
    return epoll_ctl(sockets->epoll, change, fd, &event) == 0 || !events;
}

void sockets_set_connection(struct sockets *sockets, int fd, bool is_open)
{
    *state_of(sockets, fd) = (struct socket_state){.is_connection = is_open};
}

bool sockets_watch(struct sockets *sockets, int fd, uint32_t events)
{
    struct socket_state *state = state_of(sockets, fd);
    state->awaited = events != 0;
    return (!events && state->is_connection) || tell_epoll(sockets, fd, events);
}

bool sockets_is_awaited(struct sockets *sockets, int fd)
{
    bool awaited = state_of(sockets, fd)->awaited;
    if (!awaited)
        tell_epoll(sockets, fd, 0);
    return awaited;
}

void sockets_close(struct sockets *sockets)
{
    close(sockets->epoll);
    free(sockets->by_fd);
}
