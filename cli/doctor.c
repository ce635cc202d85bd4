/* `cperf doctor`. */
#include "runner/probe/doctor.h"
#include "cli/commands.h"
#include "report/capabilities.h"

static int doctor_main(int argc, char **argv)
{
    struct operands operands;
    flags_parse(&doctor_command, (const struct flag_set[]){{0}}, argc, argv, &operands);
    if (operands.count + operands.tail_count > 0)
        return command_misused(&doctor_command, "expected no arguments");
    struct capabilities found = capabilities_probe();
    struct buffer out = {0};
    capabilities_text(&found, &out);
    capabilities_free(&found);
    return command_print(&doctor_command, &out, EXIT_FINE);
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "say what this machine can count and sample, and what will add noise",
    .usage = "cperf doctor",
    .details = "It changes nothing. Run it as the user, and in the container, that will measure.",
    .example = "cperf doctor",
    .main = doctor_main,
};
