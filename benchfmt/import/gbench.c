/* Imports the results of Google Benchmark: its JSON, or its console text read as such entries. */
#include "benchfmt/import/import.h"

#include "base/memory.h"
#include "benchfmt/gbench.h"
#include "benchfmt/import/gbench_console.h"
#include "benchfmt/import/loose_json.h"
#include "benchfmt/reader.h"
#include "benchfmt/utf8.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

/* Every other number in an entry is a user's counter. */
static const char *const standard_keys[] = {
    "family_index", "per_family_instance_index",
    "repetitions",  "repetition_index",
    "threads",      "iterations",
    "real_time",    "cpu_time",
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

struct gbench_entry {
    json_t *json;
    char *benchmark; /* its name, without that of an aggregate */
    bool is_aggregate;
    enum worth worth;
    bool continues;   /* the next entry is of the same benchmark */
    char *scope;      /* tells benchmarks of one name apart */
    enum worth *best; /* among the benchmark's entries */
};

struct gbench {
    struct import *import;
    bool time_is_per_thread;
};

/* Before version 1.5 only the end of the name tells an aggregate. */
static struct gbench_entry classify(json_t *json)
{
    const char *name = text_at(json, "name"), *type = text_at(json, "run_type");
    size_t length = strlen(name);
    struct gbench_entry entry = {.json = json, .is_aggregate = strcmp(type, "aggregate") == 0};
    entry.worth = entry.is_aggregate ? WORTH_NOTHING : WORTH_SAMPLE;
    for (size_t i = 0; i < COUNT_OF(aggregates) && strcmp(type, "iteration") != 0; i++) {
        size_t suffix = strlen(aggregates[i].suffix);
        if (length > suffix && strcmp(name + length - suffix, aggregates[i].suffix) == 0) {
            length -= suffix;
            entry.is_aggregate = true;
            entry.worth = aggregates[i].worth;
            break;
        }
    }
    entry.benchmark = xstrndup(name, length);
    return entry;
}

/*
 * For files that do not number their benchmarks. Repetitions stand together before their
 * aggregates, of which the mean is first; a run that no aggregate covers is a benchmark by itself.
 */
static void find_repetitions(struct gbench_entry *entries, size_t count)
{
    double covered = 0, stated = 0; /* runs that the aggregates below have room for; their count */
    for (size_t i = count; i-- > 0;) {
        struct gbench_entry *entry = &entries[i], *next = entry + 1;
        bool same = i + 1 < count && strcmp(entry->benchmark, next->benchmark) == 0;
        double iterations = number_at(entry->json, "iterations");
        if (entry->is_aggregate) {
            entry->continues = same && next->is_aggregate && next->worth != WORTH_MEAN;
            stated = iterations;
            covered = stated != 0 ? stated : INFINITY;
            continue;
        }
        /* Before version 1.5 an aggregate has its runs' count of iterations, not their number. */
        bool is_covered = same && (covered > 0 || iterations == stated);
        entry->continues = is_covered || (same && number_at(next->json, "repetition_index") > 0);
        covered = is_covered ? covered - (number_at(entry->json, "real_time") > 0) : 0;
        stated = is_covered ? stated : -1;
    }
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
    struct buffer unit = {0};
    double factor = gbench_counter_unit(name, &unit), taken;
    if (json_is_null(value))
        import_note(import, "counter \"%s\" is left out where it is not a finite number", name);
    else if (!unit.size || result_get(result, unit.data, &taken))
        import_note(import, "counter \"%s\" is left out: its name is empty or taken", name);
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
    double real = number_at(json, "real_time") * ns;
    double threads = number_at(json, "threads");
    if (gbench->time_is_per_thread && threads > 1) {
        real /= threads;
        import_note(gbench->import, "with threads, ns/op is real_time over their number: "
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

static bool add_entry(const struct gbench *gbench, const struct gbench_entry *entry,
                      struct error *err)
{
    struct result result = {.iterations = iterations_from(number_at(entry->json, "iterations"))};
    if (!check_entry(entry->json, err) || !add_times(gbench, entry->json, &result, err))
        return false;
    if (entry->worth != WORTH_SAMPLE) {
        result.iterations = 1; /* an aggregate's count is of repetitions */
        import_note(gbench->import, "where the file has only aggregates, the median (or else "
                                    "the mean) stands as a single sample");
    }
    add_counters(gbench->import, entry->json, &result);
    char *name = with_keys(entry->benchmark);
    import_add(gbench->import, entry->scope, name, &result);
    free(name);
    return true;
}

/* A run that failed or was skipped still has times, of zero. */
static void discard_if_void(struct import *import, struct gbench_entry *entry)
{
    const json_t *json = entry->json;
    char *why = NULL;
    bool failed = json_is_true(json_object_get(json, "error_occurred"));
    if (failed && entry->worth != WORTH_NOTHING) {
        char *name = with_keys(entry->benchmark);
        import_failure(import, entry->scope, name);
        free(name);
    }
    if (failed)
        why = xprintf("it failed: %s", text_at(json, "error_message"));
    else if (json_is_true(json_object_get(json, "skipped")))
        why = xprintf("it was skipped: %s", text_at(json, "skip_message"));
    else if (*text_at(json, GBENCH_UNUSABLE))
        why = xstrdup(text_at(json, GBENCH_UNUSABLE));
    else if (!*entry->benchmark || !json_is_number(json_object_get(json, "real_time")))
        why = xstrdup("it lacks a name or a real_time");
    if (why && entry->worth != WORTH_NOTHING) {
        import_note(import, "a run of %s is left out: %s", entry->benchmark, why);
        entry->worth = WORTH_NOTHING;
    }
    free(why);
}

static int by_registration(const void *left, const void *right)
{
    const struct gbench_entry *a = *(struct gbench_entry *const *)left,
                              *b = *(struct gbench_entry *const *)right;
    static const char *const keys[] = {"family_index", "per_family_instance_index"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (number_at(a->json, keys[i]) != number_at(b->json, keys[i]))
            return ORDER(number_at(a->json, keys[i]), number_at(b->json, keys[i]));
    return ORDER(a, b);
}

/* In the order of registration, so that random interleaving does not swap NAME and NAME#01. */
static void name_benchmarks(struct import *import, struct gbench_entry *entries, size_t count,
                            const char *program)
{
    struct gbench_entry **sorted = xcalloc(count, sizeof(struct gbench_entry *));
    for (size_t i = 0; i < count; i++)
        sorted[i] = &entries[i];
    qsort(sorted, count, sizeof(struct gbench_entry *), by_registration);
    struct hash earlier = {0}; /* how many benchmarks of each name have ended */
    for (size_t i = 0; i < count; i++) {
        struct gbench_entry *entry = sorted[i];
        size_t *ended =
            hash_get(&earlier, entry->benchmark, strlen(entry->benchmark), sizeof *ended);
        if (json_object_get(entry->json, "family_index"))
            entry->scope =
                xprintf("%.0f.%.0f %s", number_at(entry->json, "family_index"),
                        number_at(entry->json, "per_family_instance_index"), entry->benchmark);
        else
            entry->scope = xprintf("%zu %s %s", *ended, program, entry->benchmark);
        *ended += !entry->continues;
        char *name = with_keys(entry->benchmark);
        if (entry->worth != WORTH_NOTHING)
            import_name(import, entry->scope, name);
        free(name);
    }
    hash_free(&earlier);
    free(sorted);
}

/* The entries of one run of a program. */
static bool add_entries(const struct gbench *gbench, const json_t *list, const char *program,
                        struct error *err)
{
    size_t count = json_array_size(list);
    struct gbench_entry *entries = xcalloc(count, sizeof *entries);
    for (size_t i = 0; i < count; i++)
        entries[i] = classify(json_array_get(list, i));
    find_repetitions(entries, count);
    name_benchmarks(gbench->import, entries, count, program);
    struct hash best = {0};
    for (struct gbench_entry *entry = entries; entry < entries + count; entry++) {
        discard_if_void(gbench->import, entry);
        entry->best = hash_get(&best, entry->scope, strlen(entry->scope), sizeof *entry->best);
        *entry->best = MAX(*entry->best, entry->worth);
    }
    bool ok = true;
    for (struct gbench_entry *entry = entries; entry < entries + count; entry++) {
        if (ok && entry->worth != WORTH_NOTHING && entry->worth == *entry->best)
            ok = add_entry(gbench, entry, err) || error_wrap(err, "%s", entry->benchmark);
        free(entry->benchmark);
        free(entry->scope);
    }
    hash_free(&best);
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
    size_t start = 0;
    while (start < size && strchr(UTF8_BYTE_ORDER_MARK " \t\r\n", data[start]))
        start++;
    bool is_json = start < size && data[start] == '{';
    json_t *root = is_json ? parse(data, size, err) : gbench_console_parse(import, data, size, err);
    if (!root)
        return false;
    struct gbench gbench = {import, is_per_thread(root)};
    bool ok = true;
    for (size_t i = 0; ok && i < (is_json ? 1 : json_array_size(root)); i++) {
        const json_t *run = is_json ? root : json_array_get(root, i);
        ok = add_entries(&gbench, json_object_get(run, "benchmarks"), text_at(run, "executable"),
                         err);
    }
    json_decref(root);
    return ok;
}
