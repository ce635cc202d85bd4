/* An ELF file that a process has mapped: unwinding by its tables. */
#include "base/file.h"
#include "base/memory.h"
#include "pprof/sample/unwind.h"
#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

enum { PROCESS = 1, START = 0x100000, STACK = 0x800000, STACK_WORDS = 64, STRIDE = 29 };

/* Every word of the stack is an address in the file, so that the walk goes on. */
static void unwind_through(const char *path, size_t size)
{
    uint64_t words[STACK_WORDS];
    for (size_t i = 0; i < STACK_WORDS; i++)
        words[i] = START + i * size / STACK_WORDS;
    struct snapshot snapshot = {.pid = PROCESS,
                                .stack = (const uint8_t *)words,
                                .stack_address = STACK,
                                .stack_size = sizeof words};
    snapshot.registers[REGISTER_SP] = snapshot.registers[REGISTER_FP] = STACK;
    struct code_map *map = code_map_new();
    struct unwinder unwinder = {0};
    code_map_add(map, PROCESS, START, START + size, 0, path);
    for (size_t offset = 0; offset < size; offset += STRIDE) {
        struct stack stack;
        snapshot.registers[REGISTER_PC] = START + offset;
        unwind(&unwinder, map, &snapshot, &stack);
        REQUIRE(stack.depth > 0 && stack.addresses[0] == START + offset);
    }
    unwinder_free(&unwinder);
    code_map_free(map);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = memfd_create("mapped", MFD_CLOEXEC);
    REQUIRE(fd_write(fd, data, size));
    char *path = xprintf("/proc/self/fd/%d", fd);
    unwind_through(path, size);
    free(path);
    close(fd);
    return 0;
}
