/*
 * Each commit is measured in pairs against the first, so the machine's speed may drift during the
 * search. Git chooses the commits, which takes the search into merged branches.
 */
#include "runner/bisect/bisect.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/secrets.h"
#include "runner/ab/sides.h"
#include "runner/target/pattern.h"

#include <math.h>
#include <sys/param.h>

#define TITLE "%h %s"

/* A first look is short, and most steps need no more. -count and -benchtime replace its sizes. */
enum { LOOKS = 4, FIRST_PAIRS = 8, MOST_CANDIDATES = 5 };
#define FIRST_PAIR_NS (30 * MILLISECOND)

struct search {
    struct bisect *bisect;
    struct bisection *found;
    const struct bisect_listener *listener;
    struct ab_options options; /* without a gate */
    struct gate no_gate;
    struct strings excluded; /* "^" and each commit from before the change */
    struct strings skipped;
    double before, after;  /* the levels of `low` and `high` */
    bool needs_long_pairs; /* the change is one of a rare cost */
    size_t skips_in_a_row;
    struct error *err;
};

static void add_step(struct search *search, struct bisect_step step, const char *commit)
{
    step.commit = xstrdup(commit);
    step.title = git_show(&search->bisect->repository, commit, TITLE);
    *ARRAY_PUSH(search->found->steps, search->found->step_count) = step;
    search->listener->step(search->found);
}

static struct revision *open_commit(struct search *search, const char *commit, const char *name)
{
    const struct repository *repository = &search->bisect->repository;
    char *hash = git_show(repository, commit, "%h");
    struct revision *revision =
        revision_open(repository, commit, name ? name : hash, &search->options.sides,
                      &search->options.run, search->err);
    free(hash);
    return revision;
}

static bool go_on(void *context, const struct ab_event *event, struct error *err)
{
    (void)context, (void)event, (void)err;
    return true;
}

static enum instrument_status measure(struct search *search, struct ab_options options,
                                      const struct revision *new, struct paired_run *run)
{
    options.sides.built[OLD] = search->bisect->good;
    options.sides.built[NEW] = new;
    struct ab_listener listener = {.finished = go_on, .progress = search->listener->progress};
    enum instrument_status status = ab_measure(&options, &listener, run, search->err);
    if (!run->interrupted)
        return status;
    error_format(search->err, "interrupted");
    return INSTRUMENT_FAILED;
}

static struct ab_options for_one_benchmark(const struct search *search, struct ab_options options)
{
    options.run.bench = search->bisect->pattern;
    options.run.skip = NULL;
    options.run.shard = (struct shard){0};
    options.run.cpus = (struct cpu_list){{search->found->threads}, MIN(options.run.cpus.count, 1)};
    return options;
}

/* `look` counts from 0, and each has twice the pairs of the one before. */
static bool measure_level(struct search *search, const struct revision *revision, unsigned look,
                          struct level *level)
{
    const struct bisection *found = search->found;
    struct ab_options options = for_one_benchmark(search, search->options);
    struct benchtime *length = &options.run.benchtime;
    options.run.count = (options.run.count ? options.run.count : FIRST_PAIRS) << look;
    if (!length->ns && !length->iterations && !search->needs_long_pairs)
        length->ns = FIRST_PAIR_NS;
    struct paired_run run;
    bool ok = measure(search, options, revision, &run) == INSTRUMENT_OK;
    const struct comparison *one = ok ? bisection_followed(found, &run) : NULL;
    const struct paired_unit *unit = one ? comparison_unit(one, found->unit) : NULL;
    char *excuse = one && one->status != COMPARED ? comparison_excuse(one) : NULL;
    if (ok && (!unit || isnan(unit->p)))
        ok = error_set(search->err, "%s: %s", found->benchmark,
                       excuse ? excuse : "it has no result");
    if (ok)
        *level = level_of(unit, found->from_zero);
    free(excuse);
    paired_run_free(&run);
    return ok;
}

static void follow(struct search *search, const struct comparison *comparison,
                   const struct paired_unit *unit)
{
    struct bisection *found = search->found;
    free(found->benchmark);
    free(found->unit);
    free(search->bisect->pattern);
    found->benchmark = unit ? xstrdup(comparison->name) : NULL;
    found->unit = unit ? xstrdup(unit->unit) : NULL;
    search->bisect->pattern = unit ? pattern_exact(comparison->name) : NULL;
    if (!unit)
        return;
    found->threads = comparison->threads;
    found->from_zero = !(unit->values[OLD] > 0 && unit->values[NEW] > 0);
    search->needs_long_pairs = comparison->has_rare_cost;
}

/* The largest of many changes may be chance, so it has to show again on fresh pairs. */
static bool choose_change(struct search *search, const struct paired_run *ends)
{
    struct bisection *found = search->found;
    const void *refused[MOST_CANDIDATES];
    const struct comparison *in = NULL;
    const struct paired_unit *unit;
    for (size_t tried = 0;
         tried < MOST_CANDIDATES && (unit = largest_change(ends, refused, tried, &in)); tried++) {
        refused[tried] = unit;
        follow(search, in, unit);
        bool rose = unit->values[NEW] > unit->values[OLD];
        for (unsigned look = 1; look < LOOKS - 1; look++) {
            if (!measure_level(search, search->bisect->high, look, &found->whole))
                return false;
            if (rose ? found->whole.low > 0 : found->whole.high < 0)
                return true;
        }
    }
    follow(search, NULL, NULL);
    return true;
}

static bool check_ends(struct search *search, const struct paired_run *ends)
{
    struct notes *notes = &search->found->notes;
    size_t compared = 0;
    for (const struct comparison *one = ends->comparisons; one < ends->comparisons + ends->count;
         one++) {
        compared += one->status == COMPARED;
        char *excuse = one->status == COMPARED ? NULL : comparison_excuse(one);
        if (excuse) {
            notes_warn(notes, "%s is left out: %s", one->name, excuse);
            error_format(search->err, "%s: %s", one->name, excuse);
        }
        free(excuse);
    }
    return compared || !ends->count ||
           error_wrap(search->err, "no benchmark can be compared between the ends");
}

static enum instrument_status compare_ends(struct search *search)
{
    struct paired_run ends;
    enum instrument_status status = measure(search, search->options, search->bisect->high, &ends);
    if (status == INSTRUMENT_OK && !(check_ends(search, &ends) && choose_change(search, &ends)))
        status = INSTRUMENT_FAILED;
    paired_run_free(&ends);
    return status;
}

/* Those that may still have made the change. With `by_worth`, the best one to test comes first. */
static bool list_suspects(struct search *search, bool by_worth, struct strings *commits)
{
    struct strings words = {0};
    struct buffer out = {0};
    strings_add_all(&words, GIT("rev-list", by_worth ? "--bisect-all" : "--topo-order",
                                search->bisect->high->commit));
    strings_extend(&words, &search->excluded);
    strings_add(&words, "--");
    bool ok =
        git_run(&search->bisect->repository, (const char *const *)words.items, &out, search->err);
    for (char *rest = out.data, *line; ok && (line = strtok_r(rest, "\n", &rest));)
        strings_adopt(commits, xstrndup(line, strcspn(line, " ")));
    buffer_free(&out);
    strings_free(&words);
    return ok;
}

/* Commits that do not build come in runs, so each skip looks further from the middle. */
static const char *next_commit(const struct search *search, const struct strings *suspects)
{
    const char *chosen = NULL;
    size_t to_pass = search->skips_in_a_row * search->skips_in_a_row * suspects->count / 16;
    for (size_t i = 0, passed = 0; i < suspects->count && passed <= to_pass; i++) {
        const char *commit = suspects->items[i];
        if (strcmp(commit, search->bisect->high->commit) != 0 &&
            !strings_has(&search->skipped, commit)) {
            chosen = commit;
            passed++;
        }
    }
    return chosen;
}

static void narrow(struct search *search, struct revision *revision, struct bisect_step step)
{
    struct revision **bound =
        step.kind == STEP_AFTER ? &search->bisect->high : &search->bisect->low;
    revision_close(*bound);
    *bound = revision;
    if (step.kind == STEP_AFTER) {
        search->after = step.level.value;
    } else {
        search->before = step.level.value;
        strings_adopt(&search->excluded, xprintf("^%s", revision->commit));
    }
    search->skips_in_a_row = 0;
}

/* Fails only on an interrupt. */
static bool test_commit(struct search *search, const char *commit, size_t left)
{
    struct revision *revision = open_commit(search, commit, NULL);
    struct bisect_step step = {STEP_UNCLEAR, .left = left};
    for (unsigned look = 0; revision && measure_level(search, revision, look, &step.level);
         look++) {
        step.kind = level_place(step.level, search->before, search->after, look + 1 == LOOKS);
        add_step(search, step, commit);
        if (step.kind != STEP_UNCLEAR) {
            narrow(search, revision, step);
            return true;
        }
    }
    revision_close(revision);
    if (interrupt_signal())
        return error_set(search->err, "interrupted");
    search->err->text[strcspn(search->err->text, "\n")] = '\0';
    add_step(search,
             (struct bisect_step){STEP_SKIPPED, .reason = secrets_mask_message(search->err->text),
                                  .left = left},
             commit);
    strings_add(&search->skipped, commit);
    search->skips_in_a_row++;
    return true;
}

static bool halve_until_found(struct search *search)
{
    bool ok = true;
    for (bool more = true; ok && more;) {
        struct strings suspects = {0};
        ok = list_suspects(search, true, &suspects);
        const char *commit = next_commit(search, &suspects);
        more = commit != NULL;
        ok = ok && (!more || test_commit(search, commit, suspects.count));
        strings_free(&suspects);
    }
    return ok;
}

/* The last commit from before the change may lie on another branch than the suspect's parent. */
static void take_parent(struct search *search)
{
    struct bisect *bisect = search->bisect;
    const struct strings *suspects = &search->found->suspects;
    char *parent = git_show(&bisect->repository, suspects->items[suspects->count - 1], "%P");
    parent[strcspn(parent, " ")] = '\0';
    const char *latest = (bisect->low ? bisect->low : bisect->good)->commit;
    struct revision *revision =
        *parent && strcmp(parent, latest) != 0 ? open_commit(search, parent, NULL) : NULL;
    if (revision) {
        revision_close(bisect->low);
        bisect->low = revision;
    } else if (strcmp(parent, latest) != 0) {
        notes_warn(&search->found->notes,
                   "The parent does not build, so the comparison is with an earlier commit.");
    }
    free(parent);
}

static bool find_commit(struct search *search, const struct ab_options *options)
{
    struct bisect *bisect = search->bisect;
    struct bisection *found = search->found;
    search->after = found->whole.value;
    add_step(search, (struct bisect_step){STEP_ENDS, .level = found->whole}, bisect->high->commit);
    if (!halve_until_found(search) || !list_suspects(search, false, &found->suspects))
        return false;
    for (size_t i = 0; i < found->suspects.count; i++)
        strings_adopt(&found->titles,
                      git_show(&bisect->repository, found->suspects.items[i], TITLE));
    take_parent(search);
    found->other_ranges[OLD] = xprintf("%.12s..%.12s", bisect->good->commit,
                                       (bisect->low ? bisect->low : bisect->good)->commit);
    found->other_ranges[NEW] = xprintf("%.12s..%.12s", bisect->high->commit, found->steps->commit);
    bisect->around = for_one_benchmark(search, *options);
    bisect->around.sides.built[OLD] = bisect->low ? bisect->low : bisect->good;
    bisect->around.sides.built[NEW] = bisect->high;
    return true;
}

static bool open_ends(struct search *search)
{
    struct bisect *bisect = search->bisect;
    const struct repository *repository = &bisect->repository;
    const char *typed = search->options.sides.git;
    char *text = xprintf("%s%s", typed, strstr(typed, "..") ? "" : "..HEAD");
    struct git_range range = {0};
    bool ok = repository_open(&bisect->repository, search->err) &&
              git_range_parse(repository, text, &range, search->err);
    if (ok && !git_run(repository,
                       GIT("merge-base", "--is-ancestor", range.commits[OLD], range.commits[NEW]),
                       NULL, search->err))
        ok = error_set(search->err,
                       "%s is not an ancestor of %s: put the earlier one first, or write three "
                       "dots to start at their merge base%s",
                       range.names[OLD], range.names[NEW], git_shallow_advice(repository));
    if (ok && strcmp(range.commits[OLD], range.commits[NEW]) == 0)
        ok = error_set(search->err, "%s and %s are one commit, so there is nothing to search",
                       range.names[OLD], range.names[NEW]);
    ok = ok && (bisect->good = open_commit(search, range.commits[OLD], range.names[OLD])) &&
         (bisect->high = open_commit(search, range.commits[NEW], range.names[NEW]));
    for (int side = OLD; ok && side < SIDES; side++)
        search->found->ends[side] = xstrdup(range.names[side]);
    if (ok)
        strings_adopt(&search->excluded, xprintf("^%s", range.commits[OLD]));
    git_range_free(&range);
    free(text);
    return ok;
}

static bool check_options(const struct ab_options *options, struct error *err)
{
    if (!options->sides.git)
        return error_set(err, "name the commits to search: -git GOOD..BAD");
    if (options->sides.env[OLD].count || options->sides.env[NEW].count)
        return error_set(err, "-old-env and -new-env would hide the change of a commit");
    if (options->run.list)
        return error_set(err, "to list the benchmarks, use cperf ab -list");
    if (options->run.count == 1)
        return error_set(err, "one pair shows no change; give -count 2 or more");
    return sides_check(&options->sides, err);
}

enum instrument_status bisect_search(struct bisect *bisect, const struct ab_options *options,
                                     const struct bisect_listener *listener, struct error *err)
{
    struct search search = {bisect, &bisect->found, listener, *options, .err = err};
    search.options.gate = &search.no_gate;
    if (!check_options(options, err))
        return INSTRUMENT_MISUSED;
    enum instrument_status status = open_ends(&search) ? compare_ends(&search) : INSTRUMENT_FAILED;
    if (status == INSTRUMENT_OK && bisect->found.benchmark && !find_commit(&search, options))
        status = INSTRUMENT_FAILED;
    strings_free(&search.excluded);
    strings_free(&search.skipped);
    gate_free(&search.no_gate);
    return status;
}

void bisect_free(struct bisect *bisect)
{
    revision_close(bisect->good);
    revision_close(bisect->low);
    revision_close(bisect->high);
    repository_close(&bisect->repository);
    bisection_free(&bisect->found);
    free(bisect->pattern);
}
