/* A comparison of files as JSON, in the shape of a paired run's. */
#include "report/compare_json.h"

#include "base/memory.h"
#include "benchfmt/name.h"
#include "report/format/json.h"
#include "report/gate_report.h"

#include <math.h>

static json_t *label_json(const struct projection *projection, const struct atom *tuple)
{
    char *label = tuple ? tuple_label(projection, tuple) : NULL;
    json_t *text = label ? json_text(label) : json_null();
    free(label);
    return text;
}

/* `key` has the row, and the old and the new column. */
static json_t *benchmark_json(const struct samples *samples, const struct atom *group,
                              const struct atom *const key[3])
{
    json_t *config = json_object();
    for (size_t i = 0; i < samples->groups.count; i++) {
        const struct field *field = &samples->groups.fields[i];
        if (*tuple_value(group, field))
            json_set(config, field->key, json_text(tuple_value(group, field)));
    }
    char *label = tuple_label(&samples->rows, key[0]);
    size_t stem = name_stem_length(label);
    char *name = xprintf("Benchmark%.*s", (int)stem, label);
    json_t *benchmark = json_pack("{so sI so so so s{} s[] s[]}", "name", json_text(name), "cpu",
                                  label[stem] ? strtoll(label + stem + 1, NULL, 10) : 1, "old",
                                  label_json(&samples->columns, key[1]), "new",
                                  label_json(&samples->columns, key[2]), "config", config, "units",
                                  "notes", "warnings");
    free(name);
    free(label);
    return benchmark;
}

static void add_notes(json_t *notes, const char *unit, const char *side,
                      const struct strings *texts)
{
    for (size_t i = 0; i < texts->count; i++) {
        char *text = xprintf("%s%s: %s", unit, side, texts->items[i]);
        json_array_append_new(notes, json_text(text));
        free(text);
    }
}

/* Either cell may be NULL. As in a paired run, the unit is as written: ns/op, and not sec/op. */
static void add_unit(json_t *benchmark, const struct cell *old, const struct cell *new)
{
    const struct spelling *unit = (old ? old : new)->sample->spelling;
    double before = old ? old->summary.center / unit->factor : NAN;
    double after = new ? new->summary.center / unit->factor : NAN;
    bool both = old && new;
    json_set(json_object_get(benchmark, "units"), unit->text,
             json_pack("{so so so sn sn so sb s[II]}", "old", json_figure(before), "new",
                       json_figure(after), "change",
                       json_figure(after == before ? 0 : (after - before) / fabs(before)), "low",
                       "high", "p", json_figure(both ? new->p : NAN), "significant",
                       both && new->significant, "samples",
                       (json_int_t)(old ? old->sample->count : 0),
                       (json_int_t)(new ? new->sample->count : 0)));
    json_t *notes = json_object_get(benchmark, "notes");
    if (old)
        add_notes(notes, unit->text, " in old", &old->notes);
    if (new) {
        add_notes(notes, unit->text, " in new", &new->notes);
        add_notes(notes, unit->text, "", &new->change_notes);
    }
    if (both) {
        json_set(benchmark, "status", json_string("compared"));
        json_object_del(benchmark, "side");
    } else if (!json_object_get(benchmark, "status")) {
        json_set(benchmark, "status", json_string("one-sided"));
        json_set(benchmark, "side", json_string(old ? "old" : "new"));
    }
}

/* One object for each row and each column after the first, with the units of all tables. */
static void add_group(json_t *benchmarks, const struct samples *samples,
                      const struct table_group *group)
{
    struct hash objects = {0};
    for (const struct table *table = group->first; table < group->end; table++) {
        for (const struct table_row *row = table->rows; row < table->rows + table->row_count;
             row++) {
            const struct cell *old = row_find_cell(row, group->columns[0]);
            for (size_t i = 1; i == 1 || i < group->column_count; i++) {
                const struct atom *column = i < group->column_count ? group->columns[i] : NULL;
                const struct cell *new = column ? row_find_cell(row, column) : NULL;
                if (!old && !new)
                    continue;
                const struct atom *key[] = {row->tuple, group->columns[0], column};
                json_t **object = hash_get(&objects, key, sizeof key, sizeof(json_t *));
                if (!*object)
                    json_array_append_new(benchmarks,
                                          *object = benchmark_json(samples, table->group, key));
                add_unit(*object, old, new);
            }
        }
    }
    hash_free(&objects);
}

json_t *compare_json(const struct file_comparison *comparison)
{
    json_t *benchmarks = json_array();
    for (struct table_group group = {0}; tables_next_group(comparison->tables, &group);)
        add_group(benchmarks, comparison->samples, &group);
    json_t *object = json_pack("{so sf so* so}", "benchmarks", benchmarks, "alpha",
                               comparison->tables->alpha, "gate", gate_json(comparison->gate),
                               "skipped_lines", json_texts(&comparison->samples->problems));
    return json_with_notes(object, &comparison->notes);
}
