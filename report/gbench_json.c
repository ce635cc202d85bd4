/* Gathers runs by case and by family, as entries with the library's keys in its order. */
#include "report/gbench_json.h"

#include "analysis/complexity.h"
#include "base/memory.h"
#include "base/secrets.h"
#include "base/version.h"
#include "benchfmt/import/import.h"
#include "benchfmt/utf8.h"
#include "report/format/json.h"

#include <math.h>
#include <time.h>

enum { TO_SCREEN, TO_FILE, DESTINATIONS };

struct gbench_report {
    json_t *context, *entries[DESTINATIONS];
    /* The case that is running, and the first of its family. Copies: they outlive the program. */
    struct gbench_case *running, *first;
    size_t repetitions;
    json_t *runs;
    struct complexity_point *points;
    size_t point_count;
};

static json_t *date_now(void)
{
    char text[40];
    time_t now = time(NULL);
    struct tm local;
    size_t length = strftime(text, sizeof text, "%FT%T%z", localtime_r(&now, &local));
    return json_sprintf("%.*s:%s", (int)length - 2, text, text + length - 2);
}

/* A key that is there already stays as it is. */
static void add_user_key(json_t *object, const char *key, json_t *value)
{
    char *valid = utf8_repair(key);
    if (!json_object_get(object, valid))
        json_object_set(object, valid, value);
    json_decref(value);
    free(valid);
}

static json_t *context_new(const struct gbench_context *context, const char *executable)
{
    json_t *caches = json_array(), *load = json_array();
    for (size_t i = 0; i < context->cache_count; i++) {
        const struct gbench_cache *cache = &context->caches[i];
        json_array_append_new(caches,
                              json_pack("{so sI sI sI}", "type", json_text(cache->type), "level",
                                        (json_int_t)cache->level, "size", (json_int_t)cache->size,
                                        "num_sharing", (json_int_t)cache->sharing));
    }
    for (size_t i = 0; i < context->load_count; i++)
        json_array_append_new(load, json_figure(context->load[i]));
    json_t *json =
        json_pack("{so so so sI sI sb so so ss ss}", "date", date_now(), "host_name",
                  json_text(context->host), "executable", json_text(executable), "num_cpus",
                  (json_int_t)context->cpus, "mhz_per_cpu", (json_int_t)llround(context->mhz),
                  "cpu_scaling_enabled", context->scaling, "caches", caches, "load_avg", load,
                  "library_build_type", "release", "cperf", CPERF_RELEASE);
    for (size_t i = 0; i < context->keys.count; i++)
        add_user_key(json, context->keys.items[i], json_text(context->values.items[i]));
    return json;
}

struct gbench_report *gbench_report_new(const struct gbench_context *context,
                                        const char *executable)
{
    struct gbench_report *report = xcalloc(1, sizeof *report);
    *report = (struct gbench_report){.context = context_new(context, executable),
                                     .entries = {json_array(), json_array()},
                                     .runs = json_array()};
    return report;
}

/* The keys that open every entry. `aggregate` is NULL for a repetition. */
static json_t *entry_new(const struct gbench_case *gbench, const char *run_name, size_t repetitions,
                         const char *aggregate, bool is_share)
{
    char *name = aggregate ? xprintf("%s_%s", run_name, aggregate) : xstrdup(run_name);
    json_t *entry =
        json_pack("{so sI sI so ss sI so* sI ss* ss*}", "name", json_text(name), "family_index",
                  (json_int_t)gbench->family_index, "per_family_instance_index",
                  (json_int_t)gbench->instance_index, "run_name", json_text(run_name), "run_type",
                  aggregate ? "aggregate" : "iteration", "repetitions", (json_int_t)repetitions,
                  "repetition_index", aggregate ? NULL : json_integer(0), "threads",
                  (json_int_t)gbench->threads, "aggregate_name", aggregate, "aggregate_unit",
                  !aggregate ? NULL
                  : is_share ? "percentage"
                             : "time");
    free(name);
    return entry;
}

static void set_times(json_t *entry, const struct gbench_case *gbench, uint64_t iterations,
                      double real_ns, double cpu_ns)
{
    double unit_ns = nanoseconds_in(gbench->time_unit);
    json_object_set_new(entry, "iterations", json_integer((json_int_t)iterations));
    json_object_set_new(entry, "real_time", json_figure(real_ns / unit_ns));
    json_object_set_new(entry, "cpu_time", json_figure(cpu_ns / unit_ns));
    json_object_set_new(entry, "time_unit", json_string(gbench->time_unit));
}

static bool is_cperfs_own(const struct gbench_run *run, const char *unit)
{
    for (size_t i = 0; i < run->counter_count; i++)
        if (run->counters[i].unit && strcmp(run->counters[i].unit, unit) == 0)
            return false;
    return strcmp(unit, "ns/op") != 0 && strcmp(unit, "cpu-ns/op") != 0;
}

void gbench_report_add_run(struct gbench_report *report, const struct result *result)
{
    const struct gbench_case *gbench = report->running;
    json_t *entry = entry_new(gbench, gbench->name, 1, NULL, false);
    const struct gbench_run *run = result->gbench;
    double real_ns = NAN, cpu_ns = NAN;
    result_get(result, "ns/op", &real_ns);
    result_get(result, "cpu-ns/op", &cpu_ns);
    set_times(entry, gbench, result->iterations, real_ns, cpu_ns);
    for (size_t i = 0; i < run->counter_count; i++)
        add_user_key(entry, run->counters[i].name, json_figure(run->counters[i].value));
    for (size_t i = 0; i < result->count; i++)
        if (is_cperfs_own(run, result->values[i].unit))
            add_user_key(entry, result->values[i].unit, json_figure(result->values[i].value));
    if (run->label && *run->label)
        json_object_set_new(entry, "label", json_text(run->label));
    json_array_append_new(report->runs, entry);
    *ARRAY_PUSH(report->points, report->point_count) =
        (struct complexity_point){run->complexity_n, run->complexity_term, real_ns, cpu_ns};
}

void gbench_report_add_void(struct gbench_report *report, bool is_error, const char *message)
{
    char *masked = secrets_mask_message(message);
    json_t *entry = entry_new(report->running, report->running->name, 1, NULL, false);
    json_object_set_new(entry, is_error ? "error_occurred" : "skipped", json_true());
    json_object_set_new(entry, is_error ? "error_message" : "skip_message", json_text(masked));
    set_times(entry, report->running, 0, 0, 0);
    json_array_append_new(report->runs, entry);
    free(masked);
}

static const char *const aggregates[] = {"mean", "median", "stddev", "cv"};

/* One figure for each of `aggregates`, over the runs that have the key. */
static void summarize(const json_t *runs, const char *key, double figures[COUNT_OF(aggregates)])
{
    double *values = xcalloc(json_array_size(runs), sizeof *values), sum = 0, squares = 0;
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(runs); i++)
        if (json_is_real(json_object_get(json_array_get(runs, i), key)))
            sum += values[count++] = number_at(json_array_get(runs, i), key);
    double mean = sum / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += pow(values[i] - mean, 2);
    ARRAY_SORT(values, count, order_doubles);
    figures[0] = mean;
    figures[1] = (values[(count - 1) / 2] + values[count / 2]) / 2;
    figures[2] = sqrt(squares / (double)(count - 1));
    figures[3] = figures[2] == 0 ? 0 : figures[2] / mean;
    free(values);
}

/* The figures of an entry are its real numbers; indexes and counts are integers. */
static void add_aggregates(json_t *entries, const struct gbench_case *gbench, const json_t *timed,
                           size_t repetitions)
{
    for (size_t i = 0; i < COUNT_OF(aggregates); i++) {
        json_t *entry = entry_new(gbench, gbench->name, repetitions, aggregates[i],
                                  strcmp(aggregates[i], "cv") == 0);
        set_times(entry, gbench, json_array_size(timed), 0, 0);
        json_t *first = json_array_get(timed, 0);
        for (void *at = json_object_iter(first); at; at = json_object_iter_next(first, at)) {
            const char *key = json_object_iter_key(at);
            double figures[COUNT_OF(aggregates)];
            if (json_is_real(json_object_iter_value(at))) {
                summarize(timed, key, figures);
                json_object_set_new(entry, key, json_figure(figures[i]));
            } else if (strcmp(key, "label") == 0) {
                json_object_set(entry, key, json_object_iter_value(at));
            }
        }
        json_array_append_new(entries, entry);
    }
}

/* Appends a case's entries, numbered, and their aggregates if two or more have times. */
static void add_case(json_t *entries, const struct gbench_case *gbench, json_t *runs,
                     size_t repetitions, bool aggregates_only)
{
    json_t *timed = json_array();
    for (size_t i = 0; i < json_array_size(runs); i++) {
        json_t *run = json_array_get(runs, i);
        json_object_set_new(run, "repetitions", json_integer((json_int_t)repetitions));
        json_object_set_new(run, "repetition_index", json_integer((json_int_t)i));
        if (number_at(run, "iterations") > 0)
            json_array_append(timed, run);
    }
    bool has_aggregates = json_array_size(timed) > 1;
    if (!aggregates_only || !has_aggregates)
        json_array_extend(entries, runs);
    if (has_aggregates)
        add_aggregates(entries, gbench, timed, repetitions);
    json_decref(timed);
}

/* Appends NAME_BigO and NAME_RMS for the family of this case, in ns whatever its unit. */
static void add_fit(json_t *entries, const struct gbench_case *gbench, size_t repetitions,
                    const struct complexity *fit)
{
    json_t *big_o = entry_new(gbench, gbench->family, repetitions, "BigO", false);
    json_object_update_new(big_o, json_pack("{so so ss ss}", "cpu_coefficient",
                                            json_figure(fit->cpu.coefficient), "real_coefficient",
                                            json_figure(fit->real.coefficient), "big_o", fit->curve,
                                            "time_unit", "ns"));
    json_array_append_new(entries, big_o);
    json_t *rms = entry_new(gbench, gbench->family, repetitions, "RMS", true);
    json_object_set_new(rms, "rms", json_figure(fit->error));
    json_array_append_new(entries, rms);
}

static struct gbench_case *case_copy(const struct gbench_case *gbench)
{
    struct gbench_case *copy = memcpy(xcalloc(1, sizeof *copy), gbench, sizeof *copy);
    copy->name = xstrdup(gbench->name);
    copy->family = xstrdup(gbench->family);
    return copy;
}

static void end_case(struct gbench_report *report)
{
    const struct gbench_case *gbench = report->running;
    add_case(report->entries[TO_SCREEN], gbench, report->runs, report->repetitions,
             gbench->display_aggregates_only);
    add_case(report->entries[TO_FILE], gbench, report->runs, report->repetitions,
             gbench->report_aggregates_only);
    json_array_clear(report->runs);
    gbench_case_free(report->running);
    report->running = NULL;
}

static void end_family(struct gbench_report *report, struct notes *notes)
{
    struct complexity fit;
    if (report->first->curve &&
        complexity_fit(report->first, report->points, report->point_count, &fit, notes))
        for (size_t i = 0; i < DESTINATIONS; i++)
            add_fit(report->entries[i], report->first, report->repetitions, &fit);
    report->point_count = 0;
    gbench_case_free(report->first);
    report->first = NULL;
}

void gbench_report_enter(struct gbench_report *report, const struct gbench_case *next,
                         size_t repetitions, struct notes *notes)
{
    const struct gbench_case *running = report->running;
    bool same_family = next && running && next->family_index == running->family_index;
    if (running && !(same_family && next->instance_index == running->instance_index))
        end_case(report);
    if (running && !same_family)
        end_family(report, notes);
    if (next && !report->running)
        report->running = case_copy(next);
    if (next && !report->first)
        report->first = case_copy(next);
    report->repetitions = repetitions;
}

void gbench_report_finish(struct gbench_report *report, struct buffer *screen, struct buffer *file,
                          struct notes *notes)
{
    gbench_report_enter(report, NULL, 0, notes);
    for (size_t i = 0; i < DESTINATIONS; i++)
        json_put_document(
            i == TO_FILE ? file : screen,
            json_pack("{sO so}", "context", report->context, "benchmarks", report->entries[i]));
    json_decref(report->context);
    json_decref(report->runs);
    free(report->points);
    free(report);
}
