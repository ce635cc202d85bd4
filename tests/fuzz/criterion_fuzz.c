/* Criterion's benchmark.json and sample.json. */
#include "tests/fuzz/converted.h"

enum { BENCHMARK, SAMPLE, PARTS };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer files[PARTS];
    struct import import = {.cpus = size % 3, .epochs = size % 4};
    struct error err;
    parts_cut(data, size, files, PARTS);
    import_criterion(&import, "", &files[BENCHMARK], &files[SAMPLE], &err);
    check_converted(&import);
    parts_free(files, PARTS);
    return 0;
}
