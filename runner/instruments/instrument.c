/* Calls each instrument in turn. */
#include "runner/instruments/instrument.h"

#include "base/file.h"

static instrument_maker *const makers[MAX_INSTRUMENTS] = {
    counting_instrument,
    cpu_profile_instrument,
    heap_instrument,
};

#define EACH(one, all)                                                                             \
    const struct instrument *one = (all)->items;                                                   \
    (one) < (all)->items + MAX_INSTRUMENTS;                                                        \
    (one)++

static bool same_path(const char *a, const char *b, struct error *err)
{
    if (!a || !b || !file_same(a, b))
        return false;
    error_format(err, "two profiles would be written to %s; give each a file of its own", a);
    return true;
}

enum instrument_status instruments_make(struct instruments *all, const struct run_options *options,
                                        struct error *err)
{
    *all = (struct instruments){0};
    const struct profile_options *paths = &options->profiles;
    if (same_path(paths->cpu_path, paths->heap_path, err) ||
        same_path(paths->cpu_path, paths->count_path, err) ||
        same_path(paths->heap_path, paths->count_path, err))
        return INSTRUMENT_MISUSED;
    enum instrument_status status = INSTRUMENT_OK;
    for (size_t i = 0; i < MAX_INSTRUMENTS && status == INSTRUMENT_OK; i++)
        status = makers[i](options, &all->items[i], err);
    return status;
}

bool instruments_begin(const struct instruments *all, struct job *job, struct error *err)
{
    for (EACH(one, all))
        if (one->begin && !one->begin(one->state, job, err))
            return false;
    return true;
}

struct launch instruments_observe(const struct instruments *all)
{
    struct launch launch = {0};
    for (EACH(one, all))
        if (one->observe)
            one->observe(one->state, &launch);
    return launch;
}

bool instruments_report(const struct instruments *all, const struct timing *timing,
                        struct result *result, struct error *err)
{
    for (EACH(one, all))
        if (one->report && !one->report(one->state, timing, result, err))
            return false;
    return true;
}

void instruments_end(const struct instruments *all)
{
    for (EACH(one, all))
        if (one->end)
            one->end(one->state);
}

bool instruments_finish(const struct instruments *all, struct profile_file files[MAX_INSTRUMENTS],
                        struct notes *notes, struct error *err)
{
    bool ok = true;
    for (EACH(one, all)) {
        *files = (struct profile_file){0};
        ok &= !one->finish || one->finish(one->state, files, notes, err);
        files++;
    }
    return ok;
}

void instruments_free(struct instruments *all)
{
    for (EACH(one, all))
        if (one->free)
            one->free(one->state);
    *all = (struct instruments){0};
}
