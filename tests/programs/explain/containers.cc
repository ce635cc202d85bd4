// timed g++ -O2 | g++ -O2 -DBY_VALUE | allocations new count_long;
// timed g++ -O2 | g++ -O2 -DVIRTUAL | indirect-calls new total_area;
// timed g++ -O2 | g++ -O2 -D_GLIBCXX_ASSERTIONS | checks new total_area;
#include "case.h"

#include <string>
#include <vector>

struct square {
    uint32_t side;
#ifdef VIRTUAL
    virtual
#endif
        uint32_t
        area() const
    {
        return side * side;
    }
};

struct cube : square {
    uint32_t area() const
    {
        return 6 * side * side;
    }
};

NOINLINE uint32_t total_area(const std::vector<square *> &shapes, const uint32_t *picks, size_t n)
{
    uint32_t total = 0;
    for (size_t i = 0; i < n; i++)
        total += shapes[picks[i] & 63]->area();
    return total;
}

NOINLINE size_t count_long(const std::vector<std::string> &names)
{
    size_t count = 0;
#ifdef BY_VALUE
    for (std::string name : names)
#else
    for (const std::string &name : names)
#endif
        count += name.size() > 20 && name[3] == 'x';
    return count;
}

CASE(std::vector<square *> shapes(64, new cube());
     std::vector<std::string> names(256, std::string(40, 'x')),
     cperf_keep(total_area(shapes, v, n) + count_long(names)))
