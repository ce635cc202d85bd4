/* Each family of operator new, in a body that leaks only the last. */
#include <cperf.h>

#include <new>
#include <vector>

struct alignas(64) Line {
    char bytes[64];
};

namespace shop
{
__attribute__((noinline)) void fill()
{
    std::vector<int> numbers(25);
    cperf_keep(numbers.data());
    Line *lines = new Line[2];
    cperf_keep(lines);
    delete[] lines;
    cperf_keep(new (std::nothrow) char[7]); // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks)
}
} // namespace shop

CPERF_BENCH(New)
{
    CPERF_LOOP(b) {
        shop::fill();
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
