/* What the tracer logs on request: each thread's blocks in order, and the addresses they touch. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An executable mapping as /proc/PID/maps had it. Valid until tracer_close; equal ones are one. */
struct trace_mapping {
    const char *path; /* or a name such as "[vdso]"; "" for anonymous memory */
    uint64_t start, limit, offset;
};

enum trace_access_kind {
    TRACE_PLAIN,    /* one word: the lowest address touched */
    TRACE_PREFETCH, /* one word; also clflush and its kin */
    TRACE_REPEATED, /* `rep`: the first element's address, then rcx (cmps and scas may end early) */
    TRACE_GATHER,   /* or scatter: base plus displacement, then the index vector */
};

/*
 * One memory operand. Every operand to which ZydisDecoderDecodeFull gives the type MEMORY has one,
 * in Zydis's order, hidden operands included: the stack slot of push, pop, call, ret and leave, and
 * both sides of movs. Those of lea and of nops have none. The base of %fs is added in. Masks are
 * not applied.
 */
struct trace_access {
    uint8_t instruction; /* its index in the block */
    uint8_t operand;     /* its index among Zydis's operands */
    uint8_t kind;        /* an enum trace_access_kind */
    bool reads, writes;
    uint8_t lanes, index_size, scale; /* of TRACE_GATHER */
    uint16_t size;                    /* in bytes, of one element if there are several */
    uint16_t word;                    /* where its words start among the block's */
};

/*
 * Instructions that run one after the other: only the last may jump. The next block of the same
 * thread tells where it went, unless a signal came between. Several blocks may cover one address.
 */
struct trace_block {
    const struct trace_mapping *mapping;
    uint64_t address;
    const uint8_t *bytes;   /* the original code */
    const uint8_t *lengths; /* of each instruction */
    const struct trace_access *accesses;
    uint16_t size, instruction_count, access_count, word_count;
    /* Its last words are rax after each div or idiv of 32 or 64 bits that does not end it. */
    uint16_t quotient_count;
    bool counted; /* false in the harness, and while its thread has paused itself */
    void *user;   /* the consumer's, NULL at first; see trace_sink.forget */
};

/* A stretch of one thread's log. Each thread's batches come in order. */
struct trace_batch {
    uint32_t thread; /* numbered from 0 as the tracer met them, across processes */
    uint32_t space;  /* threads with the same number share their memory */
    bool counted;    /* false outside the measured region, and while the whole process is paused */
    struct trace_block *const *blocks;
    const uint64_t *next, *end;
};

/* The batch's next block and its `word_count` words; NULL at the end. */
static inline struct trace_block *trace_batch_next(struct trace_batch *batch,
                                                   const uint64_t **words)
{
    if (batch->next >= batch->end)
        return NULL;
    struct trace_block *block = batch->blocks[*batch->next];
    *words = batch->next + 1;
    batch->next = *words + block->word_count;
    return block;
}

/* The address of one lane of a TRACE_GATHER. `words` are the block's. */
static inline uint64_t trace_gather_address(const struct trace_access *access,
                                            const uint64_t *words, unsigned lane)
{
    const uint64_t *indices = words + access->word + 1;
    int64_t index = access->index_size == 8 ? (int64_t)indices[lane]
                                            : (int32_t)(indices[lane / 2] >> (lane % 2 * 32));
    return words[access->word] + (uint64_t)index * access->scale;
}

/*
 * A consumer. Its functions run on the tracer's thread, one at a time. What ran is in the counts
 * if both its batch and its block say `counted`; the rest serves to keep a model warm. When
 * tracer_take returns, all that it counted has been consumed.
 */
struct trace_sink {
    void *context;
    void (*consume)(void *context, struct trace_batch *batch);
    /* A block whose `user` is set is about to be freed. May be NULL. */
    void (*forget)(void *context, struct trace_block *block);
};
