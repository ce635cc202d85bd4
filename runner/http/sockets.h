/*
 * The sockets that epoll watches. libcurl stops watching a connection after each request and starts
 * again with the next, so a connection stays in epoll until it stirs while idle, or is closed.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Set `epoll`, and leave the rest zero. */
struct sockets {
    int epoll;
    struct socket_state *by_fd;
    size_t count;
};

/* Only a connection's closing is heard of, so libcurl's other descriptors leave epoll at once. */
void sockets_set_connection(struct sockets *sockets, int fd, bool is_open);

/* `events` is 0 to stop watching. False if epoll refused. */
bool sockets_watch(struct sockets *sockets, int fd, uint32_t events);

/* For each event: whether libcurl waits for it. */
bool sockets_is_awaited(struct sockets *sockets, int fd);

void sockets_close(struct sockets *sockets);
