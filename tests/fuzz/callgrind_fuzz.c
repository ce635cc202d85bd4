/* Two of callgrind's dumps, one taken from the other. */
#include "counters/callgrind/dump.h"
#include "tests/fuzz/fuzz.h"

enum { WORK, BASE, PARTS };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer texts[PARTS];
    struct callgrind_dump dumps[PARTS] = {0};
    struct strings objects = {0};
    struct error err;
    parts_cut(data, size, texts, PARTS);
    if (callgrind_dump_parse(texts[WORK].data, texts[WORK].size, &objects, &dumps[WORK], &err)) {
        callgrind_dump_correct(&dumps[WORK]);
        if (callgrind_dump_parse(texts[BASE].data, texts[BASE].size, &objects, &dumps[BASE], &err))
            callgrind_dump_subtract(&dumps[WORK], &dumps[BASE]);
        for (size_t i = 0; i < dumps[WORK].site_count; i++) {
            const struct callgrind_site *site = &dumps[WORK].sites[i];
            REQUIRE(site->place.object < objects.count);
            REQUIRE(callgrind_dump_find(&dumps[WORK], site->place) == site);
        }
    }
    callgrind_dump_free(&dumps[WORK]);
    callgrind_dump_free(&dumps[BASE]);
    strings_free(&objects);
    parts_free(texts, PARTS);
    return 0;
}
