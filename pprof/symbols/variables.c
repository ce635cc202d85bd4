/* An object's variables by its symbol tables, and the pointers in its data by its relocations. */
#include "pprof/symbols/object_parts.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "pprof/symbols/object.h"

#include <string.h>

struct variable_table {
    struct variable *variables;
    size_t count;
    struct hash pointers; /* an address to its target */
    struct hash imports;  /* an address to a name */
};

static void add_variables(Elf *elf, const char *section_name, struct variable_table *table)
{
    Elf_Scn *section = elf_section(elf, section_name);
    GElf_Shdr header, home;
    GElf_Sym symbol;
    size_t names = 0;
    if (!gelf_getshdr(section, &header) || elf_getshdrstrndx(elf, &names) != 0)
        return;
    Elf_Data *data = elf_getdata(section, NULL);
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        if (GELF_ST_TYPE(symbol.st_info) != STT_OBJECT || !symbol.st_size ||
            !gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &home) || !(home.sh_flags & SHF_ALLOC))
            continue;
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        const char *home_name = elf_strptr(elf, names, home.sh_name);
        if (name && home_name)
            *ARRAY_PUSH(table->variables, table->count) = (struct variable){
                name, symbol.st_value, symbol.st_value + symbol.st_size,
                .writable = (home.sh_flags & SHF_WRITE) && !starts_with(home_name, ".data.rel.ro")};
    }
}

/* The last of those with one start is the one that is found. */
static int compare_variables(const void *left, const void *right)
{
    const struct variable *a = left, *b = right;
    if (a->start != b->start)
        return ORDER(a->start, b->start);
    return a->end != b->end ? ORDER(a->end, b->end) : strcmp(a->name, b->name);
}

static uint64_t word_at(const struct object *object, uint64_t address)
{
    uint64_t word = 0;
    size_t available;
    const uint8_t *bytes = object_bytes(object, address, &available);
    if (available >= sizeof word)
        memcpy(&word, bytes, sizeof word);
    return word;
}

static void add_pointer(struct variable_table *table, uint64_t address, uint64_t target)
{
    *(uint64_t *)hash_get(&table->pointers, &address, sizeof address, sizeof target) = target;
}

static void add_relocations(struct object *object, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Data *data = elf_getdata(section, NULL);
    Elf_Scn *symbol_section = elf_getscn(object->main.elf, header->sh_link);
    Elf_Data *symbols = elf_getdata(symbol_section, NULL);
    struct variable_table *table = object->variables;
    GElf_Shdr symbol_header = {0};
    gelf_getshdr(symbol_section, &symbol_header);
    GElf_Rela entry;
    for (int i = 0; gelf_getrela(data, i, &entry); i++) {
        GElf_Sym symbol = {0};
        gelf_getsym(symbols, (int)GELF_R_SYM(entry.r_info), &symbol);
        bool own = GELF_R_TYPE(entry.r_info) == R_X86_64_RELATIVE ||
                   (symbol.st_shndx != SHN_UNDEF && GELF_ST_TYPE(symbol.st_info) != STT_TLS);
        add_pointer(table, entry.r_offset, own ? symbol.st_value + (uint64_t)entry.r_addend : 0);
        bool copies = GELF_R_TYPE(entry.r_info) == R_X86_64_COPY;
        if (symbol.st_name && (copies || symbol.st_shndx == SHN_UNDEF))
            *(const char **)hash_get(&table->imports, &entry.r_offset, sizeof entry.r_offset,
                                     sizeof(char *)) =
                elf_strptr(object->main.elf, symbol_header.sh_link, symbol.st_name);
        const struct variable *copy = copies ? object_variable_at(object, entry.r_offset) : NULL;
        if (copy)
            table->variables[copy - table->variables].copied = true;
    }
}

/* An even entry is an address. An odd one is a bitmap of the 63 words that come next. */
static void add_packed_relocations(struct object *object, const GElf_Shdr *header)
{
    enum { WORD = sizeof(uint64_t), BITMAP_WORDS = 63 };
    uint64_t next = 0, entry;
    for (uint64_t at = 0; at < header->sh_size && (entry = word_at(object, header->sh_addr + at));
         at += WORD) {
        bool is_bitmap = entry & 1;
        uint64_t address = is_bitmap ? next : entry;
        next = address + (is_bitmap ? BITMAP_WORDS * WORD : WORD);
        for (uint64_t bits = is_bitmap ? entry >> 1 : 1; bits; bits >>= 1, address += WORD)
            if (bits & 1)
                add_pointer(object->variables, address, word_at(object, address));
    }
}

static const struct variable_table *variable_table(struct object *object)
{
    if (object->variables)
        return object->variables;
    struct variable_table *table = object->variables = xcalloc(1, sizeof *table);
    add_variables(object->main.elf, ".symtab", table);
    if (!table->count)
        add_variables(object->debug.elf, ".symtab", table);
    if (!table->count)
        add_variables(object->main.elf, ".dynsym", table);
    ARRAY_SORT(table->variables, table->count, compare_variables);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(object->main.elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC))
            continue;
        if (header.sh_type == SHT_RELA)
            add_relocations(object, section, &header);
        else if (header.sh_type == SHT_RELR)
            add_packed_relocations(object, &header);
    }
    return table;
}

void variable_table_free(struct variable_table *table)
{
    if (!table)
        return;
    hash_free(&table->pointers);
    hash_free(&table->imports);
    free(table->variables);
    free(table);
}

const struct variable *object_variables(struct object *object, size_t *count)
{
    const struct variable_table *table = variable_table(object);
    *count = table->count;
    return table->variables;
}

const struct variable *object_variable_at(struct object *object, uint64_t address)
{
    const struct variable_table *table = variable_table(object);
    const struct variable *variable = LAST_STARTING_BY(table->variables, table->count, address);
    return variable && address < variable->end ? variable : NULL;
}

bool object_pointer_at(struct object *object, uint64_t address, uint64_t *target)
{
    const uint64_t *known = hash_find(&variable_table(object)->pointers, &address, sizeof address);
    uint64_t word = known ? *known : word_at(object, address);
    bool is = known || (!object->movable && object_spans(object, word));
    if (is)
        *target = word;
    return is;
}

const char *object_import_at(struct object *object, uint64_t address)
{
    const char **name = hash_find(&variable_table(object)->imports, &address, sizeof address);
    return name ? *name : NULL;
}

uint64_t *object_constructors(struct object *object, size_t *count)
{
    uint64_t *addresses = NULL, target;
    GElf_Shdr header;
    *count = 0;
    if (!gelf_getshdr(elf_section(object->main.elf, ".init_array"), &header))
        return NULL;
    for (uint64_t at = 0; at < header.sh_size && object_segment_at(object, header.sh_addr + at);
         at += sizeof target)
        if (object_pointer_at(object, header.sh_addr + at, &target))
            *ARRAY_PUSH(addresses, *count) = target;
    return addresses;
}
