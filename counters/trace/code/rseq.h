/*
 * Restartable sequences. The kernel knows one by its addresses, so the translation has to be one
 * piece with a descriptor of its own.
 */
#pragma once

#include "counters/trace/code/block.h"

/* Whether the kernel would take what lies at `address` for a struct rseq_cs. */
bool rseq_read(const struct code_source *source, uint64_t address, struct rseq_section *section);

/* Learns the sequences whose descriptors the block at hand takes the address of. */
bool rseq_discover(struct translation *t);
/* The first sequence that starts at or after an address; or NULL. */
const struct rseq_section *rseq_next(const struct code_cache *cache, uint64_t address);

/* Translates `t->section`, unless it is too long or leaves in a way that cannot be followed. */
bool rseq_translate(struct translation *t);
