/* Parsers for flags that name a file to write. Each field is a const char *, into argv. */
#pragma once

#include "cli/common/flags.h"

flag_parser flag_output_folder;
flag_parser flag_output;         /* a profile or a page */
flag_parser flag_program_output; /* the same, but it may replace a program */
