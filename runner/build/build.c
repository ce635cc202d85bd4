/* Puts the compiler's command together, and runs it without a shell. */
#include "runner/build/build.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/secrets.h"
#include "runner/build/padding.h"
#include "runner/process/install.h"
#include "runner/process/process.h"

#include <fnmatch.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>
#include <wordexp.h>

#define DEFAULT_CC "cc -O2"
#define CPLUSPLUS "*.@(cc|cpp|cxx|c++|C)"
#define SHARED_LIBRARY "[!-]*.so*(.+([0-9]))"

static bool is_like(const char *path, const char *glob)
{
    return fnmatch(glob, path, FNM_EXTMATCH) == 0;
}

bool build_takes(const char *path)
{
    return is_like(path, "*.@(c|s|S|o|a)") || is_like(path, CPLUSPLUS) ||
           is_like(path, SHARED_LIBRARY);
}

/* Changes "{name}" to the other pair of brackets, but not "${name}". */
static char *rebracket(const char *text, const char *from, const char *to)
{
    char *copy = xstrdup(text);
    for (char *open = copy, *close;
         (open = strchr(open, from[0])) && (close = strchr(open, from[1])); open++) {
        if (open == copy || open[-1] != '$') {
            *open = to[0];
            *close = to[1];
        }
    }
    return copy;
}

/* wordexp refuses the braces of -param, so control characters stand in for them. */
bool split_words(const char *flag, const char *text, struct strings *words, struct error *err)
{
    wordexp_t found;
    char *plain = rebracket(text, "{}", "\1\2");
    int failure = wordexp(plain, &found, WRDE_NOCMD);
    free(plain);
    if (failure) {
        char *masked = secrets_mask(text);
        error_format(err,
                     "cannot split %s \"%s\" into words: it is run without a shell; for one, write "
                     "sh -c '...'",
                     flag, masked);
        free(masked);
        return false;
    }
    for (size_t i = 0; i < found.we_wordc; i++)
        strings_adopt(words, rebracket(found.we_wordv[i], "\1\2", "{}"));
    wordfree(&found);
    return words->count > 0 || error_set(err, "%s is empty", flag);
}

/* Libraries that were named in -cc wait until after the sources, where the linker needs them. */
static bool split_cc(const char *cc, struct strings *command, struct strings *libraries,
                     struct error *err)
{
    struct strings words = {0};
    bool ok = split_words("-cc", cc, &words, err);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        bool library = i > 0 && (is_like(word, "-l?*") || is_like(word, "[!-]*.a") ||
                                 is_like(word, SHARED_LIBRARY));
        strings_add(library ? libraries : command, word);
    }
    strings_free(&words);
    return ok;
}

/* Without these, a library that was linked from the user's folder would load from the system's. */
static void add_run_paths(struct strings *command)
{
    for (size_t i = 1, count = command->count; i < count; i++) {
        char *word = xstrdup(command->items[i]), *folder = NULL;
        if (strcmp(command->items[i - 1], "-L") == 0)
            folder = realpath(word, NULL);
        else if (is_like(word, "-L?*"))
            folder = realpath(word + 2, NULL);
        else if (is_like(word, SHARED_LIBRARY))
            folder = realpath(dirname(word), NULL);
        if (folder)
            strings_add_all(command,
                            (const char *[]){"-Xlinker", "-rpath", "-Xlinker", folder, NULL});
        free(folder);
        free(word);
    }
}

static bool add_sources(struct strings *command, char *const *files, bool *cplusplus,
                        struct error *err)
{
    for (; *files; files++) {
        if (access(*files, R_OK) != 0)
            return error_errno(err, "cannot read %s", *files);
        *cplusplus |= is_like(*files, CPLUSPLUS);
        strings_adopt(command, xprintf("%s%s", **files == '@' ? "./" : "", *files));
    }
    return true;
}

/* The real Google Benchmark would bring its own main, or find its symbols taken. */
static void add_libraries(struct strings *command, char *const *words)
{
    for (; words && *words; words++)
        if (!is_like(*words, "-lbenchmark?(_main)"))
            strings_add(command, *words);
}

static bool compose(const struct build *build, const char *output, struct strings *command,
                    struct error *err)
{
    struct strings libraries = {0};
    bool cplusplus = false;
    char *include = install_path("include", err), *library = install_path("lib/libcperf.a", err);
    char *gbench_include = install_path("include/cperf-gbench", err);
    char *gbench_main = install_path("lib/libcperf-gbench-main.a", err);
    bool ok = include && library && gbench_include && gbench_main &&
              split_cc(build->cc ? build->cc : DEFAULT_CC, command, &libraries, err);
    /* --as-needed would drop a library of benchmarks, or an allocator that the hooks hide. */
    if (ok)
        strings_add_all(command, (const char *[]){"-g", "-I", include, "-I", gbench_include, "-o",
                                                  output, "-Wl,--no-as-needed", NULL});
    ok = ok && add_sources(command, build->files, &cplusplus, err);
    if (ok) {
        strings_add_all(command, (const char *[]){"-x", "none", NULL}); /* ends a -x c++ in -cc */
        add_libraries(command, libraries.items);
        add_libraries(command, build->link_args);
        add_run_paths(command);
        if (cplusplus)
            strings_add(command, gbench_main);
        strings_add_all(command, (const char *[]){library, "-pthread", "-Wl,--as-needed,--build-id",
                                                  "-lm", cplusplus ? "-lstdc++" : NULL, NULL});
    }
    strings_free(&libraries);
    free(gbench_main);
    free(gbench_include);
    free(library);
    free(include);
    return ok;
}

static void show(const struct build *build, const struct strings *command)
{
    struct buffer line = {0};
    buffer_puts(&line, "+");
    for (size_t i = 0; i < command->count; i++) {
        const char *word = command->items[i];
        const char *quote = is_like(word, "+([[:alnum:]_./,:=+@%-])") ? "" : "'";
        buffer_printf(&line, " %s", quote);
        for (; *word; word++)
            buffer_printf(&line, *word == '\'' ? "'\\'%c" : "%c", *word);
        buffer_puts(&line, quote);
    }
    char *masked = secrets_mask(buffer_text(&line));
    build->echo(masked);
    free(masked);
    buffer_free(&line);
}

bool build_check_output(const char *path, struct error *err)
{
    enum file_content content = file_content(path);
    return content == FILE_NOTHING || content == FILE_ELF ||
           error_set(err,
                     "the program would overwrite %s, which is not an earlier build; remove that, "
                     "or name another place with -o",
                     path);
}

static char *output_path(const struct build *build, struct error *err)
{
    if (build->output)
        return build_check_output(build->output, err) ? xstrdup(build->output) : NULL;
    char *folder = temp_dir_new(err);
    if (!folder)
        return NULL;
    const char *slash = strrchr(build->files[0], '/'), *name = slash ? slash + 1 : build->files[0];
    int stem = (int)strcspn(name, ".");
    char *path = xprintf("%s/%.*s", folder, stem ? stem : 5, stem ? name : "bench");
    free(folder);
    return path;
}

/* A compiler that is killed leaves its temporary files, so they get a folder that goes with us. */
static bool compile(const struct strings *command, struct strings *env, int log_fd,
                    struct error *err)
{
    char *folder = temp_dir_new(err);
    if (!folder)
        return false;
    strings_adopt(env, xprintf("TMPDIR=%s", folder));
    bool ok = process_run(
        &(struct spawn){.argv = command->items, .env = env, .out_fd = log_fd, .err_fd = log_fd},
        err);
    remove_tree(folder);
    free(folder);
    return ok;
}

struct program *build_program(const struct build *build, const struct strings *env,
                              uint64_t timeout_ns, struct error *err)
{
    struct strings command = {0}, build_env = {0};
    struct program *program = NULL;
    char *output = output_path(build, err);
    char *links = output && build->padded ? padding_prepare(&build_env, err) : NULL;
    if (output && (links || !build->padded) && compose(build, output, &command, err)) {
        if (build->echo)
            show(build, &command);
        if (compile(&command, &build_env, build->log_fd, err))
            program = program_new(output, NULL, env, timeout_ns, err);
        else
            error_prepend(err, "cannot build %s", build->files[0]);
    }
    if (program)
        program->build_command = secrets_mask(build->cc ? build->cc : DEFAULT_CC);
    if (program && links)
        padding_collect(links, program->path, false, &program->padded);
    remove_tree(links);
    free(links);
    strings_free(&build_env);
    strings_free(&command);
    free(output);
    return program;
}
