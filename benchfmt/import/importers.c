/* The table of importers. */
#include "benchfmt/import/importers.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/suggest.h"
#include "benchfmt/lines.h"

static const struct importer importers[] = {
    {"criterion", NULL, "a directory such as target/criterion"},
    {"libtest", import_libtest, "the output of 'cargo bench'"},
    {"gbench", import_gbench,
     "a program's console text, or the JSON of --benchmark_out=FILE or --benchmark_format=json"},
    {"hyperfine", import_hyperfine, "the file of --export-json"},
};

const struct importer *importer_find(const char *name, struct error *err)
{
    struct suggestions near = {.typed = name};
    error_format(err, "\"%s\" is not ", name);
    for (size_t i = 0; i < COUNT_OF(importers); i++) {
        if (strcmp(name, importers[i].name) == 0)
            return &importers[i];
        suggestions_offer(&near, importers[i].name);
        error_format(err, "%s%s%s", err->text, list_separator(i, COUNT_OF(importers), " or "),
                     importers[i].name);
    }
    suggestions_append(&near, err);
    return NULL;
}

static bool read_file(const struct importer *importer, const char *path, struct import *import,
                      struct error *err)
{
    struct buffer input = {0};
    bool ok = file_read(path, IMPORT_LIMIT, &input, err) &&
              (importer->parse(import, buffer_text(&input), input.size, err) ||
               error_wrap(err, "%s", input_name(path)));
    buffer_free(&input);
    return ok;
}

bool importer_read(const struct importer *importer, const char *path, struct import *import,
                   struct error *err)
{
    if (!(importer->parse ? read_file(importer, path, import, err)
                          : import_criterion_tree(import, path, err)))
        return false;
    return import->lines.size || error_set(err, "%s has no usable benchmark results; %s takes %s",
                                           input_name(path), importer->name, importer->expects);
}
