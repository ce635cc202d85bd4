// C++ allocations whose totals can be worked out by hand.
#include <cperf.h>

#include <new>
#include <string>
#include <vector>

struct alignas(64) Line {
    char bytes[64];
};

template <class T> static T *kept(T *pointer)
{
    cperf_keep(pointer);
    return pointer;
}

// 4 + 10 + 8 + 64 + 128 + 400 bytes.
CPERF_BENCH(New)
{
    CPERF_LOOP(b) {
        delete kept(new int);
        delete[] kept(new char[10]);
        delete kept(new (std::nothrow) long);
        delete kept(new Line);
        delete[] kept(new Line[2]);
        cperf_keep(std::vector<int>(cperf_opaque(size_t{100})));
    }
}

CPERF_BENCH(TooMuch)
{
    int caught = 0;
    CPERF_LOOP(b) {
        delete[] kept(new (std::nothrow) char[cperf_opaque(size_t{1} << 60)]);
        try {
            delete[] kept(new char[cperf_opaque(size_t{1} << 60)]);
        } catch (const std::bad_alloc &) {
            caught++;
        }
        cperf_keep(cperf_opaque(std::string("copied")));
    }
    cperf_metric(b, caught, "caught");
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
