/* Hands `cperf http` to its own executable, so that no other command loads libcurl. */
#include "cli/commands.h"
#include "runner/process/install.h"

#include <stdlib.h>
#include <unistd.h>

static int http_main(int argc, char **argv)
{
    (void)argc;
    struct error err;
    char *path = install_path("libexec/cperf/http", &err);
    if (path) {
        argv[0] = path;
        execv(path, argv);
        error_format_errno(&err, "cannot run %s", path);
    }
    free(path);
    return command_failed(&http_command, &err);
}

const struct command http_command = {
    .name = "http",
    .summary = "load an HTTP server, and measure it meanwhile",
    .usage = "cperf http [flags] URL",
    .details = "The summary goes to standard error, and a result line to standard output.\n"
               "Redirects are not followed, and no proxy is used. A run in which no response has\n"
               "a status below 400 is a failure.",
    .example = "cperf http -n 10000 -c 20 http://127.0.0.1:8080/\n"
               "cperf http -z 10s -rate 500 -pid 4242 -cpuprofile cpu.pb.gz http://127.0.0.1:8080/",
    .main = http_main,
};
