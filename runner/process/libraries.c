/* Runs `ld.so --list`, and reads what it prints. */
#include "runner/process/libraries.h"

#include "base/memory.h"
#include "runner/process/output.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

static char *loader_of(const char *program)
{
    int fd = open(program, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    const Elf_Data *name = NULL;
    GElf_Phdr segment;
    for (int i = 0; !name && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP)
            name =
                elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_BYTE);
    char *loader = name ? xstrndup(name->d_buf, name->d_size) : NULL;
    elf_end(elf);
    close(fd);
    return loader;
}

/* The lines are "\tNAME => PATH (0xADDRESS)", or without the name if that is the path. */
static void add_listed(char *listing, struct strings *paths)
{
    for (char *line; (line = strsep(&listing, "\n"));) {
        const char *arrow = strstr(line, " => "), *address = strrchr(line, '(');
        const char *path = arrow ? arrow + strlen(" => ") : line + 1;
        if (line[0] == '\t' && address && address > path)
            strings_adopt(paths, xstrndup(path, (size_t)(address - 1 - path)));
    }
}

enum linkage libraries_list(const char *program, const struct strings *env, struct strings *paths)
{
    char *loader = loader_of(program);
    if (!loader)
        return LINKAGE_NONE;
    char *real = realpath(program, NULL); /* as the kernel gives it for $ORIGIN */
    struct spawn spawn = {.argv = (char *[]){loader, "--list", real, NULL}, .env = env};
    struct buffer listing = {0};
    bool ok = output_capture(spawn, &(struct supervision){0}, &listing, IGNORE_ERROR);
    add_listed(ok ? listing.data : NULL, paths);
    buffer_free(&listing);
    free(real);
    free(loader);
    return ok ? LINKAGE_DYNAMIC : LINKAGE_BROKEN;
}
