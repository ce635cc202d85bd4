/*
 * A flag whose value was forgotten takes the next word, as in `-cpuprofile a.c b.c`. That must not
 * cost the user a.c.
 */
#include "cli/common/outputs.h"

#include "base/file.h"
#include "cli/common/values.h"
#include "runner/build/build.h"

#include <fnmatch.h>

#define REMEDY "name the file to write"

static bool is_missing(const char *text)
{
    return !*text || *text == '-';
}

bool flag_output_folder(const char *text, void *field, struct error *err)
{
    return is_missing(text) ? error_set(err, "name the directory to write in")
                            : flag_text(text, field, err);
}

bool flag_program_output(const char *text, void *field, struct error *err)
{
    if (is_missing(text))
        return error_set(err, REMEDY);
    if (build_takes(text) || fnmatch("*.@(h|hh|hpp|hxx)", text, FNM_EXTMATCH) == 0)
        return error_set(err, "that is the name of a source file or a library; " REMEDY);
    return flag_text(text, field, err);
}

bool flag_output(const char *text, void *field, struct error *err)
{
    if (!flag_program_output(text, field, err))
        return false;
    enum file_content content = file_content(text);
    return (content != FILE_ELF && content != FILE_SCRIPT) ||
           error_set(err, "that would overwrite a program; " REMEDY);
}
