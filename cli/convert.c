/* cperf convert: the results of other harnesses as benchfmt. */
#include "base/file.h"
#include "base/memory.h"
#include "base/suggest.h"
#include "benchfmt/import/import.h"
#include "benchfmt/lines.h"
#include "benchfmt/reader.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/values.h"
#include "runner/target/machine.h"

#include <string.h>

struct converter {
    const char *name;
    /* NULL for Criterion, which saves a tree of files. */
    bool (*import)(struct import *import, const char *data, size_t size, struct error *err);
    const char *expects;
};

static const struct converter converters[] = {
    {"criterion", NULL, "a directory such as target/criterion"},
    {"libtest", import_libtest, "the output of 'cargo bench'"},
    {"gbench", import_gbench, "the JSON of --benchmark_out=FILE or --benchmark_format=json"},
};

struct cpu {
    uint64_t count;
    const char *model;
};

struct convert_options {
    const char *pkg, *baseline;
    struct cpu cpu;
    uint64_t epochs;
};

static bool flag_cpu(const char *text, void *field, struct error *err)
{
    struct cpu *cpu = field;
    if (text[strspn(text, "0123456789,.+- ")] == '\0')
        return flag_positive(text, &cpu->count, err);
    cpu->model = text;
    return true;
}

#define FIELD(name) offsetof(struct convert_options, name)

static const struct flag convert_flags[] = {
    {"pkg", "NAME", flag_text, FIELD(pkg), "add a pkg: line to the results"},
    {"cpu", "N|MODEL", flag_cpu, FIELD(cpu),
     "a number ends each name with -N, as Go does; other text goes on the cpu: line in place of "
     "this machine's model; give the flag twice for both"},
    {"epochs", "N", flag_positive, FIELD(epochs),
     "criterion: pool each benchmark's samples into N contiguous epochs, a line each (default: a "
     "line for each sample)"},
    {"baseline", "NAME", flag_text, FIELD(baseline),
     "criterion: read the run of --save-baseline NAME (default: the latest, \"new\")"},
    {0},
};

struct header {
    struct buffer *out;
    const char *model;
};

static void keep_config(void *context, const struct record *record)
{
    const struct header *header = context;
    if (record->kind == RECORD_CONFIG && !(header->model && strcmp(record->key, "cpu") == 0))
        benchfmt_config(header->out, record->key, record->value);
}

/* The config lines that `cperf run` and Go print here, since tables split where they differ. */
static bool put_header(const struct convert_options *options, struct buffer *out, struct error *err)
{
    struct buffer machine = {0};
    struct header header = {out, options->cpu.model};
    machine_header(&machine, options->pkg);
    bool ok = benchfmt_parse(machine.data, machine.size, keep_config, &header, err);
    if (header.model)
        benchfmt_config(out, "cpu", header.model);
    buffer_free(&machine);
    return ok;
}

static bool import_path(const struct converter *converter, const char *path, struct import *import,
                        struct error *err)
{
    if (!converter->import)
        return import_criterion_tree(import, path, err);
    struct buffer input = {0};
    bool ok = file_read(path, IMPORT_LIMIT, &input, err) &&
              (converter->import(import, buffer_text(&input), input.size, err) ||
               error_wrap(err, "%s", input_name(path)));
    buffer_free(&input);
    return ok;
}

static bool convert(const struct converter *converter, const char *path,
                    const struct convert_options *options, struct error *err)
{
    struct import import = {.cpus = options->cpu.count,
                            .epochs = options->epochs,
                            .baseline = options->baseline ? options->baseline : "new"};
    bool ok = import_path(converter, path, &import, err);
    for (size_t i = 0; i < import.notes.count; i++)
        note("%s", import.notes.items[i]);
    if (ok && import.lines.size == 0)
        ok = error_set(err, "%s has no usable benchmark results; %s takes %s", input_name(path),
                       converter->name, converter->expects);
    struct buffer header = {0};
    ok = ok && put_header(options, &header, err) && console_write(&header, err) &&
         console_write(&import.lines, err);
    buffer_free(&header);
    import_free(&import);
    return ok;
}

static const struct converter *find_converter(const char *name, struct error *err)
{
    struct suggestions near = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(converters); i++) {
        if (strcmp(name, converters[i].name) == 0)
            return &converters[i];
        suggestions_offer(&near, converters[i].name);
    }
    error_format(err, "\"%s\" is not criterion, libtest or gbench", name);
    suggestions_append(&near, err);
    return NULL;
}

static int convert_main(int argc, char **argv)
{
    struct convert_options options = {0};
    struct operands operands;
    flags_parse(&convert_command, (struct flag_set[]){{convert_flags, &options}, {0}}, argc, argv,
                &operands);
    if (operands.count == 0 || operands.count + operands.tail_count != 2)
        return command_misused(&convert_command, "name a harness and one path");
    struct error err;
    const struct converter *converter = find_converter(operands.items[0], &err);
    if (!converter)
        return command_misused(&convert_command, "%s", err.text);
    if (converter->import && (options.epochs || options.baseline))
        return command_misused(&convert_command, "-epochs and -baseline are for criterion only");
    const char *path = operands.tail_count ? operands.tail[0] : operands.items[1];
    return convert(converter, path, &options, &err) ? EXIT_FINE
                                                    : command_failed(&convert_command, &err);
}

const struct command convert_command = {
    .name = "convert",
    .summary = "print the results of Criterion, libtest or Google Benchmark as benchfmt",
    .usage = "cperf convert criterion [flags] DIR\n"
             "cperf convert libtest [flags] FILE|-\n"
             "cperf convert gbench [flags] FILE|-",
    .example =
        "cperf convert criterion -epochs 6 -cpu 8 target/criterion > rust.txt\n"
        "cargo bench | cperf convert libtest -\n"
        "./bench --benchmark_format=json --benchmark_repetitions=10 | cperf convert gbench -",
    .main = convert_main,
};
