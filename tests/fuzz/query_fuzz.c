/* What users type: projections, a filter, the gate's limits and a -bench pattern. */
#include "runner/target/pattern.h"
#include "tests/fuzz/comparing.h"

enum { TABLE, ROW, COLUMN, IGNORE, FILTER, LIMITS, BENCH, PARTS };

static char results[] = "goos: linux\npkg: a\n"
                        "BenchmarkSum/size=1k/impl=a-4 1 10 ns/op 3 B/op\n"
                        "BenchmarkSum/size=2/impl=b-4 1 20 ns/op\n"
                        "pkg: b\nBenchmarkCopy 1 5 MB/s\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer parts[PARTS], file = {.data = results, .size = strlen(results)};
    parts_cut(data, size, parts, PARTS);
    struct arrangement arrangement = {parts[TABLE].data, parts[ROW].data, parts[COLUMN].data,
                                      parts[IGNORE].data, parts[FILTER].data};
    compare_texts(&arrangement, parts[LIMITS].data, &file, &file);

    struct error err;
    struct pattern *pattern = pattern_new(parts[BENCH].data, &err);
    if (pattern)
        pattern_match(pattern, "BenchmarkSum/size=1k/impl=a", &(bool){false}, &err);
    pattern_free(pattern);
    parts_free(parts, PARTS);
    return 0;
}
