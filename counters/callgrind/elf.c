/* Looks into ELF files, and copies them without their sections. */
#include "counters/callgrind/elf.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/memory.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

/* NULL unless it is a 64-bit ELF file. */
static Elf *open_elf(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    if (elf && (gelf_getclass(elf) != ELFCLASS64 || elf_cntl(elf, ELF_C_FDREAD) != 0)) {
        elf_end(elf);
        elf = NULL;
    }
    close(fd);
    return elf;
}

/* These tables serve the indexed forms of DWARF 5, which gcc does not use. */
static bool has_indexed_dwarf(Elf *elf)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const Elf64_Shdr *header = elf64_getshdr(section);
        const char *name = header ? elf_strptr(elf, names, header->sh_name) : NULL;
        if (name && (strstr(name, "debug_str_offsets") || strstr(name, "debug_addr")))
            return true;
    }
    return false;
}

static bool has_debug_file_beside(Elf *elf, const char *path)
{
    static const char *const folders[] = {"", ".debug/"};
    GElf_Word checksum;
    const char *name = dwelf_elf_gnu_debuglink(elf, &checksum);
    bool found = false;
    for (size_t i = 0; name && !found && i < COUNT_OF(folders); i++) {
        char *beside = xprintf("%.*s%s%s", (int)(basename(path) - path), path, folders[i], name);
        found = access(beside, F_OK) == 0;
        free(beside);
    }
    return found;
}

static bool has_installed_debug_file(Elf *elf)
{
    const void *id;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
    struct buffer path = {0};
    buffer_puts(&path, "/usr/lib/debug/.build-id/");
    for (ssize_t i = 0; i < size; i++)
        buffer_printf(&path, "%02x%s", ((const unsigned char *)id)[i], i == 0 ? "/" : "");
    buffer_puts(&path, ".debug");
    bool found = access(path.data, F_OK) == 0;
    buffer_free(&path);
    return found;
}

enum debug_hazard elf_debug_hazard(const char *path)
{
    Elf *elf = open_elf(path);
    enum debug_hazard hazard = HAZARD_NONE;
    if (elf && (has_indexed_dwarf(elf) || has_debug_file_beside(elf, path)))
        hazard = HAZARD_UNREADABLE;
    else if (elf && has_installed_debug_file(elf))
        hazard = HAZARD_INSTALLED;
    elf_end(elf);
    return hazard;
}

char *elf_interpreter(const char *path)
{
    Elf *elf = open_elf(path);
    char *interpreter = NULL;
    GElf_Phdr segment;
    for (int i = 0; !interpreter && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type != PT_INTERP)
            continue;
        const Elf_Data *name =
            elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_BYTE);
        interpreter = name ? xstrndup(name->d_buf, name->d_size) : NULL;
    }
    elf_end(elf);
    return interpreter;
}

static bool write_loaded_part(Elf *elf, int fd)
{
    size_t file_size;
    const char *image = elf_rawfile(elf, &file_size);
    Elf64_Ehdr header;
    if (!image || !gelf_getehdr(elf, &header))
        return false;
    size_t size = header.e_phoff + (size_t)header.e_phnum * header.e_phentsize;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_offset + segment.p_filesz > size)
            size = segment.p_offset + segment.p_filesz;
    header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
    return fd_write(fd, image, size < file_size ? size : file_size) &&
           pwrite(fd, &header, sizeof header, 0) == sizeof header;
}

/* A library that is needed by its path, or found by DT_RPATH, would bypass LD_LIBRARY_PATH. */
static bool redirect_needs(Elf *elf, Elf_Scn *section, int fd)
{
    const Elf64_Shdr *header = elf64_getshdr(section);
    if (!header || header->sh_type != SHT_DYNAMIC)
        return true;
    Elf_Data *entries = elf_getdata(section, NULL);
    Elf64_Dyn entry;
    for (int i = 0; gelf_getdyn(entries, i, &entry); i++) {
        const char *needed =
            entry.d_tag == DT_NEEDED ? elf_strptr(elf, header->sh_link, entry.d_un.d_val) : NULL;
        if (needed)
            entry.d_un.d_val += (size_t)(basename(needed) - needed);
        else if (entry.d_tag == DT_RPATH)
            entry.d_tag = DT_RUNPATH;
        else
            continue;
        off_t offset = (off_t)(header->sh_offset + (size_t)i * sizeof entry);
        if (pwrite(fd, &entry, sizeof entry, offset) != sizeof entry)
            return false;
    }
    return true;
}

bool elf_copy_bare(const char *path, const char *copy, struct error *err)
{
    Elf *elf = open_elf(path);
    if (!elf)
        return error_set(err, "cannot read %s as a 64-bit ELF file", path);
    int fd = open(copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0700);
    bool ok = fd >= 0 && write_loaded_part(elf, fd);
    for (Elf_Scn *section = NULL; ok && (section = elf_nextscn(elf, section));)
        ok = redirect_needs(elf, section, fd);
    if (!ok)
        error_format_errno(err, "cannot copy %s to %s", path, copy);
    if (fd >= 0)
        close(fd);
    elf_end(elf);
    return ok;
}
