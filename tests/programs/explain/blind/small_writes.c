// timed gcc -O2 -DCHUNK=4096 | gcc -O2 -DCHUNK=64 | kernel new flush_log;
/* New makes 64 system calls where old makes one. */
#include <cperf.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__attribute__((noinline)) long flush_log(int fd, const char *data, size_t size, size_t chunk)
{
    long done = 0;
    for (size_t at = 0; at < size; at += chunk)
        done += write(fd, data + at, chunk);
    return done;
}

CPERF_BENCH(Case)
{
    static char data[4096];
    int fd = open("/dev/null", O_WRONLY);
    CPERF_LOOP(b) {
        cperf_keep(flush_log(fd, data, sizeof data, cperf_opaque((size_t)CHUNK)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
