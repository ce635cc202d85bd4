/* One sentence for each kind of gap: the cause, then the remedy. */
#include "pprof/sample/gaps.h"

#include "base/clock.h"
#include "base/memory.h"

#include <inttypes.h>

/* Below these shares of the time a profile would mislead. */
#define WELL_COVERED 0.75
#define WELL_WATCHED 0.95

static const char *advise(const struct sampling_gaps *gaps, const char *about_the_rate)
{
    return gaps->rate_is_fixed ? "" : about_the_rate;
}

static void describe_losses(const struct sampling_gaps *gaps, struct strings *warnings)
{
    if (gaps->samples == 0)
        strings_adopt(warnings, xprintf("the profile has no samples%s",
                                        advise(gaps, "; run for longer, or raise -profile-hz")));
    if (gaps->least_hz < gaps->asked_hz)
        strings_adopt(warnings, xprintf("the profile was sampled at %" PRIu64 " Hz, the most that "
                                        "kernel.perf_event_max_sample_rate allows",
                                        gaps->least_hz));
    if (gaps->tally.lost)
        strings_adopt(warnings, xprintf("%" PRIu64 " samples were lost and %" PRIu64 " kept%s",
                                        gaps->tally.lost, gaps->samples,
                                        advise(gaps, "; lower -profile-hz")));
    if (gaps->tally.throttles)
        strings_adopt(warnings,
                      xprintf("the kernel throttled sampling %" PRIu64 " times%s",
                              gaps->tally.throttles, advise(gaps, "; lower -profile-hz")));
    if ((double)gaps->watched_ns < WELL_WATCHED * (double)gaps->ran_ns)
        strings_adopt(warnings,
                      xprintf("%.0f%% of the CPU time was not sampled: the work moved itself to "
                              "CPUs that it was not given, or the PMU had no free counter",
                              100 - 100 * (double)gaps->watched_ns / (double)gaps->ran_ns));
}

/* A few cut stacks are usual. */
static void describe_cuts(const struct sampling_gaps *gaps, struct strings *warnings,
                          struct strings *remarks)
{
    static const char *const causes[CUT_CAUSES] = {
        [CUT_TOO_DEEP] = "are too deep",
        [CUT_AT_UNTOUCHED_PAGE] = "cross a page of the stack that was never touched, as in a large "
                                  "unused array, where the kernel stops copying",
        [CUT_WITHOUT_TABLES] = "pass through code without unwinding tables",
    };
    uint64_t cut = gaps->samples - gaps->by_cause[NOT_CUT];
    if (cut == 0)
        return;
    struct buffer text = {0};
    buffer_printf(&text, "%" PRIu64 " of %" PRIu64 " stacks are truncated, under " CUT_FRAME, cut,
                  gaps->samples);
    const char *joint = ":";
    for (enum cut_cause cause = CUT_TOO_DEEP; cause < CUT_CAUSES; cause++) {
        if (!gaps->by_cause[cause])
            continue;
        buffer_printf(&text, "%s %" PRIu64 " %s", joint, gaps->by_cause[cause], causes[cause]);
        if (cause == CUT_TOO_DEEP && gaps->stack_bytes)
            buffer_printf(&text, " for the %u KiB that a sample holds",
                          (gaps->stack_bytes + 512) / 1024);
        joint = ";";
    }
    strings_adopt(cut * 100 >= gaps->samples ? warnings : remarks, buffer_take(&text));
}

/* The clock starts anew on each thread, so one that runs for less than a period has no sample. */
static void describe_short_threads(const struct sampling_gaps *gaps, struct strings *warnings)
{
    enum { LEAST_EXITS = 20, SAMPLES_FOR_EACH = 5 };
    uint64_t exits = gaps->tally.exits;
    if (gaps->period_ns && exits >= LEAST_EXITS && exits * SAMPLES_FOR_EACH > gaps->samples)
        strings_adopt(warnings,
                      xprintf("short-lived threads and processes are undercounted: %" PRIu64
                              " ended, each with up to %g ms that was not sampled, beside %" PRIu64
                              " samples%s",
                              exits, (double)gaps->period_ns / (double)MILLISECOND, gaps->samples,
                              advise(gaps, "; raise -profile-hz")));
}

void sampling_gaps_describe(const struct sampling_gaps *gaps, struct strings *warnings,
                            struct strings *remarks)
{
    describe_losses(gaps, warnings);
    describe_cuts(gaps, warnings, remarks);
    describe_short_threads(gaps, warnings);
    double covered = (double)gaps->tally.clock_ns / (double)gaps->duration_ns;
    if (gaps->without_kernel && gaps->samples > 0 && covered < WELL_COVERED)
        strings_adopt(warnings,
                      xprintf("the samples cover %.0f%% of the time. The rest was spent waiting, "
                              "or in the kernel, which only root may sample unless "
                              "kernel.perf_event_paranoid is 1 or less",
                              100 * covered));
    if (gaps->is_precise)
        strings_add(warnings,
                    "a precise sample's registers are older than its copy of the stack, "
                    "so its callers may be wrong or missing; for call stacks drop the :p");
}
