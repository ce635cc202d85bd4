/* Gives each file to a fuzz target, in place of libFuzzer. */
#include "base/file.h"
#include "tests/fuzz/fuzz.h"

enum { INPUT_LIMIT = 16 << 20 };

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        struct buffer input = {0};
        struct error err;
        fprintf(stderr, "replaying %s\n", argv[i]);
        REQUIRE(file_read(argv[i], INPUT_LIMIT, &input, &err));
        LLVMFuzzerTestOneInput((const uint8_t *)buffer_text(&input), input.size);
        buffer_free(&input);
    }
    return 0;
}
