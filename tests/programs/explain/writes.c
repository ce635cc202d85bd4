// timed gcc -O2 -DCHUNK=4096 | gcc -O2 | kernel new drain;
#include "case.h"

#include <fcntl.h>
#include <unistd.h>

#ifndef CHUNK
#define CHUNK 64
#endif

NOINLINE void drain(int fd, const char *data, size_t size)
{
    for (size_t at = 0; at < size; at += CHUNK)
        cperf_keep(write(fd, data + at, CHUNK));
}

CASE(int fd = open("/dev/null", O_WRONLY), drain(fd, (char *)v, n))
