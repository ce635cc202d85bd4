/* Imports the JSON of Google Benchmark. */
#include "benchfmt/import/import.h"

#include "base/memory.h"
#include "benchfmt/import/loose_json.h"
#include "benchfmt/lines.h"
#include "benchfmt/name.h"
#include "benchfmt/reader.h"
#include "benchfmt/utf8.h"

#include <ctype.h>
#include <string.h>

/* Every other number in an entry is a user's counter. */
static const char *const standard_keys[] = {
    "family_index", "per_family_instance_index",
    "repetitions",  "repetition_index",
    "threads",      "iterations",
    "real_time",    "cpu_time",
};

static const struct {
    const char *key, *unit;
    double factor;
} known_counters[] = {
    {"bytes_per_second", "MB/s", 1e-6},
    {"items_per_second", "items/s", 1},
    {"allocs_per_iter", "allocs/op", 1},
};

/* What an entry is worth as a sample. Of each benchmark only the best kind is kept. */
enum worth { WORTH_NOTHING, WORTH_MEAN, WORTH_MEDIAN, WORTH_SAMPLE };

static const struct {
    const char *suffix;
    enum worth worth;
} aggregates[] = {
    {"_mean", WORTH_MEAN},  {"_median", WORTH_MEDIAN}, {"_stddev", WORTH_NOTHING},
    {"_cv", WORTH_NOTHING}, {"_BigO", WORTH_NOTHING},  {"_RMS", WORTH_NOTHING},
};

struct entry {
    json_t *json;
    char *benchmark; /* its name, without that of an aggregate */
    enum worth worth;
};

struct gbench {
    struct import *import;
    bool time_is_per_thread;
    json_t *best; /* the greatest worth of each benchmark's entries */
};

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* Before version 1.5 only the end of the name tells an aggregate. */
static struct entry classify(json_t *json)
{
    const char *name = text_at(json, "name"), *type = text_at(json, "run_type");
    size_t length = strlen(name);
    for (size_t i = 0; i < COUNT_OF(aggregates) && strcmp(type, "iteration") != 0; i++) {
        size_t suffix = strlen(aggregates[i].suffix);
        if (length > suffix && strcmp(name + length - suffix, aggregates[i].suffix) == 0)
            return (struct entry){json, xstrndup(name, length - suffix), aggregates[i].worth};
    }
    bool is_sample = strcmp(type, "aggregate") != 0;
    return (struct entry){json, xstrdup(name), is_sample ? WORTH_SAMPLE : WORTH_NOTHING};
}

/* "BM_Fill/rows:4" as "BM_Fill/rows=4", which makes /rows a key. */
static char *with_keys(const char *name)
{
    char *copy = xstrdup(name);
    for (char *part = copy; (part = strchr(part, '/'));) {
        size_t length = strcspn(++part, ":/=");
        if (length > 0 && part[length] == ':' && part[length + 1] != ':')
            part[length] = '=';
    }
    return copy;
}

static bool is_standard(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(standard_keys); i++)
        if (strcmp(key, standard_keys[i]) == 0)
            return true;
    return false;
}

static void add_counter(struct import *import, const char *key, const json_t *value,
                        struct result *result)
{
    const char *name = key + (*key == ' '); /* the mark of a repeated key */
    double factor = 1, taken;
    for (size_t i = 0; i < COUNT_OF(known_counters); i++) {
        if (strcmp(key, known_counters[i].key) == 0) {
            name = known_counters[i].unit;
            factor = known_counters[i].factor;
        }
    }
    struct buffer unit = {0};
    field_clean(&unit, name);
    if (json_is_null(value))
        strings_adopt(&import->notes,
                      xprintf("counter \"%s\" is left out where it is not a finite number", name));
    else if (!unit.size || result_get(result, unit.data, &taken))
        strings_adopt(&import->notes,
                      xprintf("counter \"%s\" is left out: its name is empty or taken", name));
    else
        result_set(result, unit.data, json_number_value(value) * factor);
    buffer_free(&unit);
}

static bool add_times(const struct gbench *gbench, const json_t *json, struct result *result,
                      struct error *err)
{
    const char *unit = text_at(json, "time_unit");
    double ns = nanoseconds_in(*unit ? unit : "ns");
    if (ns == 0)
        return error_set(err, "time_unit is \"%s\", not ns, us, ms or s", unit);
    double real = json_number_value(json_object_get(json, "real_time")) * ns;
    double threads = json_number_value(json_object_get(json, "threads"));
    if (gbench->time_is_per_thread && threads > 1) {
        real /= threads;
        strings_add(&gbench->import->notes, "with threads, ns/op is real_time over their number: "
                                            "wall time over all iterations, as in Go");
    }
    result_set(result, "ns/op", real);
    const json_t *cpu = json_object_get(json, "cpu_time");
    if (json_is_number(cpu))
        result_set(result, "cpu-ns/op", json_number_value(cpu) * ns);
    return true;
}

static bool check_entry(const json_t *json, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(standard_keys); i++)
        if (json_is_string(json_object_get(json, standard_keys[i])))
            return error_set(err, "%s is text, not a number", standard_keys[i]);
    return json_object_size(json) <= VALUES_LIMIT ||
           error_set(err, "more fields than the limit of %d", VALUES_LIMIT);
}

static int by_unit(const void *a, const void *b)
{
    return strcmp(((const struct measurement *)a)->unit, ((const struct measurement *)b)->unit);
}

static void add_counters(struct import *import, json_t *json, struct result *result)
{
    size_t times = result->count;
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at)) {
        const char *key = json_object_iter_key(at);
        const json_t *value = json_object_iter_value(at);
        if ((json_is_number(value) || json_is_null(value)) && !is_standard(key))
            add_counter(import, key, value, result);
    }
    ARRAY_SORT(result->values + times, result->count - times, by_unit);
}

static bool add_entry(const struct gbench *gbench, const struct entry *entry, struct error *err)
{
    double iterations = json_number_value(json_object_get(entry->json, "iterations"));
    struct result result = {.iterations = iterations_from(iterations)};
    if (!check_entry(entry->json, err) || !add_times(gbench, entry->json, &result, err))
        return false;
    if (entry->worth != WORTH_SAMPLE) {
        result.iterations = 1; /* an aggregate's count is of repetitions */
        strings_add(&gbench->import->notes,
                    "where the file has only aggregates, the median (or else "
                    "the mean) stands as a single sample");
    }
    add_counters(gbench->import, entry->json, &result);
    char *name = with_keys(entry->benchmark);
    import_add(gbench->import, entry->benchmark, name, &result);
    free(name);
    return true;
}

/* A run that failed or was skipped still has times, of zero. */
static void discard_if_void(struct import *import, struct entry *entry)
{
    const json_t *json = entry->json;
    char *why = NULL;
    if (json_is_true(json_object_get(json, "error_occurred")))
        why = xprintf("it failed: %s", text_at(json, "error_message"));
    else if (json_is_true(json_object_get(json, "skipped")))
        why = xprintf("it was skipped: %s", text_at(json, "skip_message"));
    else if (!*entry->benchmark || !json_is_number(json_object_get(json, "real_time")))
        why = xstrdup("it lacks a name or a real_time");
    if (why && entry->worth != WORTH_NOTHING) {
        strings_adopt(&import->notes,
                      xprintf("a run of %s is left out: %s", entry->benchmark, why));
        entry->worth = WORTH_NOTHING;
    }
    free(why);
}

static json_int_t best_worth(const struct gbench *gbench, const struct entry *entry)
{
    return json_integer_value(json_object_get(gbench->best, entry->benchmark));
}

static bool add_entries(struct gbench *gbench, const json_t *list, struct error *err)
{
    size_t count = json_array_size(list);
    struct entry *entries = xcalloc(count, sizeof *entries);
    for (size_t i = 0; i < count; i++) {
        entries[i] = classify(json_array_get(list, i));
        discard_if_void(gbench->import, &entries[i]);
        if (entries[i].worth > best_worth(gbench, &entries[i]))
            json_object_set_new(gbench->best, entries[i].benchmark, json_integer(entries[i].worth));
    }
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        const struct entry *entry = &entries[i];
        if (ok && entry->worth != WORTH_NOTHING && entry->worth == best_worth(gbench, entry))
            ok = add_entry(gbench, entry, err) || error_wrap(err, "%s", entry->benchmark);
        free(entry->benchmark);
    }
    free(entries);
    return ok;
}

/* From version 1.9, real_time with threads is wall time over one thread's iterations. */
static bool is_per_thread(const json_t *root)
{
    const char *version = text_at(json_object_get(root, "context"), "library_version");
    version += *version == 'v';
    return isdigit((unsigned char)*version) && strverscmp(version, "1.9") >= 0;
}

static json_t *parse(const char *data, size_t size, struct error *err)
{
    char *text = xstrndup(data, size), *valid = utf8_repair(text);
    struct buffer strict = {0};
    loose_json_tighten(valid, &strict);
    json_t *root = import_json(buffer_text(&strict), strict.size, err);
    buffer_free(&strict);
    free(valid);
    free(text);
    return root;
}

bool import_gbench(struct import *import, const char *data, size_t size, struct error *err)
{
    if (size == 0)
        return true; /* what a filter that matches nothing leaves */
    json_t *root = check_not_utf16(data, size, err) ? parse(data, size, err) : NULL;
    if (!root)
        return false;
    struct gbench gbench = {import, is_per_thread(root), json_object()};
    bool ok = add_entries(&gbench, json_object_get(root, "benchmarks"), err);
    json_decref(gbench.best);
    json_decref(root);
    return ok;
}
