/* Describes this machine as Go does, so that benchstat puts its results and ours in one table. */
#include "runner/target/machine.h"

#include "base/version.h"
#include "benchfmt/result.h"

#include <string.h>
#include <sys/utsname.h>

#if defined __x86_64__
#include <cpuid.h>

#define GOARCH "amd64"

/* Go keeps the blanks that end some brand strings. */
static void put_cpu(struct buffer *out)
{
    unsigned words[3 * 4 + 1] = {0};
    for (unsigned i = 0, *at = words; i < 3; i++, at += 4)
        __get_cpuid(0x80000002 + i, at, at + 1, at + 2, at + 3);
    const char *brand = (const char *)words + strspn((const char *)words, " ");
    if (*brand)
        benchfmt_config(out, "cpu", brand);
}
#else
#define GOARCH "arm64"

static void put_cpu(struct buffer *out)
{
    (void)out;
}
#endif

void machine_config(struct buffer *out, const char *pkg, const char *cpu)
{
    benchfmt_config(out, "goos", "linux");
    benchfmt_config(out, "goarch", GOARCH);
    if (pkg)
        benchfmt_config(out, "pkg", pkg);
    if (cpu)
        benchfmt_config(out, "cpu", cpu);
    else
        put_cpu(out);
}

void machine_header(struct buffer *out, const char *pkg)
{
    machine_config(out, pkg, NULL);
    benchfmt_comment(out, "cperf", CPERF_RELEASE);
    struct utsname system;
    if (uname(&system) == 0)
        benchfmt_comment(out, "kernel", system.release);
}
