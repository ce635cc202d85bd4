/* For each line, the bytes of the first thread that wrote it and those of all others. */
#include "counters/model/sharing.h"

#include "base/memory.h"
#include "counters/model/caches.h"

enum { WRITTEN_BITS = 15 };

struct written_line {
    uint64_t line;
    uint64_t credit; /* its writes, less those of other lines that wanted the entry */
    uint32_t first_thread;
    struct line_share {
        uint64_t bytes, writes, address; /* `bytes` has a bit for each */
        uint32_t site;
    } shares[2];
};

struct written_lines {
    struct written_line entries[1 << WRITTEN_BITS];
};

struct written_lines *written_lines_new(void)
{
    return xcalloc(1, sizeof(struct written_lines));
}

void written_lines_add(struct written_lines *lines, const struct trace_batch *batch, uint32_t site,
                       struct byte_span span)
{
    uint64_t line = line_of(batch->space, span.address);
    struct written_line *entry = &lines->entries[line_hash(line, WRITTEN_BITS)];
    if (entry->line != line) {
        if (entry->credit > 0 && --entry->credit > 0)
            return;
        *entry = (struct written_line){.line = line, .first_thread = batch->thread};
    }
    struct line_share *share = &entry->shares[batch->thread != entry->first_thread];
    uint64_t bytes = span.size < LINE_BYTES ? (UINT64_C(1) << span.size) - 1 : UINT64_MAX;
    *share = (struct line_share){share->bytes | bytes << span.address % LINE_BYTES,
                                 share->writes + 1, span.address, site};
    entry->credit++;
}

static int most_written_first(const void *a, const void *b)
{
    const struct false_sharing *left = a, *right = b;
    return ORDER(right->contended_writes, left->contended_writes);
}

struct writer_pair {
    struct false_sharing sharing;
    uint64_t most_in_line;
};

static void add_line(struct hash *pairs, const struct written_line *entry,
                     const struct stalls *stalls)
{
    bool swap = entry->shares[0].site > entry->shares[1].site;
    const struct line_share *shares[] = {&entry->shares[swap], &entry->shares[!swap]};
    uint32_t key[] = {shares[0]->site, shares[1]->site};
    struct writer_pair *pair = hash_get(pairs, key, sizeof key, sizeof *pair);
    uint64_t fewer = shares[0]->writes < shares[1]->writes ? shares[0]->writes : shares[1]->writes;
    for (size_t i = 0; i < 2; i++) {
        struct line_writer *writer = &pair->sharing.writers[i];
        writer->site = &stalls->sites[shares[i]->site];
        writer->writes += shares[i]->writes;
        if (fewer > pair->most_in_line)
            writer->data = shares[i]->address;
    }
    pair->most_in_line = fewer > pair->most_in_line ? fewer : pair->most_in_line;
    pair->sharing.contended_writes += fewer;
    pair->sharing.lines++;
}

void written_lines_report(const struct written_lines *lines, struct stalls *stalls)
{
    struct hash pairs = {0};
    for (size_t i = 0; i < COUNT_OF(lines->entries); i++) {
        const struct line_share *shares = lines->entries[i].shares;
        if (shares[1].writes > 0 && !(shares[0].bytes & shares[1].bytes))
            add_line(&pairs, &lines->entries[i], stalls);
    }
    for (const struct writer_pair *pair = hash_first(&pairs); pair; pair = hash_next(pair))
        *ARRAY_PUSH(stalls->sharing, stalls->sharing_count) = pair->sharing;
    ARRAY_SORT(stalls->sharing, stalls->sharing_count, most_written_first);
    hash_free(&pairs);
}
