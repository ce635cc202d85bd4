/* Turns the outcome of watched work into messages and an exit status. */
#include "cli/watched.h"

static int run_work(const struct command *command, struct watch *watch, watched_work *work,
                    const void *context)
{
    struct error err;
    int status = EXIT_FINE;
    if (!work(context, watch, &err)) {
        watch_print_failure(watch, &err);
        status = command_failed(command, &err);
    }
    /* What was sampled before a failure is still worth having. */
    return watch_finish(watch, &err) ? status : command_failed(command, &err);
}

int command_watched(const struct command *command, const struct watch_options *options,
                    watched_work *work, const void *context)
{
    struct error err;
    struct watch watch;
    enum instrument_status opened = watch_open(&watch, options, &err);
    int status = opened == INSTRUMENT_OK       ? run_work(command, &watch, work, context)
                 : opened == INSTRUMENT_FAILED ? command_failed(command, &err)
                                               : command_misused(command, "%s", err.text);
    watch_close(&watch);
    return status;
}
