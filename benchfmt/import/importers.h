/* The harnesses whose results can be imported. */
#pragma once

#include "benchfmt/import/import.h"

struct importer {
    const char *name;
    /* NULL for Criterion, which saves a tree of files. */
    bool (*parse)(struct import *import, const char *data, size_t size, struct error *err);
    const char *expects;
};

/* NULL, with an error, for an unknown name. */
const struct importer *importer_find(const char *name, struct error *err);

/* Adds the lines and notes of a path, or of standard input for "-". Fails if it has no result. */
bool importer_read(const struct importer *importer, const char *path, struct import *import,
                   struct error *err);
