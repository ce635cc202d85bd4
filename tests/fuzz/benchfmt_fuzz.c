/* Two files of results, through every table and the gate. */
#include "base/side.h"
#include "tests/fuzz/comparing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct arrangement arrangements[] = {
        {".config", ".fullname", ".file", "", "*"},
        {"pkg@alpha", ".name,/size@num", "/impl", "cpu", "*"},
    };
    struct buffer files[SIDES];
    parts_cut(data, size, files, SIDES);
    compare_texts(&arrangements[size % 2], "ns/op=2%,allocs/op=0,MB/s=5", &files[OLD], &files[NEW]);
    parts_free(files, SIDES);
    return 0;
}
