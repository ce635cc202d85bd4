/* Makes the tracer's log from assembly, with no process: the test says what runs and where. */
#pragma once

#include "base/memory.h"
#include "counters/trace/log.h"
#include "tests/unit.h"

#include <Zydis/Zydis.h>

/* Defines the bytes of a block, for BLOCK. */
#define CODE(name, text)                                                                           \
    __asm__(".pushsection .rodata\n" #name ":\n" text "\n" #name "_end:\n.popsection");            \
    extern const uint8_t name[], name##_end[]
#define BLOCK(log, address, name) log_block(log, address, name, (size_t)(name##_end - (name)))
/* Logs a block with the addresses of its accesses. */
#define RUN(log, ...) log_run(log, (const uint64_t[MAX_WORDS]){__VA_ARGS__})

enum { MAX_BLOCKS = 64, MAX_WORDS = 16, MAX_LENGTHS = 64, LOG_WORDS = 4096 };

struct made_log {
    struct trace_sink sink;
    uint32_t thread, space;
    bool uncounted;
    struct made_block {
        struct trace_block block;
        uint8_t lengths[MAX_LENGTHS];
        struct trace_access accesses[MAX_WORDS];
    } made[MAX_BLOCKS];
    struct trace_block *blocks[MAX_BLOCKS];
    uint64_t words[LOG_WORDS];
    size_t block_count, word_count;
};

static inline struct made_log *log_new(struct trace_sink sink)
{
    struct made_log *log = xcalloc(1, sizeof *log);
    log->sink = sink;
    return log;
}

static inline void log_add_accesses(struct made_block *made, const ZydisDecodedInstruction *decoded,
                                    const ZydisDecodedOperand *operands)
{
    for (uint8_t i = 0; i < decoded->operand_count; i++) {
        if (operands[i].type != ZYDIS_OPERAND_TYPE_MEMORY ||
            operands[i].mem.type == ZYDIS_MEMOP_TYPE_AGEN)
            continue;
        bool repeated = decoded->attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPNE);
        made->accesses[made->block.access_count++] = (struct trace_access){
            .instruction = (uint8_t)made->block.instruction_count,
            .operand = i,
            .kind = repeated ? TRACE_REPEATED : TRACE_PLAIN,
            .reads = operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_READ,
            .writes = operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE,
            .size = operands[i].size / 8,
            .word = made->block.word_count,
        };
        made->block.word_count = (uint16_t)(made->block.word_count + 1 + repeated);
    }
}

/* Returns the block's number. */
static inline uint64_t log_block(struct made_log *log, uint64_t address, const uint8_t *bytes,
                                 size_t size)
{
    struct made_block *made = &log->made[log->block_count];
    made->block = (struct trace_block){.address = address,
                                       .bytes = bytes,
                                       .lengths = made->lengths,
                                       .accesses = made->accesses,
                                       .size = (uint16_t)size,
                                       .counted = true};
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    for (size_t at = 0; at < size; at += made->lengths[made->block.instruction_count++]) {
        ZydisDecodedInstruction decoded;
        ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
        assert_true(ZYAN_SUCCESS(
            ZydisDecoderDecodeFull(&decoder, bytes + at, size - at, &decoded, operands)));
        made->lengths[made->block.instruction_count] = decoded.length;
        log_add_accesses(made, &decoded, operands);
    }
    log->blocks[log->block_count] = &made->block;
    return log->block_count++;
}

/* The address after a block. */
static inline uint64_t log_after(const struct made_log *log, uint64_t block)
{
    return log->blocks[block]->address + log->blocks[block]->size;
}

static inline void log_flush(struct made_log *log)
{
    struct trace_batch batch = {.thread = log->thread,
                                .space = log->space,
                                .counted = !log->uncounted,
                                .blocks = log->blocks,
                                .next = log->words,
                                .end = log->words + log->word_count};
    log->sink.consume(log->sink.context, &batch);
    log->word_count = 0;
}

static inline void log_run(struct made_log *log, const uint64_t *words)
{
    size_t count = 1U + log->blocks[words[0]]->word_count;
    if (log->word_count + count > LOG_WORDS)
        log_flush(log);
    memcpy(log->words + log->word_count, words, count * sizeof *words);
    log->word_count += count;
}

static inline void log_free(struct made_log *log)
{
    log_flush(log);
    for (size_t i = 0; i < log->block_count; i++)
        if (log->blocks[i]->user)
            log->sink.forget(log->sink.context, log->blocks[i]);
    free(log);
}
