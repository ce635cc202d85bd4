/* Knows a harness by a string that it needs at run time, which stripping and LTO therefore keep. */
#include "runner/target/harness_check.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "runner/process/libraries.h"
#include "runner/process/process_tree.h"

#include <elf.h>

#define GO_TEST_MARK "test.benchtime"
#define GO_MARK "\xff Go buildinf:"

#define FIRST_LOOK (50 * MILLISECOND) /* at what a wrapper has started; later ones are rarer */
#define UNLIKELY_GRACE (2 * SECOND)

enum harness {
    HARNESS_LINKED,
    HARNESS_SCRIPT,   /* or a file that cannot be judged: running it will tell */
    HARNESS_UNLIKELY, /* it could only get one from dlopen or exec */
    HARNESS_ABSENT,
};

/* The advice has the program's path between its two halves. */
static const struct other_harness {
    const char *mark, *noun, *before, *after;
} other_harnesses[] = {
    {"benchmark_filter", "a Google Benchmark program",
     "cperf run on its source files, or a build with `pkg-config cperf-gbench` or CMake's "
     "cperf::benchmark in place of the library. For its times alone: ",
     " --benchmark_format=json > results.json && cperf convert gbench results.json"},
    {"CRITERION_HOME", "a Criterion benchmark", "",
     " --bench && cperf convert criterion target/criterion"},
    {"RUST_TEST_THREADS", "a Rust test binary", "",
     " --bench > results.txt && cperf convert libtest results.txt"},
    {GO_TEST_MARK, "a Go test binary", "cperf ab OLD.test ", ""},
};

/* As a dynamic symbol table spells the calls that bring in other code. */
static const char *const loading_calls[] = {"dlopen", "dlmopen", "execl",  "execlp", "execle",
                                            "execv",  "execvp",  "execve", "execvpe"};

static bool has(const struct buffer *bytes, const char *text)
{
    return memmem(buffer_text(bytes), bytes->size, text, strlen(text));
}

static bool may_load_code(const struct buffer *bytes)
{
    bool found = false;
    for (size_t i = 0; !found && i < COUNT_OF(loading_calls); i++) {
        const char *call = loading_calls[i];
        found = memmem(buffer_text(bytes), bytes->size, call, strlen(call) + 1);
    }
    /* These languages' own libraries have such calls, used or not. */
    return found && !has(bytes, "RUST_BACKTRACE") && !has(bytes, GO_MARK);
}

/* Fails for a file that was cut short too: running that gives the better message. */
static bool read_code(const char *path, struct buffer *bytes)
{
    buffer_clear(bytes);
    return file_content(path) == FILE_ELF && file_read(path, SIZE_MAX / 2, bytes, IGNORE_ERROR) &&
           bytes->size >= sizeof(Elf64_Ehdr) &&
           ((const Elf64_Ehdr *)bytes->data)->e_shoff <= bytes->size;
}

struct harness_marks {
    enum harness harness;
    const struct other_harness *other;
};

static void look_at(const struct buffer *bytes, struct harness_marks *marks)
{
    if (has(bytes, WIRE_FD_VARIABLE))
        marks->harness = HARNESS_LINKED;
    for (size_t i = 0; marks->harness != HARNESS_LINKED && i < COUNT_OF(other_harnesses); i++)
        if (!marks->other && has(bytes, other_harnesses[i].mark))
            *marks = (struct harness_marks){HARNESS_ABSENT, &other_harnesses[i]};
}

static void look_at_all(const struct strings *paths, struct harness_marks *marks)
{
    struct buffer bytes = {0};
    for (size_t i = 0; marks->harness != HARNESS_LINKED && i < paths->count; i++)
        if (read_code(paths->items[i], &bytes))
            look_at(&bytes, marks);
    buffer_free(&bytes);
}

static void advise(const char *path, const struct other_harness *other, struct error *err)
{
    const char *here = strchr(path, '/') ? "" : "./";
    if (other)
        error_format(err, "%s is %s, without cperf's harness. Try: %s%s%s%s", path, other->noun,
                     other->before, here, path, other->after);
    else
        error_format(
            err,
            "%s is not a cperf benchmark program: it is not linked with libcperf. To "
            "measure it as a whole, give it as -cmd to ab or explain, or run cperf exec -- %s%s",
            path, here, path);
}

/* Leaves the advice in `err`. */
static enum harness examine(const char *path, const struct strings *env, struct error *err)
{
    struct buffer bytes = {0};
    struct strings libraries = {0};
    struct harness_marks marks = {read_code(path, &bytes) ? HARNESS_ABSENT : HARNESS_SCRIPT, NULL};
    look_at(&bytes, &marks);
    if (marks.harness == HARNESS_ABSENT) {
        enum linkage linkage = libraries_list(path, env, &libraries);
        if (linkage == LINKAGE_BROKEN)
            marks.harness = HARNESS_SCRIPT; /* the loader will say what is missing */
        else if (linkage == LINKAGE_DYNAMIC && !marks.other && may_load_code(&bytes))
            marks.harness = HARNESS_UNLIKELY;
        look_at_all(&libraries, &marks);
    }
    advise(path, marks.other, err);
    strings_free(&libraries);
    buffer_free(&bytes);
    return marks.harness;
}

/* Fails if the process, or a descendant, runs another harness. */
static bool check_tree(pid_t root, struct error *err)
{
    struct process_tree tree = {.root = root};
    bool ok = true;
    process_tree_update(&tree);
    for (size_t i = 0; ok && i < tree.count; i++) {
        struct strings paths = {0};
        process_code_files(tree.members[i].pid, &paths);
        struct harness_marks marks = {HARNESS_ABSENT, NULL};
        look_at_all(&paths, &marks);
        ok = marks.harness == HARNESS_LINKED || !marks.other;
        if (!ok)
            advise(paths.items[0], marks.other, err);
        strings_free(&paths);
    }
    process_tree_free(&tree);
    return ok;
}

struct first_start {
    struct channel *channel;
    uint64_t next_look_ns;
    bool refused;
    struct error advice;
};

static void look_behind_wrapper(void *context)
{
    struct first_start *start = context;
    struct supervision *waits = start->channel->supervision;
    if (waits->waited_ns < start->next_look_ns)
        return;
    start->next_look_ns *= 2;
    if (!check_tree(start->channel->pid, &start->advice)) {
        start->refused = true;
        waits->timeout_ns = 1;
    }
}

bool harness_greet(struct channel *channel, const struct spawn *spawn, const char *path,
                   struct error *err)
{
    struct first_start start = {.channel = channel, .next_look_ns = FIRST_LOOK};
    enum harness harness = examine(path, spawn->env, &start.advice);
    struct supervision *waits = channel->supervision;
    uint64_t timeout_ns = waits->timeout_ns;
    start.refused = harness >= HARNESS_UNLIKELY;
    waits->timeout_ns = start.refused ? UNLIKELY_GRACE : timeout_ns;
    waits->poll = harness == HARNESS_LINKED ? NULL : look_behind_wrapper;
    waits->context = &start;
    bool ok = harness != HARNESS_ABSENT && channel_open(channel, spawn, err);
    waits->timeout_ns = timeout_ns;
    waits->poll = NULL;
    waits->context = NULL;
    if (ok)
        return true;
    return start.refused ? error_set(err, "%s", start.advice.text)
                         : error_wrap(err, "%s does not start as a cperf benchmark program", path);
}

bool harness_is_go_test(const char *path)
{
    struct buffer bytes = {0};
    bool is = read_code(path, &bytes) && has(&bytes, GO_MARK) && has(&bytes, GO_TEST_MARK);
    buffer_free(&bytes);
    return is;
}
