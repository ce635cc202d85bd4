/* Lists of well-known names. */
#include "analysis/code/names.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "pprof/symbols/object.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

bool name_in(const char *name, const char *patterns)
{
    while (*patterns) {
        size_t length = strcspn(patterns, " ");
        if (*patterns == *name || strchr("*[", *patterns)) {
            char pattern[64];
            snprintf(pattern, sizeof pattern, "%.*s", (int)length, patterns);
            if (fnmatch(pattern, name, 0) == 0)
                return true;
        }
        patterns += length + (patterns[length] == ' ');
    }
    return false;
}

char *plain_name(const char *symbol)
{
    char *bare = xstrndup(symbol, strcspn(symbol, "@"));
    for (char *dot = strchr(bare, '.'); dot; dot = strchr(dot + 1, '.'))
        if (name_in(dot + 1, "cold cold.* constprop.* isra.* part.* lto_priv.* llvm.* localalias* "
                             "specialized.* __uniq.* __part.*")) {
            *dot = '\0';
            break;
        }
    char *name = demangle(bare);
    free(bare);
    return name;
}

bool never_returns(const char *function)
{
    return name_in(function,
                   "abort exit _exit _Exit err errx __assert* __stack_chk_fail* __chk_fail "
                   "__fortify_fail *longjmp* __cxa_throw __cxa_rethrow _Unwind_Resume "
                   "std::__throw_* std::terminate std::__glibcxx_assert_fail __asan_report_* "
                   "__ubsan_handle_* cperf_fail cperf_skip runtime.panic* runtime.goPanic* "
                   "runtime.gopanic runtime.throw core::panicking::* core::*_fail core::*_failed");
}

bool is_allocator(const char *function)
{
    return name_in(function,
                   "malloc calloc realloc reallocarray free cfree memalign posix_memalign "
                   "aligned_alloc strdup strndup __libc_*alloc __libc_free __GI___libc_*alloc "
                   "__GI___libc_free _int_*alloc _int_free operator?new* operator?delete* "
                   "runtime.mallocgc* runtime.newobject runtime.makeslice runtime.growslice "
                   "*__rust_*alloc* *__rdl_*alloc* std::*::_M_realloc_* std::*::_M_mutate");
}

enum instruction_class class_of_function(const char *function)
{
    if (name_in(function, "__cxa_*throw __cxa_*_exception __cxa_*_catch _Unwind_* std::__throw_* "
                          "std::rethrow_exception __gxx_personality_*"))
        return CLASS_EXCEPTION;
    return is_allocator(function) ? CLASS_ALLOCATOR : CLASS_LIBRARY;
}

/* The helpers that divide or trap on overflow are left out: they are an instruction, written long.
 */
bool is_run_time_function(const char *function)
{
    return class_of_function(function) != CLASS_LIBRARY || is_memory_function(function) ||
           (name_in(function, "__*[sdtxh][ifc][23]") &&
            !name_in(function, "__*div[dt]i3 __*mod[dt]i3 __???v[sdt]i[23]"));
}

bool is_memory_function(const char *function)
{
    function += strspn(function, "_");
    if (starts_with(function, "runtime."))
        return name_in(function, "runtime.mem[mce]*");
    char stem[16];
    size_t length = strcspn(function, "_");
    if (function[length] && !name_in(function + length, "_chk* _sse* _ssse* _avx* _evex* _erms"))
        return false;
    snprintf(stem, sizeof stem, "%.*s", (int)length, function);
    return name_in(stem, "memcpy mempcpy memmove memset memcmp memcmpeq memchr memrchr rawmemchr "
                         "memmem bcmp bzero wmem* wcslen strlen strnlen strchr strchrnul strrchr "
                         "strcmp strncmp strcpy strncpy stpcpy strcat strstr strspn strcspn");
}

bool is_system_source(const char *path)
{
    return name_in(path, "/usr/include/* /usr/lib/* */include/c++/* */lib/gcc/* */lib/clang/* "
                         "/rustc/* */cperf.h */benchmark/benchmark.h");
}

bool is_run_time_library(const char *path)
{
    return name_in(basename(path),
                   "libc.so* libc-2.* libm.so* libmvec.so* libpthread.so* ld-linux* "
                   "libstdc++.so* libc++.so* libc++abi.so* libgcc_s.so* "
                   "libatomic.so* libunwind.so*");
}

bool is_system_library(const char *path)
{
    return name_in(path, "/lib*/*.so* /usr/lib*/*.so*");
}
