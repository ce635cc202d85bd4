/* The table of flags for whole commands. */
#include "cli/common/command_flags.h"

#include "cli/common/values.h"
#include "runner/process/input.h"
#include "runner/target/command.h"

#define AT(field) offsetof(struct command_options, field)

const struct flag command_flags[] = {
    {"stdin", "FILE", flag_text, AT(input), INPUT_FLAG_HELP},
    {"prepare", "COMMAND", flag_text, AT(prepare),
     "run this in sh before each run of a command, unmeasured"},
    {"param", "NAME=A,B", params_parse, AT(params),
     "measure with each value in place of {NAME}; several flags give all combinations"},
    {"ignore-failure", NULL, flag_bool, AT(ignore_failure),
     "measure runs of a command that fail too, and report their share as failures/op"},
    {"name", "NAME", flag_text, AT(name),
     "name a command's results BenchmarkNAME (default Exec/ and the program's name)"},
    {0},
};
