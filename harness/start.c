/* cperf_main: serves the supervisor, runs alone, or hands the program to `cperf run`. */
#include "harness/driver.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void hand_over(int argc, char **argv)
{
    char *cperf = getenv("CPERF");
    char *self = realpath("/proc/self/exe", NULL);
    char **words = calloc((size_t)argc + 4, sizeof *words);
    if (!cperf || !*cperf)
        cperf = "cperf";
    if (words) {
        words[0] = cperf;
        words[1] = "run";
        words[2] = self ? self : argv[0];
        for (int i = 1; i < argc; i++)
            words[i + 2] = argv[i];
        execvp(cperf, words);
    }
    fprintf(stderr,
            "Cannot start %s: %s.\nThis benchmark program needs cperf on PATH, or its path in "
            "$CPERF. Without it, -single NAME runs one benchmark.\n",
            cperf, strerror(errno));
    free(words);
    free(self);
}

bool asks_for_single(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (fnmatch("-?(-)single?(=*)", argv[i], FNM_EXTMATCH) == 0)
            return true;
    return false;
}

int take_channel(void)
{
    const char *channel = getenv(WIRE_FD_VARIABLE);
    int fd = channel ? (int)strtol(channel, NULL, 10) : -1;
    unsetenv(WIRE_FD_VARIABLE);
    return fd;
}

int cperf_main(int argc, char **argv)
{
    int fd = take_channel();
    if (fd >= 0)
        return serve_supervisor(fd, registry_build());
    if (asks_for_single(argc, argv))
        return run_single(argc, argv, registry_build());
    hand_over(argc, argv);
    return 1;
}
