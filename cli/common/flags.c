/* Parses flag tables with getopt_long_only, and prints -help from them. */
#include "cli/common/flags.h"

#include "base/memory.h"
#include "base/secrets.h"
#include "base/suggest.h"
#include "base/version.h"
#include "cli/common/console.h"

#include <fnmatch.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define COMPILER_FLAG "@([DILOW]*|l[!i]*|g|std|march|flto|fno-*|fsanitize|pthread)"

enum { OPERAND = 1, FIRST_FLAG = 256, HELP_COLUMN = 26, HELP_WIDTH = 100 };

struct binding {
    const struct flag *flag;
    void *field;
};

struct flag_scan {
    const struct command *command;
    struct binding *bindings;
    size_t binding_count;
    struct option *options;
    size_t option_count;
    struct strings spellings;
};

static const struct flag help_flag = {.name = "help", .help = "print this text"};
static const struct flag version_flag = {.name = "version", .help = "print cperf's version"};

int command_misused(const struct command *command, const char *format, ...)
{
    struct error message;
    va_list args;
    va_start(args, format);
    vsnprintf(message.text, sizeof message.text, format, args);
    va_end(args);
    command_failed(command, &message);
    console_aside("See 'cperf %s -help'.", command->name);
    return EXIT_USAGE;
}

int command_failed(const struct command *command, const struct error *err)
{
    char *text = secrets_mask_message(err->text);
    console_aside("cperf %s: %s", command->name, text);
    free(text);
    return EXIT_FAILED;
}

int command_print(const struct command *command, struct buffer *text, int status)
{
    struct error err;
    bool ok = console_write(text, &err);
    buffer_free(text);
    return ok ? status : command_failed(command, &err);
}

static void add_spelling(struct flag_scan *parser, char *spelling, const struct flag *flag)
{
    strings_adopt(&parser->spellings, spelling);
    *ARRAY_PUSH(parser->options, parser->option_count) =
        (struct option){spelling, flag->argument ? required_argument : optional_argument, NULL,
                        FIRST_FLAG + (int)parser->binding_count - 1};
}

static void bind_flag(struct flag_scan *parser, const struct flag *flag, void *options)
{
    if (parser->bindings && strings_has(&parser->spellings, flag->name))
        return;
    *ARRAY_PUSH(parser->bindings, parser->binding_count) =
        (struct binding){flag, options ? (char *)options + flag->offset : NULL};
    add_spelling(parser, xstrdup(flag->name), flag);
    add_spelling(parser, xprintf("test.%s", flag->name), flag);
    if (flag == &help_flag)
        add_spelling(parser, xstrdup("h"), flag);
}

static void put_indented(struct buffer *out, const char *title, const char *lines)
{
    buffer_printf(out, "%s:\n", title);
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        buffer_printf(out, "  %.*s\n", (int)length, lines);
        lines += length + (lines[length] == '\n');
    }
}

static void put_flag(struct buffer *out, const struct flag *flag)
{
    size_t line = out->size;
    buffer_printf(out, "  -%s %s", flag->name, flag->argument ? flag->argument : "");
    for (const char *word = flag->help; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        if (out->size - line + length >= HELP_WIDTH) {
            buffer_puts(out, "\n");
            line = out->size;
        }
        size_t column = out->size - line;
        buffer_printf(out, "%*s%.*s", column < HELP_COLUMN ? HELP_COLUMN - (int)column : 1, "",
                      (int)length, word);
        word += length;
    }
    buffer_puts(out, "\n");
}

static _Noreturn void describe(const struct flag_scan *parser, const struct flag *asked)
{
    const struct command *command = parser->command;
    struct buffer out = {0};
    if (asked == &version_flag) {
        buffer_puts(&out, "cperf " CPERF_RELEASE "\n");
    } else {
        buffer_printf(&out, "cperf %s: %s\n\n", command->name, command->summary);
        put_indented(&out, "Usage", command->usage);
        if (command->details)
            buffer_printf(&out, "\n%s\n", command->details);
        buffer_puts(&out, "\nFlags:\n");
        for (size_t i = 0; i < parser->binding_count; i++)
            put_flag(&out, parser->bindings[i].flag);
        put_indented(&out, "\nExample", command->example);
    }
    exit(command_print(command, &out, EXIT_FINE));
}

static _Noreturn void reject_unknown(const struct flag_scan *parser, const char *name)
{
    struct error err;
    char typed[256];
    snprintf(typed, sizeof typed, "-%s", name);
    struct suggestions near = {.typed = typed};
    for (size_t i = 0; i < parser->binding_count; i++) {
        char known[256];
        snprintf(known, sizeof known, "-%s", parser->bindings[i].flag->name);
        suggestions_offer(&near, known);
    }
    error_format(&err, "unknown flag %s", typed);
    bool builds = strings_has(&parser->spellings, "cc");
    if (builds && fnmatch(COMPILER_FLAG, name, FNM_EXTMATCH) == 0)
        error_format(&err, "%s; compiler flags go in -cc, and libraries after --", err.text);
    else
        suggestions_append(&near, &err);
    exit(command_misused(parser->command, "%s", err.text));
}

static void take_flag(const struct flag_scan *parser, int code, const char *word)
{
    char name[128];
    word += word[1] == '-' ? 2 : 1;
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    /* getopt accepts abbreviations, which a later flag would make ambiguous. */
    if (code == '?' || !strings_has(&parser->spellings, name))
        reject_unknown(parser, name);
    if (code == ':')
        exit(command_misused(parser->command, "-%s needs a value", name));
    const struct binding *binding = &parser->bindings[code - FIRST_FLAG];
    if (!binding->flag->parse)
        describe(parser, binding->flag);
    struct error err;
    const char *value = optarg ? optarg : "true";
    if (!binding->flag->parse(value, binding->field, &err))
        exit(command_misused(parser->command, "bad value \"%s\" for -%s: %s", value,
                             binding->flag->name, err.text));
}

/* Gathers the operands at the front of argv, over words that were already read. */
static void scan(const struct flag_scan *parser, int argc, char **argv, struct operands *operands)
{
    *operands = (struct operands){.items = argv};
    opterr = 0;
    optind = 0;
    for (int at = 1; at < argc; at = optind) {
        int code = getopt_long_only(argc, argv, "-:", parser->options, NULL);
        if (code == -1)
            break;
        if (code != OPERAND) {
            take_flag(parser, code, argv[at]);
            continue;
        }
        argv[operands->count++] = optarg;
        while (parser->command->stop_at_operand && optind < argc)
            argv[operands->count++] = argv[optind++];
    }
    int rest = optind ? optind : argc;
    while (!parser->command->has_tail && rest < argc)
        argv[operands->count++] = argv[rest++];
    argv[operands->count] = NULL;
    operands->tail = argv + rest;
    operands->tail_count = (size_t)(argc - rest);
}

void flags_parse(const struct command *command, const struct flag_set *sets, int argc, char **argv,
                 struct operands *operands)
{
    static struct flag_scan parser; /* static, so that exiting midway leaks nothing */
    parser = (struct flag_scan){.command = command};
    for (; sets->flags; sets++)
        for (const struct flag *flag = sets->flags; flag->name; flag++)
            bind_flag(&parser, flag, sets->options);
    bind_flag(&parser, &help_flag, NULL);
    bind_flag(&parser, &version_flag, NULL);
    (void)ARRAY_PUSH(parser.options, parser.option_count);
    free(secrets_mask_words(argv)); /* now messages know what to hide */
    scan(&parser, argc, argv, operands);
    strings_free(&parser.spellings);
    free(parser.options);
    free(parser.bindings);
}
