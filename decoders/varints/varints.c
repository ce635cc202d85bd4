/* The names of the varint decoders and of their errors. */
#include "decoders/varints/varints.h"

#include <string.h>

varints_decoder *varints_find(const char *impl)
{
    static const struct {
        const char *name;
        varints_decoder *decode;
    } decoders[] = {
        {"loop", varints_loop},
        {"unrolled", varints_unrolled},
        {"simd", varints_simd},
    };
    for (size_t i = 0; i < sizeof decoders / sizeof *decoders; i++)
        if (strcmp(impl, decoders[i].name) == 0)
            return decoders[i].decode;
    return NULL;
}

const char *varints_status_text(enum varints_status status)
{
    static const char *const texts[] = {
        [VARINTS_OK] = "no error",
        [VARINTS_SHORT_DESTINATION] = "the destination is too short",
        [VARINTS_CUT_OFF] = "a value is cut off",
        [VARINTS_OVERFLOW] = "a value overflows 64 bits",
    };
    return texts[status];
}
