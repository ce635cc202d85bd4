/* Our Snappy decoder against libsnappy. */
#include "base/memory.h"
#include "decoders/remote_write/snappy.h"
#include "tests/fuzz/fuzz.h"

#include <snappy-c.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct snappy_block block;
    struct rw_error err;
    if (!snappy_block_read(&block, data, size, &err)) {
        REQUIRE(snappy_validate_compressed_buffer((const char *)data, size) != SNAPPY_OK);
        return 0;
    }
    size_t their_size = block.size;
    uint8_t *ours = xcalloc(block.size + SNAPPY_SLACK, 1);
    char *theirs = xcalloc(their_size, 1);
    if (snappy_block_expand(&block, ours, &err)) {
        REQUIRE(snappy_uncompress((const char *)data, size, theirs, &their_size) == SNAPPY_OK);
        REQUIRE(their_size == block.size && memcmp(ours, theirs, their_size) == 0);
    } else {
        REQUIRE(snappy_validate_compressed_buffer((const char *)data, size) != SNAPPY_OK);
    }
    free(ours);
    free(theirs);
    return 0;
}
