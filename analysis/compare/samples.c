/* Sends each measurement that the filter keeps to its sample. */
#include "analysis/compare/samples.h"

#include "base/memory.h"
#include "benchfmt/lines.h"
#include "benchfmt/reader.h"

#include <string.h>

const char *const origin_keys[ORIGIN_KEYS] = {
    [ORIGIN_BUILD_ID] = "build-id",   [ORIGIN_COMPILER] = "compiler", [ORIGIN_FLAGS] = "flags",
    [ORIGIN_ALLOCATOR] = "allocator", [ORIGIN_KERNEL] = "kernel",
};

/* The state of reading one file. */
struct intake {
    struct samples *samples;
    struct subject subject;
    struct file_origin origin;
    struct spelling *unit; /* of the latest measurement */
    size_t result_count, lost_count;
    bool failed;
    struct error *err;
};

static bool parse_flag(struct samples *samples, struct projection *projection, const char *flag,
                       const char *text, struct error *err)
{
    return projection_parse(projection, text, &samples->named, err) ||
           error_wrap(err, "bad value \"%s\" for -%s", text, flag);
}

static bool arrange(struct samples *samples, const struct arrangement *arrangement,
                    struct error *err)
{
    samples->ignore = arrangement->ignore;
    samples->filter = filter_new(arrangement->filter, err);
    if (!samples->filter)
        return error_wrap(err, "bad value \"%.200s\" for -filter", arrangement->filter);
    if (!parse_flag(samples, &samples->groups, "table", arrangement->table, err) ||
        !parse_flag(samples, &samples->rows, "row", arrangement->row, err) ||
        !parse_flag(samples, &samples->columns, "col", arrangement->col, err) ||
        !parse_flag(samples, &samples->ignored, "ignore", arrangement->ignore, err))
        return false;
    static const char *const wholes[] = {".config", ".fullname"};
    for (size_t i = 0; i < COUNT_OF(wholes); i++)
        if (!strings_has(&samples->named, wholes[i]) &&
            !projection_parse(&samples->residue, wholes[i], &samples->named, err))
            return false;
    return true;
}

struct samples *samples_new(const struct arrangement *arrangement, struct error *err)
{
    struct samples *samples = xcalloc(1, sizeof *samples);
    if (arrange(samples, arrangement, err))
        return samples;
    samples_free(samples);
    return NULL;
}

void samples_free(struct samples *samples)
{
    if (!samples)
        return;
    for (struct sample *sample = hash_first(&samples->all); sample; sample = hash_next(sample)) {
        free(sample->values);
        strings_free(&sample->varying);
    }
    for (struct failure_rates *rates = hash_first(&samples->failure_rates); rates;
         rates = hash_next(rates))
        free(rates->values);
    for (struct spelling *unit = hash_first(&samples->spellings); unit; unit = hash_next(unit))
        free(unit->tidy);
    for (size_t i = 0; i < samples->lost_count; i++)
        free(samples->lost[i].text);
    free(samples->lost);
    hash_free(&samples->all);
    hash_free(&samples->failure_rates);
    hash_free(&samples->spellings);
    projection_free(&samples->groups);
    projection_free(&samples->rows);
    projection_free(&samples->columns);
    projection_free(&samples->ignored);
    projection_free(&samples->residue);
    strings_free(&samples->named);
    filter_free(samples->filter);
    atoms_free(&samples->units);
    atoms_free(&samples->texts);
    atoms_free(&samples->origins);
    hash_free(&samples->facts);
    strings_free(&samples->problems);
    free(samples);
}

static struct spelling *spelling_of(struct samples *samples, const char *text)
{
    struct spelling *unit = hash_get(&samples->spellings, text, strlen(text), sizeof *unit);
    if (!unit->text) {
        unit->text = hash_key(unit);
        unit->is_failures = strcmp(text, FAILURES_UNIT) == 0;
        unit->tidy = unit_tidy(text, &unit->factor);
    }
    return unit;
}

static struct spelling *next_spelling(struct intake *intake, const char *text)
{
    struct spelling **guess = intake->unit ? &intake->unit->next : &intake->unit;
    if (!*guess || strcmp((*guess)->text, text) != 0)
        *guess = spelling_of(intake->samples, text);
    return intake->unit = *guess;
}

static struct sample *sample_at(struct intake *intake, const struct address *address,
                                const struct spelling *unit)
{
    struct samples *samples = intake->samples;
    struct sample *sample = hash_get(&samples->all, address, sizeof *address, sizeof *sample);
    if (sample->count)
        return sample;
    const struct atom *origin =
        atoms_add(&samples->origins, &intake->origin, sizeof intake->origin);
    *sample = (struct sample){*address, .spelling = unit, .origin = (const void *)origin->bytes,
                              .residue = samples->residue.tuple};
    samples->count++;
    return sample;
}

/* Records how the latest result differs from the sample's first, in ways that no flag mentions. */
static void track_mixing(struct sample *sample, const struct projection *residue,
                         const char *source)
{
    if (!sample->source)
        sample->source = source;
    else if (source && source != sample->source)
        sample->other_source = source;
    for (size_t i = 0; i < residue->count && residue->tuple != sample->residue; i++) {
        const struct field *field = &residue->fields[i];
        if (strcmp(tuple_value(residue->tuple, field), tuple_value(sample->residue, field)) != 0)
            strings_add_once(&sample->varying, field->key);
    }
}

static bool locate(struct intake *intake, struct address *address)
{
    struct samples *samples = intake->samples;
    address->group = project(&samples->groups, &intake->subject, &samples->named);
    address->row = project(&samples->rows, &intake->subject, &samples->named);
    address->column = project(&samples->columns, &intake->subject, &samples->named);
    project(&samples->residue, &intake->subject, &samples->named);
    if (samples->columns.tuples.count > COLUMNS_LIMIT)
        return error_set(intake->err, "more columns than the limit of %d", COLUMNS_LIMIT);
    if (samples->groups.tuples.count > GROUPS_LIMIT)
        return error_set(intake->err,
                         "more tables than the limit of %d; -ignore the key that varies",
                         GROUPS_LIMIT);
    const struct projection *all[] = {&samples->groups, &samples->rows, &samples->columns,
                                      &samples->residue};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i]->config_keys.count > SETTINGS_LIMIT)
            return error_set(intake->err, "more config keys than the limit of %d", SETTINGS_LIMIT);
    return true;
}

static bool is_listed(const struct samples *samples, const struct subject *subject)
{
    return projection_keeps(&samples->groups, subject) &&
           projection_keeps(&samples->rows, subject) &&
           projection_keeps(&samples->columns, subject) &&
           projection_keeps(&samples->ignored, subject);
}

/* `name` is NULL if it is not known, and that of a test or a package says nothing of what was lost.
 */
static bool take_loss(struct intake *intake, const char *name, const char *cause, size_t line)
{
    struct samples *samples = intake->samples;
    struct subject *subject = &intake->subject;
    subject->name = name && starts_with(name, "Benchmark") ? name + strlen("Benchmark") : NULL;
    bool keeps;
    if (!filter_apply(samples->filter, subject, NULL, NULL, &keeps, intake->err))
        return false;
    if (keeps && is_listed(samples, subject) && intake->lost_count++ < PROBLEMS_KEPT)
        *ARRAY_PUSH(samples->lost, samples->lost_count) =
            (struct lost_result){atoms_add_text(&samples->texts, subject->file)->bytes,
                                 xprintf("%s:%zu: %.500s %s", intake->origin.path, line,
                                         name ? name : "the run", cause)};
    return true;
}

/* Whether it is new, and the start of one that is not. */
static bool is_cut_unit(const struct samples *samples, const char *text)
{
    const struct spelling *unit = hash_first(&samples->spellings);
    while (unit && !starts_with(unit->text, text))
        unit = hash_next(unit);
    return unit && !hash_find(&samples->spellings, text, strlen(text));
}

static bool take_result(struct intake *intake, const struct result *result)
{
    struct samples *samples = intake->samples;
    struct subject *subject = &intake->subject;
    intake->result_count++;
    subject->name = result->name + strlen("Benchmark");
    if (!is_listed(samples, subject))
        return true;
    struct address address = {0};
    const struct measurement *failures = NULL;
    for (size_t i = 0; i < result->count; i++) {
        const struct measurement *measurement = &result->values[i];
        struct spelling *unit = next_spelling(intake, measurement->unit);
        failures = unit->is_failures ? measurement : failures;
        bool keeps;
        if (!filter_apply(samples->filter, subject, measurement->unit, unit->tidy, &keeps,
                          intake->err))
            return false;
        if (!keeps)
            continue;
        if (!address.group && !locate(intake, &address))
            return false;
        if (!unit->atom)
            unit->atom = atoms_add_text(&samples->units, unit->tidy);
        if (samples->units.count > UNITS_LIMIT)
            return error_set(intake->err, "more units than the limit of %d", UNITS_LIMIT);
        address.unit = unit->atom;
        if (!unit->latest || memcmp(&unit->latest->address, &address, sizeof address) != 0)
            unit->latest = sample_at(intake, &address, unit);
        struct sample *sample = unit->latest;
        *ARRAY_PUSH(sample->values, sample->count) = measurement->value * unit->factor;
        sample->iterations += (double)result->iterations;
        track_mixing(sample, &samples->residue, unit->source);
    }
    if (address.group && failures) {
        address.unit = NULL;
        struct failure_rates *rates =
            hash_get(&samples->failure_rates, &address, sizeof address, sizeof *rates);
        *ARRAY_PUSH(rates->values, rates->count) = failures->value;
    }
    return true;
}

static void take_comment(struct intake *intake, const char *key, const char *value)
{
    static const char source[] = "source ";
    struct atoms *texts = &intake->samples->texts;
    size_t length = strlen(value);
    while (length > 0 && strchr(" \t", value[length - 1]))
        length--;
    /* The first word names it, but the tracer counts other code on its fixed CPU. */
    bool fixed = strstr(value, " fixed-cpu");
    if (length > 0 && starts_with(key, source))
        spelling_of(intake->samples, key + strlen(source))->source =
            atoms_add(texts, value, fixed ? length : strcspn(value, " \t,;:"))->bytes;
    for (size_t i = 0; i < ORIGIN_KEYS; i++)
        if (strcmp(key, origin_keys[i]) == 0)
            intake->origin.values[i] = length ? atoms_add(texts, value, length)->bytes : NULL;
}

static void take_problem(struct intake *intake, size_t line, const char *text)
{
    if (intake->samples->problem_count++ < PROBLEMS_KEPT)
        strings_adopt(&intake->samples->problems,
                      xprintf("%s:%zu: %s", intake->origin.path, line, text));
}

static void take_unit_fact(struct intake *intake, const struct record *record)
{
    struct error conflict;
    if (!unit_facts_add(&intake->samples->facts, record->unit, record->key, record->value,
                        &conflict))
        take_problem(intake, record->line, conflict.text);
}

static void take_record(void *context, const struct record *record)
{
    struct intake *intake = context;
    const struct result *result = record->result;
    if (intake->failed)
        return;
    switch (record->kind) {
    case RECORD_RESULT:
        if (record->unterminated &&
            is_cut_unit(intake->samples, result->values[result->count - 1].unit))
            intake->failed = !take_loss(intake, result->name, LINE_CUT_OFF, record->line);
        intake->failed = intake->failed || !take_result(intake, result);
        break;
    case RECORD_FAILURE:
        intake->subject.config_unknown = record->before_config;
        intake->failed = !take_loss(intake, record->key, record->value, record->line);
        intake->subject.config_unknown = false;
        break;
    case RECORD_CONFIG:
        intake->failed =
            !subject_configure(&intake->subject, record->key, record->value, intake->err);
        break;
    case RECORD_COMMENT:
        take_comment(intake, record->key, record->value);
        break;
    case RECORD_UNIT:
        take_unit_fact(intake, record);
        break;
    case RECORD_PROBLEM:
        take_problem(intake, record->line, record->value);
        break;
    }
    if (intake->failed)
        error_prepend(intake->err, "%s:%zu", intake->origin.path, record->line);
}

static struct intake intake_start(struct samples *samples, const char *path, const char *label,
                                  struct error *err)
{
    struct intake intake = {.samples = samples, .err = err};
    samples->all_lost = false;
    intake.origin.path = atoms_add_text(&samples->texts, path)->bytes;
    /* A version that no projection has seen, since each holds on to its latest tuple. */
    intake.subject.version = samples->groups.version;
    subject_start_file(&intake.subject, label);
    return intake;
}

static bool intake_finish(struct intake *intake, bool ok)
{
    for (struct spelling *unit = hash_first(&intake->samples->spellings); unit;
         unit = hash_next(unit))
        unit->source = NULL;
    subject_free(&intake->subject);
    if (!ok || intake->failed)
        return false;
    struct samples *samples = intake->samples;
    samples->all_lost = intake->result_count == 0 && intake->lost_count > 0;
    if (samples->all_lost)
        return error_set(intake->err, "%s has no benchmark results; %s", intake->origin.path,
                         samples->lost[samples->lost_count - 1].text);
    if (intake->result_count == 0)
        return error_set(intake->err,
                         "%s has no benchmark results, which are lines such as 'BenchmarkSum 100 "
                         "12.5 ns/op', or events of 'go test -json', one a line; 'cperf convert' "
                         "reads other formats",
                         intake->origin.path);
    return true;
}

bool samples_read(struct samples *samples, const char *path, const char *label, struct error *err)
{
    struct intake intake = intake_start(samples, input_name(path), label, err);
    return intake_finish(&intake, benchfmt_read(path, take_record, &intake, err));
}

bool samples_parse(struct samples *samples, const char *data, size_t size, const char *label,
                   struct error *err)
{
    struct intake intake = intake_start(samples, label, label, err);
    return intake_finish(&intake, benchfmt_parse(data, size, take_record, &intake, err));
}
