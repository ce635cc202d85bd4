/* Fits the times of a family of Google Benchmark cases to a curve of their sizes. */
#pragma once

#include "base/notes.h"
#include "benchfmt/gbench.h"
#include "stats/proportion.h"

struct complexity_point {
    double n, own_term, real_ns, cpu_ns;
};

struct complexity {
    const char *curve; /* as the library spells it, such as "NlgN" */
    struct proportion real, cpu;
    double error; /* of the CPU time; or of the manual time, if the family has that */
};

/* Adds a note, which gives the fit or says why there is none. Returns whether there is one. */
bool complexity_fit(const struct gbench_case *family, const struct complexity_point *points,
                    size_t count, struct complexity *fit, struct notes *notes);
