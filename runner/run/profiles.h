/* Writes a run's profiles, and keeps a program that cperf built as FILE.bin beside the first. */
#pragma once

#include "runner/instruments/instrument.h"

/* Before a build: fails if its program, at `output` or FILE.bin, would replace another file. */
enum instrument_status profiles_check_program(const struct profile_options *options,
                                              const char *output, struct error *err);

/* `program` is the one to keep, or NULL. It and its profile are replaced together or not at all. */
bool profiles_save(const struct instruments *instruments, const struct profile_options *options,
                   const char *program, struct notes *notes, struct error *err);
