/* Describes this machine as Go does, so that benchstat puts its results and ours in one table. */
#include "runner/target/machine.h"

#include "base/version.h"

#include <string.h>
#include <sys/utsname.h>

#if defined __x86_64__
#include <cpuid.h>

#define GOARCH "amd64"

/* Go keeps the blanks that end some brand strings. */
static void put_cpu(struct header *header)
{
    unsigned words[3 * 4 + 1] = {0};
    for (unsigned i = 0, *at = words; i < 3; i++, at += 4)
        __get_cpuid(0x80000002 + i, at, at + 1, at + 2, at + 3);
    const char *brand = (const char *)words + strspn((const char *)words, " ");
    if (*brand)
        header_config(header, "cpu", brand);
}
#else
#define GOARCH "arm64"

static void put_cpu(struct header *header)
{
    (void)header;
}
#endif

void machine_header(struct header *header, const char *pkg)
{
    header_config(header, "goos", "linux");
    header_config(header, "goarch", GOARCH);
    header_config(header, "pkg", pkg);
    put_cpu(header);
    header_comment(header, "cperf", CPERF_RELEASE);
    struct utsname system;
    if (uname(&system) == 0)
        header_comment(header, "kernel", system.release);
}
