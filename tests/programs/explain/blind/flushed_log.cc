// timed g++ -O2 | g++ -O2 -DNEW | kernel new write_rows*;
/* New ends each row with std::endl, which flushes. */
#include <cperf.h>
#include <fstream>

__attribute__((noinline)) void write_rows(std::ostream &out, int rows)
{
    for (int i = 0; i < rows; i++) {
        out << "GET /index.html 200";
#ifdef NEW
        out << std::endl;
#else
        out << '\n';
#endif
    }
}

CPERF_BENCH(Case)
{
    std::ofstream out("/dev/null");
    CPERF_LOOP(b) {
        write_rows(out, cperf_opaque(50));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
