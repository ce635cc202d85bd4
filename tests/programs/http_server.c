/*
 * A small server to put under load. It listens on a free loopback port, prints the port, and
 * answers each request with the checksum of 64 KiB. It ends with its standard input.
 */
#include <netinet/in.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static unsigned char page[64 << 10];

__attribute__((noinline)) static uint32_t checksum(const unsigned char *data, size_t size)
{
    uint32_t low = 1, high = 0;
    for (size_t i = 0; i < size; i++) {
        low += data[i];
        high += low;
    }
    return high ^ low;
}

static void *serve(void *socket)
{
    int fd = (int)(intptr_t)socket;
    FILE *requests = fdopen(fd, "r");
    for (char line[1024]; fgets(line, sizeof line, requests);)
        if (strcmp(line, "\r\n") == 0)
            dprintf(fd, "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n%08x\n",
                    checksum(page, sizeof page));
    fclose(requests);
    return NULL;
}

static void *accept_all(void *listener)
{
    for (intptr_t fd; (fd = accept(*(int *)listener, NULL, NULL)) >= 0;) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, serve, (void *)fd) == 0)
            pthread_detach(thread);
    }
    return NULL;
}

int main(void)
{
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    static int listener;
    listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) != 0 ||
        listen(listener, 128) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0)
        return 1;
    memset(page, address.sin_port, sizeof page);
    pthread_t thread;
    pthread_create(&thread, NULL, accept_all, &listener);
    dprintf(STDOUT_FILENO, "%d\n", ntohs(address.sin_port));
    while (getchar() != EOF)
        continue;
    return 0;
}
