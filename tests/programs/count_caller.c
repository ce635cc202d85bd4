/* Benchmarks count_work.c, linked in or opened from $PLUGIN. */
#include <cperf.h>

#include <dlfcn.h>
#include <stdlib.h>

int work(unsigned seed);

CPERF_BENCH(Work)
{
#ifdef PLUGIN
    void *plugin = dlopen(getenv("PLUGIN"), RTLD_NOW);
    if (!plugin)
        cperf_fail(b, "%s", dlerror());
    int (*work)(unsigned) = (int (*)(unsigned))dlsym(plugin, "work");
#endif
    CPERF_LOOP(b) {
        cperf_keep(work(27));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
