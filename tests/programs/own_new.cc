// A program with its own operator new, which puts a header before each block.
#include <cperf.h>

#include <cstdlib>
#include <new>

static void *with_header(void *block, size_t header)
{
    if (!block)
        throw std::bad_alloc();
    return static_cast<char *>(block) + header;
}

static void free_with_header(void *block, size_t header)
{
    if (block)
        std::free(static_cast<char *>(block) - header);
}

#if defined ARRAYS_ONLY
#define NEW new[]
#define DELETE delete[]
#else
#define NEW new
#define DELETE delete
#endif

void *operator NEW(size_t size)
{
    return with_header(std::malloc(size + 16), 16);
}

void operator DELETE(void *block) noexcept
{
    free_with_header(block, 16);
}

void *operator NEW(size_t size, std::align_val_t)
{
#if defined POOL
    alignas(64) static char pool[128];
    return size <= sizeof pool ? pool : nullptr;
#else
    return with_header(std::aligned_alloc(64, size + 64), 64);
#endif
}

void operator DELETE([[maybe_unused]] void *block, std::align_val_t) noexcept
{
#if !defined POOL
    free_with_header(block, 64);
#endif
}

struct alignas(64) Line {
    char bytes[64];
};

template <class T> static T *kept(T *pointer)
{
    cperf_keep(pointer);
    return pointer;
}

#define FORM(name, statement)                                                                      \
    CPERF_BENCH(name)                                                                              \
    {                                                                                              \
        CPERF_LOOP(b) {                                                                            \
            statement;                                                                             \
        }                                                                                          \
    }

FORM(Plain, delete kept(new long))
FORM(Nothrow, delete kept(new (std::nothrow) long))
FORM(Array, delete[] kept(new long[1]))
FORM(ArrayNothrow, delete[] kept(new (std::nothrow) long[1]))
FORM(Aligned, delete kept(new Line))
FORM(AlignedNothrow, delete kept(new (std::nothrow) Line))
FORM(AlignedArray, delete[] kept(new Line[1]))
FORM(AlignedArrayNothrow, delete[] kept(new (std::nothrow) Line[1]))

CPERF_BENCH(TooMuch)
{
    CPERF_LOOP(b) {
        if (kept(new (std::nothrow) char[cperf_opaque(size_t{1} << 60)]))
            cperf_fail(b, "got an exabyte");
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
