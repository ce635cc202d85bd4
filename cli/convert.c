/* cperf convert: the results of other harnesses as benchfmt. */
#include "benchfmt/import/importers.h"
#include "cli/commands.h"
#include "cli/common/console.h"
#include "cli/common/values.h"
#include "runner/target/machine.h"

#include <string.h>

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

static bool convert(const struct importer *importer, const char *path,
                    const struct convert_options *options, struct error *err)
{
    struct import import = {.cpus = options->cpu.count,
                            .epochs = options->epochs,
                            .baseline = options->baseline ? options->baseline : "new"};
    bool ok = importer_read(importer, path, &import, err);
    console_notes(&import.notes);
    struct header header = {0};
    struct buffer config = {0};
    machine_header(&header, options->pkg);
    header_config(&header, "cpu", options->cpu.model);
    header_format(&header, false, &config);
    ok = ok && console_write(&config, err) && console_write(&import.lines, err);
    header_free(&header);
    buffer_free(&config);
    import_free(&import);
    return ok;
}

static int convert_main(int argc, char **argv)
{
    struct convert_options options = {0};
    struct operands operands;
    flags_parse(&convert_command, (struct flag_set[]){{convert_flags, &options}, {0}}, argc, argv,
                &operands);
    if (operands.count != 2)
        return command_misused(&convert_command, "name a harness and one path");
    struct error err;
    const struct importer *importer = importer_find(operands.items[0], &err);
    if (!importer)
        return command_misused(&convert_command, "%s", err.text);
    if (importer->parse && (options.epochs || options.baseline))
        return command_misused(&convert_command, "-epochs and -baseline are for criterion only");
    return convert(importer, operands.items[1], &options, &err)
               ? EXIT_FINE
               : command_failed(&convert_command, &err);
}

const struct command convert_command = {
    .name = "convert",
    .summary = "print Criterion, libtest, Google Benchmark or hyperfine results as benchfmt",
    .usage = "cperf convert criterion [flags] DIR\n"
             "cperf convert libtest [flags] FILE|-\n"
             "cperf convert gbench [flags] FILE|-\n"
             "cperf convert hyperfine [flags] FILE|-",
    .example =
        "cperf convert criterion -epochs 6 -cpu 8 target/criterion > rust.txt\n"
        "cargo bench | cperf convert libtest -\n"
        "./bench --benchmark_format=json --benchmark_repetitions=10 | cperf convert gbench -\n"
        "cperf convert hyperfine export.json",
    .main = convert_main,
};
