/* C++ and Rust names. It is apart because libiberty's header clashes with base/memory.h. */
#include "pprof/symbols/object.h"

#include "base/buffer.h"

#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

char *demangle(const char *name)
{
    const char *suffix = strchrnul(name, '@');
    struct buffer text = {0};
    buffer_append(&text, name, (size_t)(suffix - name));
    /* Rust's older names are valid C++ names too. */
    char *plain = rust_demangle(text.data, 0);
    if (!plain)
        plain = cplus_demangle_v3(text.data, DMGL_ANSI);
    if (plain) {
        buffer_clear(&text);
        buffer_puts(&text, plain);
        free(plain);
    }
    buffer_puts(&text, suffix);
    return buffer_take(&text);
}
