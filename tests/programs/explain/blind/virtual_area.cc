// timed g++ -O2 | g++ -O2 -DNEW | indirect-calls new total_area;
/* New calls area through the vtable; old knows the final type and inlines it. */
#include <cperf.h>
#include <cstdint>

struct Shape {
    virtual int area(int scale) const = 0;
};
struct Square final : Shape {
    int side = 3;
    int area(int scale) const override
    {
        return side * scale;
    }
};
struct Line final : Shape {
    int area(int) const override
    {
        return 0;
    }
};

#ifdef NEW
using Known = Shape;
#else
using Known = Square;
#endif

__attribute__((noinline)) long total_area(const Known *const *shapes, int n)
{
    long total = 0;
    for (int i = 0; i < n; i++)
        total += shapes[i]->area(i);
    return total;
}

CPERF_BENCH(Case)
{
    static Square squares[1000];
    static Line line;
    static const Known *shapes[1000];
    cperf_keep(&line);
    for (int i = 0; i < 1000; i++)
        shapes[i] = &squares[i];
    CPERF_LOOP(b) {
        cperf_keep(total_area(shapes, cperf_opaque(1000)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
