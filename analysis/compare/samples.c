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

/* A unit as one file writes it. */
struct written_unit {
    char *tidy;
    double factor;
    const char *source;
    const struct atom *atom; /* NULL until a measurement is kept: units sort by that moment */
    struct sample *latest;   /* where its last measurement went, and so mostly the next */
};

/* The state of reading one file. */
struct intake {
    struct samples *samples;
    struct subject subject;
    struct origin origin;
    struct atoms spellings;
    struct written_unit *units; /* by the index of the spelling */
    size_t unit_count, result_count;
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
    struct sample *sample = samples->first;
    HASH_CLEAR(hh, samples->first);
    for (struct sample *next; sample; sample = next) {
        next = sample->hh.next;
        free(sample->values);
        strings_free(&sample->varying);
        free(sample);
    }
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
    unit_facts_free(samples->facts);
    strings_free(&samples->problems);
    free(samples);
}

static struct written_unit *written_unit(struct intake *intake, const char *spelling)
{
    size_t index = atoms_add_text(&intake->spellings, spelling)->index;
    if (index == intake->unit_count) {
        struct written_unit *unit = ARRAY_PUSH(intake->units, intake->unit_count);
        unit->tidy = unit_tidy(spelling, &unit->factor);
    }
    return &intake->units[index];
}

static struct sample *sample_at(struct intake *intake, const struct address *address)
{
    struct samples *samples = intake->samples;
    struct sample *sample;
    HASH_FIND(hh, samples->first, address, sizeof *address, sample);
    if (sample)
        return sample;
    sample = xcalloc(1, sizeof *sample);
    sample->address = *address;
    sample->origin =
        (const void *)atoms_add(&samples->origins, &intake->origin, sizeof intake->origin)->bytes;
    sample->residue = samples->residue.tuple;
    HASH_ADD(hh, samples->first, address, sizeof sample->address, sample);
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

static bool take_result(struct intake *intake, const struct result *result)
{
    struct samples *samples = intake->samples;
    struct subject *subject = &intake->subject;
    intake->result_count++;
    subject->name = result->name + strlen("Benchmark");
    if (!projection_keeps(&samples->groups, subject) ||
        !projection_keeps(&samples->rows, subject) ||
        !projection_keeps(&samples->columns, subject) ||
        !projection_keeps(&samples->ignored, subject))
        return true;
    struct address address = {0};
    for (size_t i = 0; i < result->count; i++) {
        const struct measurement *measurement = &result->values[i];
        struct written_unit *unit = written_unit(intake, measurement->unit);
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
            unit->latest = sample_at(intake, &address);
        struct sample *sample = unit->latest;
        *ARRAY_PUSH(sample->values, sample->count) = measurement->value * unit->factor;
        track_mixing(sample, &samples->residue, unit->source);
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
    if (length > 0 && starts_with(key, source))
        written_unit(intake, key + strlen(source))->source =
            atoms_add(texts, value, strcspn(value, " \t,;:"))->bytes;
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
    if (intake->failed)
        return;
    switch (record->kind) {
    case RECORD_RESULT:
        intake->failed = !take_result(intake, record->result);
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
    intake.origin.path = atoms_add_text(&samples->texts, path)->bytes;
    /* A version that no projection has seen, since each holds on to its latest tuple. */
    intake.subject.version = samples->groups.version;
    subject_start_file(&intake.subject, label);
    return intake;
}

static bool intake_finish(struct intake *intake, bool ok)
{
    for (size_t i = 0; i < intake->unit_count; i++)
        free(intake->units[i].tidy);
    free(intake->units);
    atoms_free(&intake->spellings);
    subject_free(&intake->subject);
    if (!ok || intake->failed)
        return false;
    if (intake->result_count == 0)
        return error_set(intake->err,
                         "%s has no benchmark results, which are lines such as 'BenchmarkSum 100 "
                         "12.5 ns/op'; 'cperf convert' reads other formats",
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
