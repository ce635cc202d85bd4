/* The units of Google Benchmark's counters. */
#include "benchfmt/gbench.h"

#include "base/memory.h"
#include "benchfmt/name.h"

static const struct {
    const char *key, *unit;
    double factor;
} known_counters[] = {
    {"bytes_per_second", "MB/s", 1e-6},
    {"items_per_second", "items/s", 1},
    {"allocs_per_iter", "allocs/op", 1},
};

double gbench_counter_unit(const char *name, struct buffer *unit)
{
    for (size_t i = 0; i < COUNT_OF(known_counters); i++) {
        if (strcmp(name, known_counters[i].key) == 0) {
            buffer_puts(unit, known_counters[i].unit);
            return known_counters[i].factor;
        }
    }
    field_clean(unit, name);
    return 1;
}

void gbench_case_free(struct gbench_case *gbench)
{
    if (!gbench)
        return;
    free(gbench->name);
    free(gbench->family);
    free(gbench);
}

void gbench_run_free(struct gbench_run *run)
{
    if (!run)
        return;
    for (size_t i = 0; i < run->counter_count; i++) {
        free(run->counters[i].name);
        free(run->counters[i].unit);
    }
    free(run->counters);
    free(run->label);
    free(run);
}

void gbench_context_free(struct gbench_context *context)
{
    if (!context)
        return;
    for (size_t i = 0; i < context->cache_count; i++)
        free(context->caches[i].type);
    free(context->caches);
    free(context->host);
    strings_free(&context->keys);
    strings_free(&context->values);
    free(context);
}
