/* Records and judges how a program was built. */
#include "runner/target/provenance.h"

#include "base/memory.h"
#include "harness/protocol.h"
#include "pprof/symbols/object.h"

void provenance_describe(const struct program *program, struct header *header)
{
    char *build_id = build_id_of(program->path);
    if (program->count)
        header_comment(header, "compiler", program->benchmarks[0].compiler);
    header_comment(header, "flags", program->build_command);
    header_comment(header, "build-id", build_id);
    free(build_id);
    header_comment(header, "allocator", *program->allocator ? program->allocator : "static");
    for (size_t i = 0; program->gbench && i < program->gbench->keys.count; i++) {
        char *key = xprintf("context %s", program->gbench->keys.items[i]);
        header_comment(header, key, program->gbench->values.items[i]);
        free(key);
    }
}

static const char *sanitizer_name(uint32_t sanitizers)
{
    if (sanitizers & WIRE_ASAN)
        return "AddressSanitizer";
    if (sanitizers & WIRE_TSAN)
        return "ThreadSanitizer";
    if (sanitizers & WIRE_LSAN)
        return "LeakSanitizer";
    return sanitizers & WIRE_MSAN ? "MemorySanitizer" : "UndefinedBehaviorSanitizer";
}

static const char *gap_name(uint32_t gaps)
{
    if (gaps & WIRE_GAP_MALLOC)
        return "malloc";
    return gaps & WIRE_GAP_LIBC ? "allocation inside libc" : "operator new";
}

void provenance_notes(const struct job *job, struct notes *notes)
{
    const struct program *program = job->program;
    if (job->benchmark->unoptimized)
        notes_warn(notes,
                   "%s was built without optimization, so its figures say little about a release "
                   "build. Add -O2.",
                   job->benchmark->file);
    if (program->sanitizers)
        notes_warn(
            notes,
            "%s was built with a sanitizer (%s), which makes it slower than a release build.",
            job->benchmark->file, sanitizer_name(program->sanitizers));
    if (program->heap_gaps && job->options->benchmem)
        notes_add(notes,
                  "B/op and allocs/op are left out: %s goes past cperf's hooks, as it does with a "
                  "sanitizer, a static allocator or -static.",
                  gap_name(program->heap_gaps));
}
