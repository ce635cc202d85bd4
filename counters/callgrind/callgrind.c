/* Valgrind's options, and the dumps and logs in a run's directory. */
#include "counters/callgrind/callgrind.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "base/memory.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LOG_MAX_BYTES = 64 << 20 };

struct callgrind {
    char *dir, *version;
    unsigned dumps;
};

static const char *const common_options[] = {
    "valgrind",
    "--tool=callgrind",
    "--command-line-only=yes",
    "--quiet",
    "--sigill-diagnostics=yes",
    "--vgdb=no",
    "--fair-sched=try", /* threads run one at a time, and one that spins must not starve the rest */
    "--max-threads=4200",
    "--run-libc-freeres=no",
    "--run-cxx-freeres=no",
    "--dump-instr=yes",
    "--dump-line=no",
    "--collect-jumps=yes",
    "--skip-plt=no",
    "--compress-pos=no",
    "--compress-strings=no",
    NULL,
};

static const char *const miss_options[] = {
    "--branch-sim=yes",
    "--cache-sim=yes",
    ("--I1=" CALLGRIND_L1),
    ("--D1=" CALLGRIND_L1),
    ("--LL=" CALLGRIND_LAST_LEVEL),
    NULL,
};

static const char *const on_request_options[] = {"--instr-atstart=no", NULL};

/* A child starts with a copy of its parent's counts, and an exec discards them. */
static const char *const whole_tree_options[] = {
    "--trace-children=yes",
    "--dump-before=fork",
    "--dump-before=fork@*",
    "--dump-before=_Fork",
    "--dump-before=vfork",
    "--dump-before=posix_spawn*",
    "--dump-before=clone",
    "--dump-before=execve",
    "--dump-before=fexecve",
    "--dump-before=execveat",
    NULL,
};

bool callgrind_installed(struct error *err)
{
    char *path = file_on_path("valgrind");
    bool found = path;
    free(path);
    return found || error_set(err, "valgrind is not on PATH; install the package valgrind");
}

struct callgrind *callgrind_new(struct error *err)
{
    if (!callgrind_installed(err))
        return NULL;
    char *dir = temp_dir_new(err);
    if (!dir)
        return NULL;
    struct callgrind *callgrind = xcalloc(1, sizeof *callgrind);
    callgrind->dir = dir;
    return callgrind;
}

void callgrind_free(struct callgrind *callgrind)
{
    if (!callgrind)
        return;
    remove_tree(callgrind->dir);
    free(callgrind->dir);
    free(callgrind->version);
    free(callgrind);
}

const char *callgrind_dir(const struct callgrind *callgrind)
{
    return callgrind->dir;
}

const char *callgrind_version(const struct callgrind *callgrind)
{
    return callgrind->version;
}

/* Valgrind expands % in these names. */
static void add_file_option(struct strings *words, const char *option, const char *dir,
                            const char *name)
{
    struct buffer word = {0};
    buffer_printf(&word, "%s=", option);
    for (const char *at = dir; *at; at++)
        buffer_append(&word, *at == '%' ? "%%" : at, *at == '%' ? 2 : 1);
    buffer_printf(&word, "/%s.%%p", name);
    strings_adopt(words, buffer_take(&word));
}

void callgrind_command(const struct callgrind *callgrind, enum callgrind_scope scope, bool misses,
                       struct strings *words, struct strings *env)
{
    strings_add_all(words, common_options);
    strings_add_all(words, scope == CALLGRIND_ON_REQUEST ? on_request_options : whole_tree_options);
    if (misses)
        strings_add_all(words, miss_options);
    add_file_option(words, "--callgrind-out-file", callgrind->dir, "dump");
    add_file_option(words, "--log-file", callgrind->dir, "log");
    strings_add(words, "--");
    strings_add(env, "DEBUGINFOD_URLS=");
}

static void remember_version(struct callgrind *callgrind, const char *dump)
{
    static const char key[] = "\ncreator: callgrind-";
    const char *at = callgrind->version ? NULL : strstr(dump, key);
    if (at) {
        at += strlen(key);
        callgrind->version = xprintf("valgrind-%.*s", (int)strcspn(at, "\n"), at);
    }
}

bool callgrind_next_dump(struct callgrind *callgrind, pid_t pid, struct strings *objects,
                         struct callgrind_dump *dump, struct error *err)
{
    char *path = xprintf("%s/dump.%d.%u", callgrind->dir, pid, ++callgrind->dumps);
    struct buffer text = {0};
    bool ok = file_read(path, CALLGRIND_DUMP_MAX_BYTES, &text, err) &&
              callgrind_dump_parse(buffer_text(&text), text.size, objects, dump, err);
    remember_version(callgrind, buffer_text(&text));
    unlink(path);
    buffer_free(&text);
    free(path);
    return ok;
}

static struct strings list_files(const struct callgrind *callgrind, const char *pattern)
{
    struct strings paths = {0};
    DIR *dir = opendir(callgrind->dir);
    for (const struct dirent *entry; dir && (entry = readdir(dir));)
        if (fnmatch(pattern, entry->d_name, 0) == 0)
            strings_adopt(&paths, xprintf("%s/%s", callgrind->dir, entry->d_name));
    if (dir)
        closedir(dir);
    return paths;
}

void callgrind_save_dumps(struct callgrind *callgrind)
{
    struct strings paths = list_files(callgrind, "dump.*.*");
    for (size_t i = 0; i < paths.count; i++) {
        char *saved = xprintf("%s/dump-%u", callgrind->dir, ++callgrind->dumps);
        rename(paths.items[i], saved);
        free(saved);
    }
    strings_free(&paths);
}

static bool visit_dump(const char *path, callgrind_visitor *visit, void *context, struct error *err)
{
    struct buffer text = {0};
    struct strings objects = {0};
    struct callgrind_dump dump = {0};
    bool ok = file_read(path, CALLGRIND_DUMP_MAX_BYTES, &text, err);
    if (ok && !text.size)
        ok = error_set(err, "a process was killed, or still ran when the command ended");
    ok = ok && callgrind_dump_parse(text.data, text.size, &objects, &dump, err);
    if (ok) {
        callgrind_dump_correct(&dump);
        visit(context, &dump, &objects);
    }
    callgrind_dump_free(&dump);
    strings_free(&objects);
    buffer_free(&text);
    return ok;
}

bool callgrind_each_dump(const struct callgrind *callgrind, callgrind_visitor *visit, void *context,
                         struct error *err)
{
    struct strings paths = list_files(callgrind, "dump*");
    bool ok = paths.count || error_set(err, "valgrind could not run the command");
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = visit_dump(paths.items[i], visit, context, err);
    strings_free(&paths);
    return ok;
}

/* Signs in valgrind's log, the most telling first, and what they mean. */
static const struct {
    const char *sign, *cause;
} faults[] = {
    {"unhandled instruction bytes: 0x62 ",
     "valgrind lacks AVX-512 instructions; build with -mno-avx512f, or use a machine with a PMU"},
    {"unhandled instruction",
     "valgrind lacks an instruction that the program runs; build for an older CPU, such as "
     "-march=x86-64-v3, or use a machine with a PMU"},
    {"debuginfo reader",
     "valgrind cannot read the debug information of a file that the program loads; build that "
     "file with -gdwarf-4"},
    {"out of memory", "valgrind ran out of memory"},
    {"the 'impossible' happened", "valgrind crashed"},
    {"Assertion '", "valgrind crashed"},
};

bool callgrind_log_has_fault(const char *log, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        if (strstr(log, faults[i].sign)) {
            error_format(err, "%s", faults[i].cause);
            return true;
        }
    }
    return false;
}

bool callgrind_gave_up(const struct callgrind *callgrind, struct error *err)
{
    struct strings paths = list_files(callgrind, "log.*[0-9]");
    bool found = false;
    for (size_t i = 0; i < paths.count && !found; i++) {
        struct buffer log = {0};
        struct error ignored;
        found = file_read(paths.items[i], LOG_MAX_BYTES, &log, &ignored) &&
                callgrind_log_has_fault(buffer_text(&log), err);
        buffer_free(&log);
    }
    strings_free(&paths);
    return found;
}
