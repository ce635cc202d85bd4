// Names and source lines that look like markup. With -DNEW there is four times the work, one
// benchmark fails, and one is added.
#include <cperf.h>

#include <map>
#include <string>
#include <vector>

#ifdef NEW
enum { STEPS = 4000 };
#else
enum { STEPS = 1000 };
#endif

struct script;
using Index = std::map<std::string, std::vector<std::map<std::string, script *>>>;

template <class Tag, class Filler> __attribute__((noinline)) uint64_t chain(long steps, uint64_t x)
{
    for (long i = 0; i < steps; i++)
        x = cperf_opaque(x * x); // </td></table><img src="/loaded"> &amp; "quoted"
    return x;
}

CPERF_BENCH(Grows)
{
    uint64_t x = 3;
    CPERF_LOOP(b) {
        x = chain<script, int>(cperf_opaque(long{250}), x);
        x = chain<script, Index>(cperf_opaque(long{STEPS}), x);
    }
}

static void stays(cperf_bench *b)
{
    uint64_t x = 3;
    CPERF_LOOP(b) {
        x = chain<script, int>(cperf_opaque(long{1000}), x);
    }
}

CPERF_BENCH(Fails)
{
#ifdef NEW
    cperf_fail(b, "<script>document.title = 'ran'</script> \xff\x1b");
#endif
    stays(b);
}

int main(int argc, char **argv)
{
    cperf_register("Stays<i>", stays, nullptr);
#ifdef NEW
    cperf_register("Added", stays, nullptr);
#endif
    return cperf_main(argc, argv);
}
