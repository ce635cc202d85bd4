/* Writes old.txt and new.txt, with the same names in both, so that benchstat compares them. */
#include "cli/ab/save.h"

#include "base/file.h"
#include "base/memory.h"
#include "report/results.h"
#include "runner/target/machine.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static char *path_of(const char *directory, int side)
{
    return xprintf("%s/%s.txt", directory, side_name(side));
}

bool save_check(const char *directory, struct error *err)
{
    bool ok = true;
    for (const char *end = directory; ok && *end;) {
        end = strchrnul(end + 1, '/');
        char *folder = xstrndup(directory, (size_t)(end - directory));
        ok = mkdir(folder, 0777) == 0 || errno == EEXIST ||
             error_errno(err, "cannot make %s", folder);
        free(folder);
    }
    for (int side = OLD; ok && side < SIDES; side++) {
        char *path = path_of(directory, side);
        ok = file_check_writable(path, err);
        free(path);
    }
    return ok;
}

static void put_pairs(const struct comparison *comparison, const struct match *match, int side,
                      struct results_file *file, struct buffer *out)
{
    struct buffer name = {0};
    buffer_puts(&name, comparison->name);
    if (match->shares_base)
        buffer_printf(&name, "/%s-vs-%s", match->labels[OLD], strchr(match->labels[NEW], '=') + 1);
    if (comparison->threads > 1)
        buffer_printf(&name, "-%u", comparison->threads);
    for (size_t i = 0; comparison->status == COMPARED && i < comparison->pair_count; i++) {
        struct result line = comparison->pairs[i].sides[side];
        line.name = name.data;
        results_line(file, &line, out);
    }
    buffer_free(&name);
}

bool save_results(const struct ab *ab, struct error *err)
{
    size_t cpu_values = ab->run.with_cpu ? ab->request->run.cpus.count : 1;
    bool ok = true;
    for (int side = OLD; ok && side < SIDES; side++) {
        struct buffer out = {0};
        struct header header = {0};
        struct results_file file = {0};
        machine_header(&header, ab->request->run.pkg);
        ab->sides.programs[side]->type->describe(ab->sides.programs[side], &header);
        header_format(&header, true, &out);
        header_free(&header);
        for (size_t i = 0; i < ab->run.count; i++)
            put_pairs(&ab->run.comparisons[i], &ab->matches.items[i / cpu_values], side, &file,
                      &out);
        char *path = path_of(ab->request->save, side);
        ok = file_write(path, out.data, out.size, err);
        free(path);
        results_file_free(&file);
        buffer_free(&out);
    }
    return ok;
}
