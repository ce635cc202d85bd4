/*
 * Initialize and RunSpecifiedBenchmarks. A suite that is started by hand runs `cperf run` on
 * itself, waits for it, and goes on with its main.
 */
#include "harness/gbench/flags.h"
#include "harness/gbench/suite.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

struct word_list {
    char **items;
    size_t count;
};

static struct word_list cperf_words; /* the program's name, then cperf's flags */

static char *start_folder;

/* Before the initializers of the suite's own variables. */
__attribute__((constructor(101))) static void note_start_folder(void)
{
    start_folder = getcwd(NULL, 0);
}

static void add_word(struct word_list *list, const char *word)
{
    list->items = registry_grown(list->items, list->count, sizeof *list->items);
    list->items[list->count++] = registry_checked(strdup(word));
}

/* How many words, from this one on, are a flag of `cperf run`. Two dashes leave it to the suite. */
static int cperf_flag_words(const char *word)
{
    static const char *const flags[] = {"-bench=",
                                        "-skip=",
                                        "-list=",
                                        "-benchtime=",
                                        "-count=",
                                        "-cpu=",
                                        "-benchmem",
                                        "-timeout=",
                                        "-failfast",
                                        "-shuffle=",
                                        "-shard=",
                                        "-pin=",
                                        "-pkg=",
                                        "-run=",
                                        "-v",
                                        "-counters=",
                                        "-counter-source=",
                                        "-cpuprofile=",
                                        "-profile-hz=",
                                        "-profile-event=",
                                        "-countprofile=",
                                        "-memprofile=",
                                        "-memprofilerate=",
                                        "-memstats",
                                        "-single=",
                                        "-help",
                                        "-version"};
    size_t length = strcspn(word, "=");
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        if (strcspn(flags[i], "=") == length && strncmp(word, flags[i], length) == 0)
            return flags[i][length] && !word[length] ? 2 : 1;
    return 0;
}

void cperf_gbench_help_(void)
{
    puts("A Google Benchmark suite that cperf runs. It takes the flags of `cperf run -help`, and:\n"
         "  --benchmark_filter=REGEXP        --benchmark_list_tests\n"
         "  --benchmark_min_time=0.5s|100x   --benchmark_min_warmup_time=SECONDS\n"
         "  --benchmark_repetitions=N        --benchmark_dry_run\n"
         "  --benchmark_format=console|json  --benchmark_out=FILE\n"
         "  --benchmark_time_unit=ns|us|ms|s --benchmark_context=KEY=VALUE,...\n"
         "  --benchmark_report_aggregates_only --benchmark_display_aggregates_only");
}

void cperf_gbench_set_flag_(const char *name, const char *value)
{
    setenv(name, value, 1);
}

void cperf_gbench_initialize_(int *argc, char **argv, void (*print_help)(void))
{
    int kept = *argc > 0;
    if (!cperf_words.count)
        add_word(&cperf_words, kept ? argv[0] : program_invocation_name);
    for (int i = 1, taken = 0; i < *argc; i++) {
        taken = taken > 1 ? taken - 1 : cperf_flag_words(argv[i]);
        if (taken) {
            add_word(&cperf_words, argv[i]);
        } else if (print_help && strcmp(argv[i], "--help") == 0) {
            print_help();
            exit(0);
        } else if (!gbench_flag_export(argv[i]) && strncmp(argv[i], "--v=", 4) != 0) {
            argv[kept++] = argv[i];
        }
    }
    if (kept < *argc)
        argv[kept] = NULL;
    *argc = kept;
}

/* The suite's own arguments, for its workers. Main may have taken them out of argv by now. */
static void add_own_arguments(struct word_list *list)
{
    FILE *file = fopen("/proc/self/cmdline", "re");
    char *word = NULL, variable[64];
    size_t room = 0;
    add_word(list, "--");
    for (int i = 0, taken = 0; file && getdelim(&word, &room, '\0', file) > 0; i++) {
        taken = taken > 1 ? taken - 1 : cperf_flag_words(word);
        if (i > 0 && !taken && !gbench_flag_parse(word, variable))
            add_word(list, word);
    }
    free(word);
    if (file)
        fclose(file);
}

/*
 * Each worker runs main anew, so it must start where this process did. As in the library,
 * --benchmark_out is relative to the folder that main has moved to.
 */
static void return_to_start(void)
{
    const char *out = gbench_flag_text("BENCHMARK_OUT");
    char *here = getcwd(NULL, 0), *path;
    if (!here || !start_folder || strcmp(here, start_folder) == 0 || chdir(start_folder) != 0)
        return;
    if (out && *out != '/' && asprintf(&path, "%s/%s", here, out) >= 0)
        setenv("BENCHMARK_OUT", path, 1);
}

/* Returns the exit status. The supervisor takes SIGTERM if this process ends first. */
static int run_supervisor(void)
{
    add_own_arguments(&cperf_words);
    fflush(NULL);
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        return_to_start();
        setenv(GBENCH_DIRECT_VARIABLE, "1", 1);
        if (getppid() == parent)
            hand_over((int)cperf_words.count, cperf_words.items);
        _exit(1);
    }
    int status;
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) {
        perror("Cannot run cperf");
        return 1;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int list_cases(const struct registry *registry)
{
    for (size_t i = 0; i < registry->count; i++) {
        const struct registry_entry *entry = &registry->entries[i];
        puts(entry->describe ? ((const struct suite_case *)entry->arg)->name : entry->name);
    }
    return 0;
}

static int run_by_hand(const struct registry *registry)
{
    if (registry->problem) {
        fprintf(stderr, "Error: %s\n", registry->problem);
        return 1;
    }
    if (gbench_flag_is_on("BENCHMARK_LIST_TESTS"))
        return list_cases(registry);
    if (!cperf_words.count)
        add_word(&cperf_words, program_invocation_name);
    if (asks_for_single((int)cperf_words.count, cperf_words.items))
        return run_single((int)cperf_words.count, cperf_words.items, registry);
    return run_supervisor();
}

size_t cperf_gbench_run_(void)
{
    static bool has_run;
    if (has_run) {
        fputs("Error: under cperf, a program may call RunSpecifiedBenchmarks only once\n", stderr);
        exit(1);
    }
    has_run = true;
    int fd = take_channel();
    const struct registry *registry = suite_build();
    int status = fd >= 0 ? serve_supervisor(fd, registry) : run_by_hand(registry);
    if (status != 0)
        exit(status);
    return registry->count;
}
