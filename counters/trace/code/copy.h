/* Translates an instruction that does not jump. */
#pragma once

#include "counters/trace/code/cache.h"
#include "counters/trace/code/decode.h"

void copy_instruction(const struct code_cache *cache, struct emitter *e,
                      const struct source_instruction *d);
