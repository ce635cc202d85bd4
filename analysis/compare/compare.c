/* Reads the files, makes the tables, remarks on them, and applies the gate. */
#include "analysis/compare/compare.h"

#include "analysis/compare/remarks.h"
#include "analysis/compare/table_gate.h"
#include "base/memory.h"

#include <unistd.h>

/* What follows "label=". A file that exists under a name with "=" in it is taken whole. */
static const char *path_of(const char *word)
{
    const char *equals = strchr(word, '=');
    if (!equals || (access(word, F_OK) == 0 && access(equals + 1, F_OK) != 0))
        return word;
    return equals + 1;
}

/* A path that is given twice without a label gets "#0" and "#1", so that it has two columns. */
static char *label_of(const struct strings *words, size_t index)
{
    const char *word = words->items[index], *path = path_of(word);
    if (path != word)
        return xstrndup(word, (size_t)(path - word - 1));
    size_t before = 0, all = 0;
    for (size_t i = 0; i < words->count; i++) {
        bool same = strcmp(words->items[i], word) == 0;
        all += same;
        before += same && i < index;
    }
    return all > 1 ? xprintf("%s#%zu", word, before) : xstrdup(word);
}

bool files_read(struct file_comparison *comparison, const struct strings *files, struct error *err)
{
    struct samples *samples = comparison->samples;
    bool ok = true, gated = comparison->gate->count;
    for (size_t i = 0; i < files->count && ok; i++) {
        char *label = label_of(files, i);
        ok = samples_read(samples, path_of(files->items[i]), label, err) ||
             (gated && samples->all_lost);
        free(label);
    }
    if (ok && !samples->count && !(gated && samples->lost_count))
        return error_set(err, "no result is left after -filter and any lists of values");
    return ok;
}

/* The label of the file that is the base of all other columns, or NULL. */
static const char *base_label(const struct projection *columns)
{
    if (columns->count != 1 || strcmp(columns->fields->key, ".file") != 0 ||
        columns->tuples.count < 2)
        return NULL;
    const struct atom *tuple = columns->tuples.first;
    while (tuple->index > 0)
        tuple = tuple->hh.next;
    return tuple_value(tuple, columns->fields);
}

/* What the base lost is no fault of the change. The gate fails anyway if it then lacks a row. */
static void judge_losses(struct file_comparison *comparison)
{
    const struct samples *samples = comparison->samples;
    const char *base = base_label(&samples->columns);
    for (size_t i = 0; i < samples->lost_count; i++) {
        const struct lost_result *lost = &samples->lost[i];
        if (comparison->gate->count && !(base && strcmp(lost->label, base) == 0))
            strings_add(&comparison->gate->failures, lost->text);
        else if (comparison->notes.count < PROBLEMS_KEPT)
            notes_warn(&comparison->notes, "%s, so results may be missing", lost->text);
    }
}

bool files_compare(struct file_comparison *comparison, double alpha, double confidence)
{
    const struct tables *tables = comparison->tables =
        tables_new(comparison->samples, alpha, confidence);
    remark_on_time(tables, &comparison->time_splits);
    remark_on_origins(tables, &comparison->notes);
    remark_on_separation(tables, &comparison->notes);
    remark_on_sources(tables, &comparison->notes);
    judge_losses(comparison);
    tables_judge(tables, comparison->gate);
    return gate_finish(comparison->gate);
}

void file_comparison_free(struct file_comparison *comparison)
{
    strings_free(&comparison->time_splits);
    notes_free(&comparison->notes);
    tables_free(comparison->tables);
    samples_free(comparison->samples);
}
