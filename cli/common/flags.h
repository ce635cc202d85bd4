/* Command lines as Go spells them, parsed from tables that also give -help. */
#pragma once

#include "base/buffer.h"

#include <stddef.h>

enum exit_status { EXIT_FINE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_GATE = 3 };

/* Stores `text` in `field`, or says what is wrong with it; the caller names the flag. */
typedef bool flag_parser(const char *text, void *field, struct error *err);

/* A table ends with a zeroed entry. */
struct flag {
    const char *name;
    const char *argument; /* its name in -help; NULL for a switch, which takes only -name=false */
    flag_parser *parse;
    size_t offset; /* of the field within the set's options */
    const char *help;
};

/* A table and the struct that it fills. A list of sets ends with a zeroed one. */
struct flag_set {
    const struct flag *flags;
    void *options;
};

struct command {
    const char *name;
    const char *summary;  /* one line, for the list of commands */
    const char *usage;    /* one line a form, each starting with "cperf" */
    const char *details;  /* printed after the usage; may be NULL */
    const char *example;  /* one line a command */
    bool stop_at_operand; /* else flags may follow operands */
    bool has_tail;        /* what follows "--" is for the linker; else it is operands */
    int (*main)(int argc, char **argv); /* argv[0] is the command's name */
};

/* What is not a flag. The strings are argv's own; both lists end with NULL. */
struct operands {
    char **items, **tail; /* before and after "--" */
    size_t count, tail_count;
};

/*
 * Fills the sets' options. -name, --name and -test.name are the same, with the value after a
 * blank or "="; where two sets have a name, the first wins. Prints -help and -version and exits 0;
 * prints bad usage and exits 2. Reorders argv, which `operands` then points into.
 */
void flags_parse(const struct command *command, const struct flag_set *sets, int argc, char **argv,
                 struct operands *operands);

/* Print "cperf NAME: ..." and return EXIT_USAGE or EXIT_FAILED. */
int command_misused(const struct command *command, const char *format, ...) PRINTF_LIKE(2);
int command_failed(const struct command *command, const struct error *err);

/* Writes the text to standard output and frees it. Returns `status`, unless that fails. */
int command_print(const struct command *command, struct buffer *text, int status);
