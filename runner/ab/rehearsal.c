/* The run whose output is read is also the first of -warmup. */
#include "runner/ab/rehearsal.h"

#include "runner/target/target.h"

#include <inttypes.h>

bool jobs_rehearse(const struct job jobs[SIDES], struct notes *notes, int *at_fault,
                   struct error *err)
{
    struct output_digest digests[SIDES] = {0};
    for (int side = OLD; side < SIDES; side++) {
        const struct job *job = &jobs[side];
        const struct target_type *type = job->program->type;
        struct benchtime rest = {.iterations = job->options->warmup ? job->options->warmup - 1 : 0};
        *at_fault = side;
        if (type->digest_output &&
            (!type->digest_output(job, &digests[side], err) ||
             (rest.iterations && !target_pass(job, (struct launch){0}, rest, err))))
            return false;
    }
    const char *name = jobs[OLD].benchmark->name;
    if (digests[OLD].size != digests[NEW].size)
        notes_add(notes,
                  "%s: the outputs differ: old printed %" PRIu64 " bytes, and new %" PRIu64 ".",
                  name, digests[OLD].size, digests[NEW].size);
    else if (digests[OLD].checksum != digests[NEW].checksum)
        notes_add(notes, "%s: the outputs differ, though both have %" PRIu64 " bytes.", name,
                  digests[OLD].size);
    return true;
}
