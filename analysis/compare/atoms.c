/* Interns byte strings in a uthash map. */
#include "analysis/compare/atoms.h"

#include "base/memory.h"

#include <string.h>

const struct atom *atoms_add(struct atoms *atoms, const void *bytes, size_t size)
{
    struct atom *atom;
    HASH_FIND(hh, atoms->first, bytes, (unsigned)size, atom);
    if (atom)
        return atom;
    atom = xcalloc(1, sizeof *atom + size + 1);
    atom->index = atoms->count++;
    atom->size = size;
    memcpy(atom->bytes, bytes, size);
    HASH_ADD_KEYPTR(hh, atoms->first, atom->bytes, (unsigned)size, atom);
    return atom;
}

const struct atom *atoms_add_text(struct atoms *atoms, const char *text)
{
    return atoms_add(atoms, text, strlen(text));
}

const struct atom *atoms_find(const struct atoms *atoms, const char *text)
{
    const struct atom *atom;
    HASH_FIND(hh, atoms->first, text, (unsigned)strlen(text), atom);
    return atom;
}

void atoms_sort(struct atoms *atoms, int (*compare)(const void *, const void *, void *),
                void *context)
{
    struct atom **order = xcalloc(atoms->count, sizeof *order);
    size_t count = 0;
    for (struct atom *atom = atoms->first; atom; atom = atom->hh.next)
        order[count++] = atom;
    qsort_r(order, count, sizeof *order, compare, context);
    for (size_t i = 0; i < count; i++)
        order[i]->index = i;
    free(order);
}

void atoms_free(struct atoms *atoms)
{
    struct atom *atom = atoms->first;
    HASH_CLEAR(hh, atoms->first);
    for (struct atom *next; atom; atom = next) {
        next = atom->hh.next;
        free(atom);
    }
    atoms->count = 0;
}
