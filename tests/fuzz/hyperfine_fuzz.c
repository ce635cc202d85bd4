/* hyperfine's JSON. */
#include "tests/fuzz/converted.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct import import = {.cpus = size % 3};
    struct error err;
    import_hyperfine(&import, (const char *)data, size, &err);
    check_converted(&import);
    return 0;
}
