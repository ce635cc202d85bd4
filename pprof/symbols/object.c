/* Opens ELF files, and reads their segments, build ids and unwinding tables. */
#include "pprof/symbols/object.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/memory.h"
#include "pprof/symbols/object_parts.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

bool elf_file_open(const char *path, struct elf_file *file, struct error *err)
{
    /* O_NONBLOCK keeps a named pipe from holding us up. */
    *file = (struct elf_file){.fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (file->fd < 0)
        return error_errno(err, "cannot open %s", path);
    elf_version(EV_CURRENT);
    struct stat status;
    if (fstat(file->fd, &status) == 0 && S_ISREG(status.st_mode))
        file->elf = elf_begin(file->fd, ELF_C_READ_MMAP, NULL);
    if (elf_kind(file->elf) == ELF_K_ELF)
        return true;
    elf_file_close(file);
    return error_set(err, "%s is not an ELF file", path);
}

void elf_file_close(struct elf_file *file)
{
    elf_end(file->elf);
    if (file->fd >= 0)
        close(file->fd);
    *file = (struct elf_file){.fd = -1};
}

char *elf_build_id(Elf *elf)
{
    const void *bytes;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
    struct buffer text = {0};
    buffer_puts(&text, "");
    for (ssize_t i = 0; i < size; i++)
        buffer_printf(&text, "%02x", ((const uint8_t *)bytes)[i]);
    return buffer_take(&text);
}

Elf_Scn *elf_section(Elf *elf, const char *prefix)
{
    size_t names;
    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
            continue;
        const char *name = elf_strptr(elf, names, header.sh_name);
        if (name && starts_with(name, prefix))
            return section;
    }
    return NULL;
}

struct data_section *object_data_sections(const struct object *object, size_t *count)
{
    static const char *const linkers[] = {".eh_frame", ".sframe", ".gcc_except_table", ".got",
                                          ".plt"};
    Elf *elf = object->main.elf;
    struct data_section *sections = NULL;
    size_t names = 0;
    *count = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header))
            continue;
        const char *name = elf_strptr(elf, names, header.sh_name);
        bool is_data = (header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC &&
                       (header.sh_type == SHT_PROGBITS || header.sh_type == SHT_NOBITS ||
                        header.sh_type == SHT_INIT_ARRAY);
        for (size_t i = 0; name && i < COUNT_OF(linkers); i++)
            is_data &= !starts_with(name, linkers[i]);
        if (is_data)
            *ARRAY_PUSH(sections, *count) = (struct data_section){
                header.sh_addr, header.sh_type == SHT_NOBITS ? 0 : header.sh_size,
                header.sh_flags & SHF_WRITE};
    }
    return sections;
}

bool elf_has_dwarf(Elf *elf)
{
    return elf_section(elf, ".debug_info") || elf_section(elf, ".zdebug_info");
}

static bool read_segments(struct object *object, struct error *err)
{
    Elf *elf = object->main.elf;
    GElf_Ehdr file_header;
    size_t count, size;
    object->image = (const uint8_t *)elf_rawfile(elf, &size);
    if (!object->image || !gelf_getehdr(elf, &file_header) || elf_getphdrnum(elf, &count) != 0)
        return error_set(err, "%s is not a whole ELF file: %s", object->path, elf_errmsg(-1));
    object->machine = file_header.e_machine;
    object->movable = file_header.e_type == ET_DYN;
    GElf_Phdr header;
    for (size_t i = 0; i < count && gelf_getphdr(elf, (int)i, &header); i++) {
        if (header.p_type == PT_GNU_EH_FRAME)
            object->frame_index = header.p_vaddr;
        if (header.p_type == PT_LOAD)
            object->end = header.p_vaddr + header.p_memsz;
        if (header.p_type != PT_LOAD || header.p_filesz == 0)
            continue;
        if (header.p_offset > size || header.p_filesz > size - header.p_offset)
            return error_set(err, "%s is cut short", object->path);
        *ARRAY_PUSH(object->segments, object->segment_count) = (struct segment){
            header.p_vaddr, header.p_offset, header.p_filesz, header.p_flags & PF_X};
    }
    return object->segment_count > 0 ||
           error_set(err, "%s is neither an executable nor a shared library", object->path);
}

static struct object *object_new(const char *path, struct elf_file file, char *own_image,
                                 struct error *err)
{
    struct object *object = xcalloc(1, sizeof *object);
    *object = (struct object){
        .path = xstrdup(path), .main = file, .debug.fd = -1, .own_image = own_image};
    if (!read_segments(object, err)) {
        object_close(object);
        return NULL;
    }
    object->build_id = elf_build_id(file.elf);
    if (!elf_has_dwarf(file.elf))
        debug_file_find(object);
    object->stripped =
        !elf_section(object->main.elf, ".symtab") && !elf_section(object->debug.elf, ".symtab");
    return object;
}

struct object *object_open(const char *path, struct error *err)
{
    struct elf_file file;
    return elf_file_open(path, &file, err) ? object_new(path, file, NULL, err) : NULL;
}

struct object *object_open_memory(const char *name, const void *data, size_t size,
                                  struct error *err)
{
    struct buffer image = {0};
    buffer_append(&image, data, size);
    elf_version(EV_CURRENT);
    return object_new(name, (struct elf_file){elf_memory(image.data, size), -1}, image.data, err);
}

void object_close(struct object *object)
{
    if (!object)
        return;
    symbol_table_free(object->symbols);
    variable_table_free(object->variables);
    debug_info_free(object->debug_info);
    dwarf_cfi_end(object->eh_frame);
    elf_file_close(&object->debug);
    elf_file_close(&object->main);
    hash_free(&object->texts);
    hash_free(&object->unit_verdicts);
    free(object->segments);
    free(object->own_image);
    free(object->build_id);
    free(object->path);
    free(object);
}

const char *object_keep_text(struct object *object, char *text)
{
    const char *kept = hash_key(hash_get(&object->texts, text, strlen(text), 0));
    free(text);
    return kept;
}

const char *object_path(const struct object *object)
{
    return object->path;
}

const char *object_build_id(const struct object *object)
{
    return object->build_id;
}

char *build_id_of(const char *path)
{
    struct elf_file file;
    if (!elf_file_open(path, &file, IGNORE_ERROR))
        return NULL;
    char *id = elf_build_id(file.elf);
    elf_file_close(&file);
    if (*id)
        return id;
    free(id);
    return NULL;
}

char *object_identify(const char *path)
{
    char *id = build_id_of(path);
    struct buffer content = {0};
    if (!id && file_read(path, SIZE_MAX / 2, &content, IGNORE_ERROR))
        id = xprintf("crc32:%08lx", crc32_z(0, (const Bytef *)content.data, content.size));
    buffer_free(&content);
    return id;
}

unsigned object_machine(const struct object *object)
{
    return object->machine;
}

bool object_is_movable(const struct object *object)
{
    return object->movable;
}

bool object_is_stripped(const struct object *object)
{
    return object->stripped;
}

bool object_spans(const struct object *object, uint64_t address)
{
    return address >= object->segments[0].address && address <= object->end;
}

const struct segment *object_segment_at(const struct object *object, uint64_t address)
{
    for (size_t i = 0; i < object->segment_count; i++) {
        if (address - object->segments[i].address < object->segments[i].size)
            return &object->segments[i];
    }
    return NULL;
}

const struct segment *object_segment_at_offset(const struct object *object, uint64_t offset)
{
    for (size_t i = 0; i < object->segment_count; i++) {
        if (offset - object->segments[i].offset < object->segments[i].size)
            return &object->segments[i];
    }
    return NULL;
}

const struct segment *object_code_in(const struct object *object, uint64_t offset, uint64_t size)
{
    for (size_t i = 0; i < object->segment_count; i++) {
        const struct segment *segment = &object->segments[i];
        if (segment->executable &&
            (offset - segment->offset < segment->size || segment->offset - offset < size))
            return segment;
    }
    return NULL;
}

struct segment object_thread_locals(const struct object *object)
{
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(object->main.elf, i, &header); i++)
        if (header.p_type == PT_TLS)
            return (struct segment){header.p_vaddr, header.p_offset, header.p_filesz, false};
    return (struct segment){0};
}

const uint8_t *object_bytes(const struct object *object, uint64_t address, size_t *available)
{
    const struct segment *segment = object_segment_at(object, address);
    *available = segment ? segment->size - (address - segment->address) : 0;
    return segment ? object->image + segment->offset + (address - segment->address) : NULL;
}

Dwarf_Frame *object_call_frame(struct object *object, uint64_t address)
{
    Dwarf_Frame *frame;
    if (!object->eh_frame)
        object->eh_frame = dwarf_getcfi_elf(object->main.elf);
    if (dwarf_cfi_addrframe(object->eh_frame, address, &frame) == 0)
        return frame;
    Dwarf_CFI *debug_frame = dwarf_getcfi(object_dwarf(object));
    return dwarf_cfi_addrframe(debug_frame, address, &frame) == 0 ? frame : NULL;
}
