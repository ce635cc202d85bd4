/* `cperf doctor`. */
#include "runner/probe/doctor.h"
#include "cli/commands.h"
#include "cli/common/console.h"
#include "cli/common/values.h"
#include "report/capabilities.h"
#include "runner/probe/verify.h"

static const struct flag doctor_flags[] = {
    {"verify", NULL, flag_bool, 0,
     "measure loops with known answers, and exit with 1 if a count or a stack is wrong"},
    {0},
};

static int verify(void)
{
    struct verification found = {0};
    struct buffer out = {0};
    struct error err;
    bool ran = verify_machine(&found, &err), passes = verification_passes(&found);
    if (ran)
        verification_text(&found, &out);
    console_notes(&found.notes);
    verification_free(&found);
    return ran ? command_print(&doctor_command, &out, passes ? EXIT_FINE : EXIT_FAILED)
               : command_failed(&doctor_command, &err);
}

static int doctor_main(int argc, char **argv)
{
    struct operands operands;
    bool verifies = false;
    flags_parse(&doctor_command, (const struct flag_set[]){{doctor_flags, &verifies}, {0}}, argc,
                argv, &operands);
    if (operands.count > 0)
        return command_misused(&doctor_command, "expected no arguments");
    if (verifies)
        return verify();
    struct capabilities found = capabilities_probe();
    struct buffer out = {0};
    capabilities_text(&found, &out);
    capabilities_free(&found);
    return command_print(&doctor_command, &out, EXIT_FINE);
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "say what this machine can count and sample, and what will add noise",
    .usage = "cperf doctor [-verify]",
    .details = "It changes nothing. Run it as the user, and in the container, that will measure.",
    .example = "cperf doctor",
    .main = doctor_main,
};
