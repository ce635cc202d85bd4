/* Imports the samples that Criterion.rs saves under target/criterion. */
#include "benchfmt/import/import.h"

#include "base/file.h"
#include "base/memory.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>

/* Criterion's own tree is five deep; this leaves room to start from a workspace. */
enum { DEPTH_LIMIT = 12 };
enum { BASELINES_NAMED = 10 };

/* What one iteration handles; 0 if it was not declared. */
struct throughput {
    double bytes, elements;
};

/* The object has one of these keys, and the others read as 0. */
static struct throughput throughput_of(const json_t *json)
{
    const json_t *both = json_object_get(json, "ElementsAndBytes");
    return (struct throughput){
        .bytes = number_at(json, "Bytes") + number_at(json, "BytesDecimal") +
                 number_at(json, "Bits") / 8 + number_at(both, "bytes"),
        .elements = number_at(json, "Elements") + number_at(both, "elements"),
    };
}

static bool check_samples(const json_t *iters, const json_t *times, struct error *err)
{
    size_t count = json_array_size(iters);
    if (count == 0 || count != json_array_size(times))
        return error_set(err, "sample.json needs lists of iters and of times, equally long");
    for (size_t i = 0; i < count; i++) {
        const json_t *time = json_array_get(times, i);
        if (json_number_value(json_array_get(iters, i)) <= 0 || !json_is_number(time) ||
            json_number_value(time) < 0)
            return error_set(err, "sample %zu of sample.json is not a count and a time", i + 1);
    }
    return true;
}

static double sum_of(const json_t *numbers, size_t first, size_t end)
{
    double sum = 0;
    for (size_t i = first; i < end; i++)
        sum += json_number_value(json_array_get(numbers, i));
    return sum;
}

static bool add_epochs(struct import *import, const char *directory, const json_t *benchmark,
                       const json_t *sample, struct error *err)
{
    const char *name = json_string_value(json_object_get(benchmark, "full_id"));
    if (!name)
        return error_set(err, "benchmark.json has no full_id");
    /* Up to Criterion 0.3.2 the file is a bare pair of lists. */
    bool bare = json_is_array(sample);
    const json_t *iters = bare ? json_array_get(sample, 0) : json_object_get(sample, "iters");
    const json_t *times = bare ? json_array_get(sample, 1) : json_object_get(sample, "times");
    if (!check_samples(iters, times, err))
        return false;
    size_t count = json_array_size(iters);
    size_t epochs = import->epochs && import->epochs < count ? import->epochs : count;
    if (import->epochs > count)
        import_note(import, "%s has only %zu samples", name, count);
    struct throughput each = throughput_of(json_object_get(benchmark, "throughput"));
    for (size_t i = 0; i < epochs; i++) {
        size_t first = i * count / epochs, end = (i + 1) * count / epochs;
        double iterations = sum_of(iters, first, end), ns = sum_of(times, first, end) / iterations;
        struct result result = {.iterations = iterations_from(iterations)};
        result_set(&result, "ns/op", ns);
        if (each.bytes > 0)
            result_set(&result, "MB/s", each.bytes * 1e3 / ns);
        if (each.elements > 0)
            result_set(&result, "elements/s", each.elements * 1e9 / ns);
        import_add(import, directory, name, &result);
    }
    return true;
}

bool import_criterion(struct import *import, const char *directory, const struct buffer *benchmark,
                      const struct buffer *sample, struct error *err)
{
    json_t *about = import_json(buffer_text(benchmark), benchmark->size, err);
    if (!about)
        return error_wrap(err, "benchmark.json");
    json_t *samples = import_json(buffer_text(sample), sample->size, err);
    bool ok = samples ? add_epochs(import, directory, about, samples, err)
                      : error_wrap(err, "sample.json");
    json_decref(about);
    json_decref(samples);
    return ok;
}

static bool read_in(const char *directory, const char *name, struct buffer *into, struct error *err)
{
    char *path = xprintf("%s/%s", directory, name);
    bool ok = file_read(path, IMPORT_LIMIT, into, err);
    free(path);
    return ok;
}

static bool import_run(struct import *import, const char *directory, struct error *err)
{
    struct buffer benchmark = {0}, sample = {0};
    bool ok = read_in(directory, "benchmark.json", &benchmark, err) &&
              read_in(directory, "sample.json", &sample, err) &&
              (import_criterion(import, directory, &benchmark, &sample, err) ||
               error_wrap(err, "%s", directory));
    buffer_free(&benchmark);
    buffer_free(&sample);
    return ok;
}

/* `others` gathers the names of saved runs that were not asked for. */
static bool visit(struct import *import, const FTSENT *entry, struct strings *others,
                  struct error *err)
{
    if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS) {
        errno = entry->fts_errno;
        return error_errno(err, "cannot read %s", entry->fts_path);
    }
    if (entry->fts_level == FTS_ROOTLEVEL && entry->fts_info == FTS_F)
        return error_set(err, "%s is not a directory; name one such as target/criterion",
                         entry->fts_path);
    if (entry->fts_level > DEPTH_LIMIT)
        return error_set(err, "%s is deeper than the limit of %d directories", entry->fts_path,
                         DEPTH_LIMIT);
    if (entry->fts_info != FTS_F || strcmp(entry->fts_name, "benchmark.json") != 0)
        return true;
    char *directory = xstrndup(entry->fts_path, entry->fts_pathlen - entry->fts_namelen - 1U);
    const char *run = basename(directory);
    bool wanted = strcmp(run, import->baseline) == 0;
    if (!wanted && others->count < BASELINES_NAMED)
        strings_add_once(others, run);
    bool ok = !wanted || import_run(import, directory, err);
    free(directory);
    return ok;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static bool refuse_baseline(const char *directory, const char *baseline,
                            const struct strings *others, struct error *err)
{
    struct buffer list = {0};
    strings_join(others, ", ", &list);
    error_format(err, "%s has no run saved as \"%s\"; -baseline can be %s", directory, baseline,
                 list.data);
    buffer_free(&list);
    return false;
}

bool import_criterion_tree(struct import *import, const char *directory, struct error *err)
{
    char *roots[] = {(char *)directory, NULL};
    FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    if (!tree)
        return error_errno(err, "cannot read %s", directory);
    struct strings others = {0};
    bool ok = true;
    for (const FTSENT *entry; ok && (entry = fts_read(tree));)
        ok = visit(import, entry, &others, err);
    fts_close(tree);
    if (ok && import->lines.size == 0 && others.count)
        ok = refuse_baseline(directory, import->baseline, &others, err);
    strings_free(&others);
    return ok;
}
