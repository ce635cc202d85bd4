/* Digests of single functions, which are equal if only addresses differ. */
#pragma once

#include "analysis/code/binaries.h"
#include "base/hash.h"

/* What has been read of one side's files so far. Starts zeroed. */
struct function_digests {
    struct binaries binaries;
    struct hash functions, exports;
    struct strings exporters; /* the paths of the files that only this side loads */
};

/* Instructions whose time depends on their operands. Roots count as divisions. */
enum variable_time { DIVISIONS, REPEATS, SYSTEM_CALLS, VARIABLE_TIMES };

struct function_key {
    struct object *object;
    uint64_t start;
};

struct digested_function {
    struct function_key key;
    uint64_t end, digest;
    const char *import; /* of a PLT stub: "name@plt" */
    bool uses_thread_locals;
    struct function_exit {
        uint64_t target;
        const char *import; /* in place of a target */
        bool is_call;
    } * exits;
    size_t exit_count;
    uint64_t *mentions; /* the other addresses in its code */
    size_t mention_count;
    struct variable_instruction {
        uint64_t offset;
        enum variable_time kind;
    } * variables;
    size_t variable_count;
};

/* Makes the functions and variables of a library count for those that use them by name. */
void function_digests_add_library(struct function_digests *digests, const char *path);
/* A digest of the function there, its callees and the place in it; or else the address itself. */
uint64_t function_digests_at(struct function_digests *digests, struct object *object,
                             uint64_t address);
void function_digests_free(struct function_digests *digests);

/* Each gives NULL if the function's extent is not known. */
const struct digested_function *function_at(struct function_digests *digests, struct object *object,
                                            uint64_t address);
const struct digested_function *function_callee(struct function_digests *digests,
                                                const struct digested_function *function,
                                                const struct function_exit *exit);
/* With `follow_jumps`, what it jumps to, such as its cold part, is taken as a part of it. */
uint64_t function_with_callees(struct function_digests *digests,
                               const struct digested_function *function, bool follow_jumps);

/* The first word of `size` bytes of data. Of a pointer, only its offset in a symbol is left. */
uint64_t word_without_address(struct object *object, uint64_t address, size_t size);
