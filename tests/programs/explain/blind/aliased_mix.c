// timed gcc -O3 -DALIASED | gcc -O3 | vectorized new brighten;
/* Old reads the width through a pointer that its byte stores may alias. */
#include <cperf.h>
#include <stdint.h>

struct image {
    uint8_t *pixels;
    int size;
};

__attribute__((noinline)) void brighten(struct image *image, uint8_t by)
{
#ifdef ALIASED
    for (int i = 0; i < image->size; i++)
        image->pixels[i] += by;
#else
    uint8_t *pixels = image->pixels;
    for (int i = 0, size = image->size; i < size; i++)
        pixels[i] += by;
#endif
}

CPERF_BENCH(Case)
{
    static uint8_t pixels[5000];
    struct image image = {pixels, sizeof pixels};
    CPERF_LOOP(b) {
        cperf_keep(&image);
        brighten(&image, cperf_opaque(3));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
