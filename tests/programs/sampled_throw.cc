// A benchmark that spends its time in the C++ unwinder.
#include <cperf.h>

namespace shapes
{
template <typename T> struct Box {
    __attribute__((noinline)) static void open(T value)
    {
        throw value;
    }
};
} // namespace shapes

CPERF_BENCH(Throw)
{
    CPERF_LOOP(b) {
        try {
            shapes::Box<int>::open(cperf_opaque(1));
        } catch (int caught) {
            cperf_keep(caught);
        }
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
