/* Keeps notes in order, each text once. */
#include "base/notes.h"

#include "base/memory.h"
#include "base/secrets.h"

#include <stdarg.h>
#include <string.h>

bool notes_has(const struct notes *notes, const char *text)
{
    for (size_t i = 0; i < notes->count; i++)
        if (strcmp(notes->items[i].text, text) == 0)
            return true;
    return false;
}

/* Takes the text over. */
static void adopt(struct notes *notes, bool warning, char *text)
{
    if (notes_has(notes, text))
        free(text);
    else
        *ARRAY_PUSH(notes->items, notes->count) = (struct note){warning, text};
}

/* A note may quote a command, and ends up in files that are posted. */
__attribute__((format(printf, 1, 0))) static char *masked(const char *format, va_list args)
{
    char *plain = xvprintf(format, args), *text = secrets_mask_message(plain);
    free(plain);
    return text;
}

void notes_add(struct notes *notes, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    adopt(notes, false, masked(format, args));
    va_end(args);
}

void notes_warn(struct notes *notes, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    adopt(notes, true, masked(format, args));
    va_end(args);
}

void notes_extend(struct notes *notes, const struct notes *more)
{
    for (size_t i = 0; i < more->count; i++)
        adopt(notes, more->items[i].warning, xstrdup(more->items[i].text));
}

void notes_free(struct notes *notes)
{
    for (size_t i = 0; i < notes->count; i++)
        free(notes->items[i].text);
    free(notes->items);
    *notes = (struct notes){0};
}
