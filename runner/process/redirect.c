/* A path that stayed in the work tree would give both sides the user's own build. */
#include "runner/process/redirect.h"

#include "base/file.h"
#include "base/memory.h"

#include <unistd.h>

char *redirect_twin(const struct redirect *redirect, const char *path)
{
    const char *slash = strrchr(path, '/'), *tree = redirect->work_tree;
    char *above = slash ? xstrndup(path, (size_t)(slash + 1 - path)) : xstrdup(".");
    char *real = realpath(above, NULL), *twin = NULL;
    if (real && starts_with(real, tree) && strchr("/", real[strlen(tree)]))
        twin = xprintf("%s%s/%s", redirect->root, real + strlen(tree), basename(path));
    free(real);
    free(above);
    return twin;
}

/* Adds the ways to write a folder, and for each what replaces it. */
static void add_spellings(const char *folder, const char *twin, struct strings *from,
                          struct strings *to)
{
    static const char *const homes[] = {"~", "$HOME", "${HOME}"};
    const char *home = getenv("HOME");
    if (folder[0] != '/' || !folder[1])
        return;
    strings_add(from, folder);
    if (home && *home && starts_with(folder, home) && folder[strlen(home)] == '/')
        for (size_t i = 0; i < COUNT_OF(homes); i++)
            strings_adopt(from, xprintf("%s%s", homes[i], folder + strlen(home)));
    while (to->count < from->count)
        strings_add(to, twin);
}

/* Whether the text starts with that path, and not with a longer name. */
static bool starts_with_path(const char *text, const char *path)
{
    return starts_with(text, path) && strchr("/" BETWEEN_PATHS, text[strlen(path)]);
}

char *redirect_text(const struct redirect *redirect, const char *text)
{
    if (!redirect)
        return xstrdup(text);
    struct strings from = {0}, to = {0};
    const char *here = getenv("PWD"); /* it may lead through a link */
    add_spellings(redirect->work_tree, redirect->root, &from, &to);
    if (here && file_same(here, "."))
        add_spellings(here, redirect->folder, &from, &to);
    struct buffer out = {0};
    for (bool in_path = false; *text;) {
        size_t i = 0;
        while (i < from.count && (in_path || !starts_with_path(text, from.items[i])))
            i++;
        bool found = i < from.count;
        in_path = (in_path || *text == '/' || *text == '.') && !strchr(BETWEEN_PATHS, *text);
        buffer_append(&out, found ? to.items[i] : text, found ? strlen(to.items[i]) : 1);
        text += found ? strlen(from.items[i]) : 1;
    }
    strings_free(&from);
    strings_free(&to);
    return buffer_take(&out);
}

static char *from_folder(const struct redirect *redirect, const char *path)
{
    return *path == '/'
               ? xstrdup(path)
               : xprintf("%s/%s", redirect->folder, path + (starts_with(path, "./") ? 2 : 0));
}

char *redirect_word(const struct redirect *redirect, const char *word)
{
    char *led = redirect_text(redirect, word);
    if (!redirect || strcmp(led, word) != 0 || !(*word == '/' || starts_with(word, "../")))
        return led;
    char *own = from_folder(redirect, word), *other = NULL;
    if (*word == '/' || access(own, F_OK) != 0)
        other = redirect_twin(redirect, word);
    if (!other && *word != '/' && access(own, F_OK) != 0)
        other = realpath(word, NULL);
    free(own);
    free(other ? led : NULL);
    return other ? other : led;
}

char *redirect_path(const struct redirect *redirect, const char *word)
{
    if (!redirect)
        return xstrdup(word);
    char *led = redirect_word(redirect, word), *path = from_folder(redirect, led);
    free(led);
    return path;
}

char *redirect_program(const struct redirect *redirect, const char *word, const struct strings *env)
{
    char *named = strchr(word, '/') ? redirect_path(redirect, word) : xstrdup(word);
    char *found = file_on_path(named, env);
    free(named);
    /* A link from elsewhere, as in ~/bin, may lead into the work tree. */
    char *real = found && redirect ? realpath(found, NULL) : NULL;
    char *twin = real ? redirect_twin(redirect, real) : NULL;
    bool built = twin && access(twin, X_OK) == 0;
    free(real);
    free(built ? found : twin);
    return built ? twin : found;
}

static void redirect_search_path(const struct redirect *redirect, const char *name,
                                 struct strings *env)
{
    const char *value = getenv(name);
    char *copy = value && *value ? xstrdup(value) : NULL, *rest = copy;
    struct buffer led = {0};
    bool differs = false;
    for (const char *entry; (entry = strsep(&rest, ":"));) {
        char *inside = xprintf("%s/.", *entry ? entry : ".");
        char *twin = redirect_twin(redirect, inside);
        if (twin)
            twin[strlen(twin) - 2] = '\0';
        else /* a folder that only the build will make */
            twin = *entry == '/' ? redirect_text(redirect, entry) : from_folder(redirect, entry);
        if (strcmp(twin, entry) != 0) {
            buffer_printf(&led, "%s:", twin);
            differs = true;
        }
        buffer_printf(&led, "%s%s", entry, rest ? ":" : "");
        free(twin);
        free(inside);
    }
    if (differs)
        strings_adopt(env, xprintf("%s=%s", name, led.data));
    buffer_free(&led);
    free(copy);
}

void redirect_search_paths(const struct redirect *redirect, struct strings *env)
{
    static const char *const names[] = {"PATH", "LD_LIBRARY_PATH", "PYTHONPATH"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        redirect_search_path(redirect, names[i], env);
}
