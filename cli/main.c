/* Picks the subcommand. */
#include "base/memory.h"
#include "base/secrets.h"
#include "base/suggest.h"
#include "cli/commands.h"
#include "cli/common/console.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static const struct command *const commands[] = {
    &run_command,     &ab_command,   &explain_command, &bisect_command, &compare_command,
    &convert_command, &exec_command, &http_command,    &doctor_command, &events_command,
};

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
    return NULL;
}

static int unknown_command(const char *name)
{
    struct error err;
    struct suggestions near = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        suggestions_offer(&near, commands[i]->name);
    char *masked = secrets_mask(name);
    error_format(&err, "Unknown command \"%s\"", masked);
    free(masked);
    suggestions_append(&near, &err);
    console_aside("%s\nSee 'cperf -help'. To run your own benchmarks: cperf run FILE", err.text);
    return EXIT_USAGE;
}

/* The commands, then the help of `run`, whose flags `cperf` alone takes. */
static int overview(void)
{
    struct buffer out = {0};
    buffer_puts(&out, "cperf runs C and C++ benchmarks, and explains why two builds differ.\n\n"
                      "Commands (each has -help):\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        buffer_printf(&out, "  %-9s%s\n", commands[i]->name, commands[i]->summary);
    buffer_puts(&out, "\n");
    int status = command_print(&run_command, &out, EXIT_FINE);
    return status == EXIT_FINE ? run_builtin(2, (char *[]){"cperf", "-help", NULL}) : status;
}

static bool asks_for_help(const char *word)
{
    word += strspn(word, "-");
    return strcmp(word, "help") == 0 || strcmp(word, "h") == 0;
}

/* Else a socket or a file would take the number, and get what is printed. Writes still fail. */
static void fill_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

int main(int argc, char **argv)
{
    fill_closed_streams();
    /* A closed pipe or a file size limit is an error to report, not a way to die. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (argc > 1 && asks_for_help(argv[1])) {
        const struct command *topic = argc > 2 ? find_command(argv[2]) : NULL;
        return topic ? topic->main(2, (char *[]){argv[2], "-help", NULL}) : overview();
    }
    if (argc < 2 || argv[1][0] == '-')
        return run_builtin(argc, argv);
    const struct command *command = find_command(argv[1]);
    return command ? command->main(argc - 1, argv + 1) : unknown_command(argv[1]);
}
