/* Turns cases into registry entries, under the names that `cperf convert gbench` gives them. */
#include "harness/gbench/suite.h"

#include "harness/gbench/context.h"
#include "harness/gbench/flags.h"

#include <locale.h>
#include <regex.h>

#define PREFIX "Benchmark"
#define DISABLED "DISABLED_"

static struct cperf_gbench_family_ **families;
static size_t family_count;

static struct {
    regex_t filter;
    bool has_filter, filter_excludes;
    struct wire_case flags; /* what the flags ask of every case */
    const struct cperf_gbench_family_ *family;
    uint32_t family_index, instance_index;
    size_t filtered;
} build;

void cperf_gbench_register_(struct cperf_gbench_family_ *family)
{
    families = registry_grown(families, family_count, sizeof *families);
    families[family_count] = family;
    family_count = family ? family_count + 1 : 0;
}

void cperf_gbench_misuse_(const char *family_name, const char *why)
{
    registry_complain(family_name, why);
}

static uint64_t nanoseconds(double seconds)
{
    return (uint64_t)(seconds < 1e9 ? seconds * 1e9 + 0.5 : 1e18);
}

/* 0 if the flag is unset. The number may end in one of `suffixes`, which `suffix` then gets. */
static double flag_number(const char *variable, const char *suffixes, char *suffix)
{
    const char *text = gbench_flag_text(variable);
    if (!text)
        return 0;
    char *end;
    locale_t plain = registry_checked(newlocale(LC_ALL_MASK, "C", NULL));
    double number = strtod_l(text, &end, plain);
    freelocale(plain);
    *suffix = *end;
    bool is_whole = number < 1e15 && number == (double)(int64_t)number;
    if (end == text || !(number >= 0) || !strchr(suffixes, *end) || (*end && end[1]) ||
        ((!*suffixes || *end == 'x') && !is_whole)) {
        registry_refuse("bad value \"%s\" for %s or its flag", text, variable);
        return 0;
    }
    return number;
}

static uint32_t flag_time_unit(void)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    const char *text = gbench_flag_text("BENCHMARK_TIME_UNIT");
    for (uint32_t i = 0; i < sizeof units / sizeof *units; i++)
        if (!text || strcmp(text, units[i]) == 0)
            return i;
    registry_refuse("bad value \"%s\" for --benchmark_time_unit: expected ns, us, ms or s", text);
    return 0;
}

static void read_flags(void)
{
    char suffix = 0;
    double amount = flag_number("BENCHMARK_MIN_TIME", "sx", &suffix);
    if (suffix == 'x')
        build.flags.iterations = (uint64_t)amount;
    else if (gbench_flag_text("BENCHMARK_MIN_TIME"))
        build.flags.min_time_ns = amount > 1e-9 ? nanoseconds(amount) : 1;
    build.flags.warmup_ns = nanoseconds(flag_number("BENCHMARK_MIN_WARMUP_TIME", "s", &suffix));
    amount = flag_number("BENCHMARK_REPETITIONS", "", &suffix);
    build.flags.repetitions = amount < UINT32_MAX ? (uint32_t)amount : UINT32_MAX;
    build.flags.time_unit = flag_time_unit();
    const char *filter = gbench_flag_text("BENCHMARK_FILTER");
    if (!filter || strcmp(filter, "all") == 0)
        return;
    build.filter_excludes = *filter == '-';
    int code = regcomp(&build.filter, filter + build.filter_excludes, REG_EXTENDED | REG_NOSUB);
    build.has_filter = code == 0;
    char why[128];
    regerror(code, &build.filter, why, sizeof why);
    if (code != 0)
        registry_refuse("bad value \"%s\" for --benchmark_filter: %s", filter, why);
}

static uint32_t traits_of(const struct cperf_gbench_settings_ *own)
{
    bool report = gbench_flag_is_on("BENCHMARK_REPORT_AGGREGATES_ONLY");
    bool display = report || gbench_flag_is_on("BENCHMARK_DISPLAY_AGGREGATES_ONLY");
    if (own->display_aggregates_only != CPERF_GBENCH_UNSET_) {
        report = own->report_aggregates_only > 0;
        display = own->display_aggregates_only > 0;
    }
    return (own->real_time ? WIRE_CASE_REAL_TIME : 0U) |
           (own->manual_time ? WIRE_CASE_MANUAL_TIME : 0U) |
           (own->iterations ? WIRE_CASE_FIXED_BATCH : 0U) |
           (own->process_time ? WIRE_CASE_PROCESS_TIME : 0U) |
           (report ? WIRE_CASE_REPORT_AGGREGATES_ONLY : 0U) |
           (display ? WIRE_CASE_DISPLAY_AGGREGATES_ONLY : 0U);
}

/* A family's own settings come before the flags, but for --benchmark_dry_run. */
static struct wire_case settle(const struct cperf_gbench_settings_ *own)
{
    struct wire_case wire = build.flags;
    if (own->iterations > 0 || own->min_time > 0) {
        wire.iterations = (uint64_t)own->iterations;
        wire.min_time_ns = own->iterations ? 0 : nanoseconds(own->min_time);
    }
    if (own->min_warmup_time > 0)
        wire.warmup_ns = nanoseconds(own->min_warmup_time);
    if (own->repetitions > 0)
        wire.repetitions = (uint32_t)own->repetitions;
    if (own->time_unit != CPERF_GBENCH_UNSET_)
        wire.time_unit = (uint32_t)own->time_unit;
    if (gbench_flag_is_on("BENCHMARK_DRY_RUN"))
        wire = (struct wire_case){.iterations = 1, .repetitions = 1, .time_unit = wire.time_unit};
    wire.traits = traits_of(own);
    wire.complexity = (uint32_t)own->complexity;
    return wire;
}

/* "bm_fill/rows:4" as "BenchmarkBm_fill/rows=4". The registry replaces blanks. */
static char *result_name(const char *name)
{
    size_t length = strlen(PREFIX);
    if (strncmp(name, PREFIX, length) == 0 && name[length] >= 'A' && name[length] <= 'Z')
        name += length;
    char *result = registry_checked(malloc(length + strlen(name) + 1));
    stpcpy(stpcpy(result, PREFIX), name);
    if (*name >= 'a' && *name <= 'z')
        result[length] = (char)(*name - 'a' + 'A');
    for (char *part = result; (part = strchr(part, '/'));) {
        size_t key = strcspn(++part, ":/=");
        if (key > 0 && part[key] == ':' && part[key + 1] != ':')
            part[key] = '=';
    }
    return result;
}

static void describe(const struct registry_entry *entry, const struct driver *driver)
{
    const struct suite_case *it = entry->arg;
    driver->tell(WIRE_CASE, &it->wire, sizeof it->wire, it->name, it->family_name);
    if (it->wire.family_index == 0 && it->wire.instance_index == 0)
        context_send(driver);
}

static bool is_wanted(const char *name)
{
    if (strncmp(name, DISABLED, strlen(DISABLED)) == 0)
        return false;
    bool wanted = !build.has_filter ||
                  (regexec(&build.filter, name, 0, NULL, 0) == 0) != build.filter_excludes;
    build.filtered += !wanted;
    return wanted;
}

/* A suite may have benchmarks of cperf.h too. */
static bool is_entry_wanted(const struct registry_entry *entry)
{
    return entry->describe || is_wanted(entry->name);
}

void cperf_gbench_case_(const char *family_name, const char *name, size_t arguments, int threads)
{
    const struct cperf_gbench_settings_ *settings = &build.family->settings;
    if (threads < 1 || threads > WIRE_MAX_THREADS)
        registry_complain(name, "a benchmark may have 1 to 4096 threads");
    if (settings->iterations < 0)
        registry_complain(name, "its Iterations is negative");
    if (!is_wanted(name))
        return;
    struct suite_case *it = registry_checked(malloc(sizeof *it));
    *it = (struct suite_case){build.family, arguments, registry_checked(strdup(name)),
                              registry_checked(strdup(family_name)), settle(settings)};
    it->wire.family_index = build.family_index;
    it->wire.instance_index = build.instance_index++;
    it->wire.threads = (uint32_t)threads;
    registry_add(&(struct registry_entry){
        .name = result_name(name),
        .fn = case_run,
        .arg = it,
        .file = settings->file,
        .compiler = settings->compiler,
        .traits = settings->traits,
        .threads = it->wire.threads,
        .iterations = settings->iterations ? it->wire.iterations : 0,
        .manual_time = settings->manual_time,
        .describe = describe,
    });
}

const struct registry *suite_build(void)
{
    read_flags();
    for (size_t i = 0; i < family_count; i++) {
        build.family = families[i];
        build.family->expand(build.family->self);
        build.family_index += build.instance_index > 0;
        build.instance_index = 0;
    }
    const struct registry *registry = registry_build();
    registry_keep(is_entry_wanted);
    if (!registry->count && build.filtered && !gbench_flag_is_on("BENCHMARK_LIST_TESTS"))
        registry_refuse("no benchmark matches --benchmark_filter \"%s\"",
                        getenv("BENCHMARK_FILTER"));
    return registry;
}
