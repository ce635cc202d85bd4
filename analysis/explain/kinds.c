/* Each kind's name, what follows from it, and what to try. */
#include "analysis/explain/kinds.h"

#define CHAIN KIND_BIT(KIND_DEPENDENCY_CHAIN)
#define BRANCHES KIND_BIT(KIND_BRANCH_MISSES)
#define FORWARDING KIND_BIT(KIND_STORE_FORWARDING)
#define CACHES KIND_BIT(KIND_CACHE_MISSES)
#define IN_CORE (CHAIN | BRANCHES | FORWARDING | KIND_BIT(KIND_DIVISION))

const struct kind_facts kinds[KIND_COUNT] = {
    [KIND_UNOPTIMIZED] = {"unoptimized", SLOWS, 0, IN_CORE | CACHES,
                          "Build it with -O2, and look for a later -O0 or an optimize attribute."},
    [KIND_MORE_WORK] =
        {"more-work", SLOWS, 0, IN_CORE | CACHES | KIND_BIT(KIND_ATOMICS),
         "Check that both sides get the same input, then look for work to skip or to do once."},
    [KIND_EXCEPTIONS] =
        {"exceptions", SLOWS, 0, IN_CORE,
         "Return an error value where failure is common, and throw only where it is rare."},
    [KIND_ALLOCATIONS] =
        {"allocations", SLOWS, 0, IN_CORE,
         "Reserve the final size, reuse the memory, or keep small objects on the stack."},
    [KIND_ATOMICS] =
        {"atomics", SLOWS, 0, CHAIN | FORWARDING | KIND_BIT(KIND_ATOMICS),
         "Work on a local copy and publish it once, or borrow in place of counting references."},
    [KIND_LIBRARY_CALL] =
        {"library-call", EITHER, IN_CORE, IN_CORE | CACHES,
         "Make fewer or cheaper calls: a library wins on long inputs, and code in line on short."},
    [KIND_INDIRECT_CALLS] =
        {"indirect-calls", SLOWS, 0, IN_CORE,
         "Make the target known to the compiler, with a template, `final` or a direct call."},
    [KIND_INLINED] = {"inlined", SPEEDS, CHAIN, 0,
                      "To keep it inlined, define the function in a header or build with -flto."},
    [KIND_DIVISION] =
        {"division", SLOWS, 0, CHAIN | KIND_BIT(KIND_DIVISION),
         "Divide by a constant or a power of two, or multiply by a reciprocal worked out once."},
    [KIND_CHECKS] = {"checks", SLOWS, 0, 0,
                     "Check once before the hot code, or see which flag or macro adds the checks."},
    [KIND_VECTORIZED] = {"vectorized", SPEEDS, IN_CORE, 0,
                         "Ask why the other loop is not: -fopt-info-vec-missed, or "
                         "-Rpass-analysis=loop-vectorize."},
    [KIND_UNROLLED] = {"unrolled", SPEEDS, CHAIN | BRANCHES, 0,
                       "Set the number of copies with `#pragma GCC unroll N`, and measure a few."},
    [KIND_ELIMINATED] =
        {"eliminated", SPEEDS, IN_CORE | CACHES, 0,
         "If the loop is what you meant to measure, use cperf_opaque and cperf_keep around it."},
    [KIND_BRANCHLESS] =
        {"branchless", SPEEDS, BRANCHES, CHAIN,
         "Use a select where the condition is random, and a branch where it is predictable."},
    [KIND_SPILLS] =
        {"spills", SLOWS, 0, CHAIN,
         "Keep fewer values alive at once, as by splitting the loop, and look for `volatile`."},
    [KIND_FALSE_SHARING] = {"false-sharing", SLOWS, 0, 0,
                            "Give each thread's data a cache line of its own, with alignas(64)."},
    [KIND_DENORMALS] = {"denormals", SLOWS, 0, 0,
                        "Scale or clamp tiny values, or set the FTZ and DAZ bits of MXCSR."},
    [KIND_PAGE_FAULTS] = {"page-faults", SLOWS, 0, 0,
                          "Reuse memory that is already mapped, or ask for huge pages."},
    [KIND_KERNEL] = {"kernel", SLOWS, 0, 0,
                     "Make fewer, larger system calls; `strace -c` shows which they are."},
    [KIND_CACHE_MISSES] =
        {"cache-misses", SLOWS, 0, 0,
         "Visit the data in address order, make it smaller, or pad a stride that conflicts."},
    [KIND_BRANCH_MISSES] = {"branch-misses", SLOWS, 0, 0,
                            "Sort or group the data, or replace the branch with a select."},
    [KIND_STORE_FORWARDING] =
        {"store-forwarding", SLOWS, 0, 0,
         "Load the data in the pieces in which it was stored, or store it whole."},
    [KIND_DEPENDENCY_CHAIN] =
        {"dependency-chain", SLOWS, 0, 0,
         "Split the chain over several accumulators, or interleave independent inputs."},
    [KIND_LAYOUT] = {"layout", SLOWS, 0, 0,
                     "To check, build both sides with -falign-functions=64 -falign-loops=64."},
    [KIND_THROUGHPUT] = {"throughput", EITHER, 0, 0,
                         "Run fewer instructions: vectorize it, or find work to skip."},
    [KIND_CHANGED] = {"changed", EITHER, 0, 0,
                      "Read the two listings side by side, starting where the time is."},
};
