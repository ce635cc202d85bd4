/* Keeps a checksum of each file, and takes it again when the file's status has changed. */
#include "runner/process/code_files.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "runner/process/libraries.h"
#include "runner/process/process_tree.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

/* Programs whose first operand is code. Another's may be a file that it writes. */
#define RUNS_ITS_OPERAND                                                                           \
    "@(?(ba|da|k|z)sh|python|pypy|perl|ruby|node?(js)|lua?(jit)|php|java|?(g|m)awk|Rscript|julia|" \
    "tclsh|env|exec|nice|nohup|timeout|taskset|numactl|chrt|setarch|stdbuf)*([0-9.])"
#define NOT_AN_OPERAND "@(-*|+([0-9.,-])?([smh])|0x*|+([A-Za-z0-9_])=*)"

struct code_file {
    struct stat status;
    unsigned long checksum;
    bool may_go; /* a program may remove a library that it made for itself */
};

struct code_files {
    struct hash by_path;
};

static unsigned long checksum(const char *path)
{
    unsigned char chunk[1 << 16];
    unsigned long sum = 0;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return sum;
    for (ssize_t got; (got = read(fd, chunk, sizeof chunk)) > 0;)
        sum = crc32_z(sum, chunk, (size_t)got);
    close(fd);
    return sum;
}

/* NULL unless it is a file, and a new one. */
static struct code_file *add_file(struct code_files *files, const char *path, bool may_go)
{
    struct stat status;
    if (hash_find(&files->by_path, path, strlen(path)) || stat(path, &status) != 0 ||
        !S_ISREG(status.st_mode))
        return NULL;
    struct code_file *file = hash_add(&files->by_path, path, strlen(path), sizeof *file);
    *file = (struct code_file){status, checksum(path), may_go};
    return file;
}

static void add_program(struct code_files *files, const char *path, const struct strings *env)
{
    struct strings libraries = {0};
    if (add_file(files, path, false))
        libraries_list(path, env, &libraries);
    for (size_t i = 0; i < libraries.count; i++)
        add_file(files, libraries.items[i], false);
    strings_free(&libraries);
}

static void add_shell_text(struct code_files *files, const char *text, const struct strings *env);

/* `written` are names to leave out, and may be NULL. */
static void add_command(struct code_files *files, char *const *words, const struct strings *env,
                        const struct strings *written)
{
    struct strings whole_env = {0};
    if (env)
        strings_extend(&whole_env, env);
    bool runs_operand = true, is_operand = false;
    for (; runs_operand && words && *words; words++) {
        if (is_operand && words[1] && fnmatch("-*([a-z])c", *words, FNM_EXTMATCH) == 0)
            add_shell_text(files, words[1], &whole_env);
        if (fnmatch("LD_*=*", *words, 0) == 0)
            strings_add(&whole_env, *words);
        if (fnmatch(NOT_AN_OPERAND, *words, FNM_EXTMATCH) == 0)
            continue;
        if (written && strings_has(written, basename(*words)))
            break;
        char *found = file_on_path(*words, env);
        if (is_operand)
            add_program(files, *words, &whole_env);
        if (found)
            add_program(files, found, &whole_env);
        free(found);
        runs_operand = fnmatch(RUNS_ITS_OPERAND, basename(*words), FNM_EXTMATCH) == 0;
        is_operand = true;
    }
    strings_free(&whole_env);
}

/* An earlier command may write what a later one runs, as in `cc -o x x.c && ./x`. */
static void add_shell_text(struct code_files *files, const char *text, const struct strings *env)
{
    struct strings arguments = {0};
    char *copy = xstrdup(text), *commands = copy;
    for (char *command; (command = strsep(&commands, ";&|()\n"));) {
        struct strings words = {0};
        for (const char *word; (word = strtok_r(command, " \t'\"<>", &command));)
            strings_add(&words, word);
        add_command(files, words.items, env, &arguments);
        for (size_t i = 1; i < words.count; i++)
            strings_add(&arguments, basename(words.items[i]));
        strings_free(&words);
    }
    strings_free(&arguments);
    free(copy);
}

void code_files_add_command(struct code_files *files, char *const *argv, const struct strings *env)
{
    add_command(files, argv, env, NULL);
}

struct code_files *code_files_new(char *const *argv, const struct strings *env)
{
    struct code_files *files = xcalloc(1, sizeof *files);
    add_command(files, argv, env, NULL);
    return files;
}

void code_files_free(struct code_files *files)
{
    if (files)
        hash_free(&files->by_path);
    free(files);
}

static void read_words(pid_t pid, const char *name, struct strings *words)
{
    struct buffer text = process_read(pid, name);
    for (size_t at = 0; at < text.size; at += strlen(text.data + at) + 1)
        strings_add(words, text.data + at);
    buffer_free(&text);
}

/* By the name that it was started under, since its memory map hides symbolic links. */
static void add_running(struct code_files *files, pid_t pid)
{
    struct strings argv = {0}, env = {0};
    read_words(pid, "cmdline", &argv);
    read_words(pid, "environ", &env);
    char *link = xprintf("/proc/%d/cwd", pid), *folder = realpath(link, NULL);
    if (folder && argv.count && strchr(argv.items[0], '/')) {
        char *path = xprintf("%s%s%s", *argv.items[0] == '/' ? "" : folder,
                             *argv.items[0] == '/' ? "" : "/", argv.items[0]);
        add_program(files, path, &env);
        free(path);
    }
    code_files_add_loaded(files, pid);
    free(folder);
    free(link);
    strings_free(&env);
    strings_free(&argv);
}

void code_files_add_tree(struct code_files *files, pid_t root)
{
    struct process_tree tree = {.root = root};
    process_tree_update(&tree);
    for (size_t i = 0; i < tree.count; i++)
        add_running(files, tree.members[i].pid);
    process_tree_free(&tree);
}

void code_files_add_loaded(struct code_files *files, pid_t pid)
{
    struct strings paths = {0};
    process_code_files(pid, &paths);
    for (size_t i = 0; files && i < paths.count; i++) {
        char *path = paths.items[i], *replaced = strstr(path, " (deleted)");
        if (replaced)
            *replaced = '\0';
        struct code_file *file = add_file(files, path, true);
        if (file && replaced) /* before we saw the file that it loaded */
            file->status.st_size = -1;
    }
    strings_free(&paths);
}

static bool is_untouched(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino &&
           memcmp(&a->st_ctim, &b->st_ctim, sizeof a->st_ctim) == 0;
}

bool code_files_check(struct code_files *files, struct error *err)
{
    for (struct code_file *file = files ? hash_first(&files->by_path) : NULL; file;
         file = hash_next(file)) {
        const char *path = hash_key(file);
        struct stat now;
        bool there = stat(path, &now) == 0;
        if (!there && file->may_go)
            continue;
        if (!there || now.st_size != file->status.st_size ||
            (!is_untouched(&now, &file->status) && checksum(path) != file->checksum))
            return error_set(err,
                             "%s %s during the run, so results would mix two builds; run again "
                             "when the build is over, or measure a copy",
                             path, there ? "changed" : "was removed");
        file->status = now;
    }
    return true;
}
