/* An object's functions by its symbol tables, with names for its PLT stubs and GOT slots. */
#include "pprof/symbols/object_parts.h"

#include "base/memory.h"
#include "pprof/symbols/object.h"

#include <dwarf.h>
#include <string.h>

struct symbol_table {
    struct symbol *symbols;
    size_t count;
    struct hash slots; /* an address to a name */
};

/* A symbol before its aliases are weeded out. Without a size it runs to the next one. */
struct candidate {
    struct symbol symbol;
    bool sized, local;
};

struct candidates {
    struct candidate *items;
    size_t count;
};

static bool is_code(Elf *elf, const GElf_Sym *symbol, GElf_Shdr *section)
{
    int type = GELF_ST_TYPE(symbol->st_info);
    return (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE) &&
           gelf_getshdr(elf_getscn(elf, symbol->st_shndx), section) &&
           (section->sh_flags & SHF_EXECINSTR) &&
           symbol->st_value - section->sh_addr < section->sh_size;
}

static void add_symbols(Elf *elf, const char *section_name, struct candidates *found)
{
    Elf_Scn *section = elf_section(elf, section_name);
    GElf_Shdr header, home;
    if (!gelf_getshdr(section, &header))
        return;
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        /* "$x" and "$d" mark code and data on Arm. */
        if (!name || !*name || *name == '$' || !is_code(elf, &symbol, &home))
            continue;
        uint64_t end =
            symbol.st_size ? symbol.st_value + symbol.st_size : home.sh_addr + home.sh_size;
        *ARRAY_PUSH(found->items, found->count) = (struct candidate){
            .symbol = {name, symbol.st_value, end},
            .sized = symbol.st_size != 0,
            .local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL,
        };
    }
}

/* By address, and then the name that users know best first: malloc before __libc_malloc. */
static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->symbol.start != b->symbol.start)
        return ORDER(a->symbol.start, b->symbol.start);
    const char *x = a->symbol.name, *y = b->symbol.name;
    const int orders[] = {ORDER(b->sized, a->sized), ORDER(a->local, b->local),
                          ORDER(strspn(x, "_"), strspn(y, "_")), ORDER(strlen(x), strlen(y))};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        if (orders[i])
            return orders[i];
    }
    return strcmp(x, y);
}

static void choose_symbols(struct candidates *found, struct symbol_table *table)
{
    ARRAY_SORT(found->items, found->count, compare_candidates);
    table->count = 0;
    const struct candidate *last = NULL;
    for (size_t i = 0; i < found->count; i++) {
        const struct candidate *next = &found->items[i];
        if (last && next->symbol.start < last->symbol.end) {
            bool is_label = last->sized && !next->sized;
            if (is_label || next->symbol.start == last->symbol.start)
                continue;
            if (!last->sized)
                table->symbols[table->count - 1].end = next->symbol.start;
        }
        *ARRAY_PUSH(table->symbols, table->count) = next->symbol;
        last = next;
    }
}

static const char *relocation_target(struct object *object, const GElf_Shdr *section,
                                     const GElf_Rela *relocation)
{
    uint64_t type = GELF_R_TYPE(relocation->r_info);
    if (type == R_X86_64_RELATIVE || type == R_X86_64_IRELATIVE) {
        const struct symbol *symbol = object_symbol_at(object, (uint64_t)relocation->r_addend);
        return symbol && symbol->start == (uint64_t)relocation->r_addend ? symbol->name : NULL;
    }
    Elf_Scn *symbols = elf_getscn(object->main.elf, section->sh_link);
    GElf_Shdr header;
    GElf_Sym symbol;
    if ((type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) ||
        !gelf_getshdr(symbols, &header) ||
        !gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(relocation->r_info), &symbol))
        return NULL;
    return elf_strptr(object->main.elf, header.sh_link, symbol.st_name);
}

static void read_slots(struct object *object)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(object->main.elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA)
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Rela entry;
        for (int i = 0; gelf_getrela(data, i, &entry); i++) {
            const char *name = relocation_target(object, &header, &entry);
            if (name)
                *(const char **)hash_get(&object->symbols->slots, &entry.r_offset,
                                         sizeof entry.r_offset, sizeof name) = name;
        }
    }
}

/* Linkers lay stubs out in several ways; each is aligned and soon has `jmp *slot(%rip)`. */
static void add_stubs(struct object *object, const char *section_name, struct candidates *found)
{
    enum { JUMP_SIZE = 6, ALIGNMENT = 8 };
    GElf_Shdr header;
    if (!gelf_getshdr(elf_section(object->main.elf, section_name), &header))
        return;
    size_t size;
    const uint8_t *code = object_bytes(object, header.sh_addr, &size);
    for (size_t at = 0; at + JUMP_SIZE <= size && at + JUMP_SIZE <= header.sh_size; at++) {
        if (code[at] != 0xff || code[at + 1] != 0x25)
            continue;
        int32_t distance;
        memcpy(&distance, code + at + 2, sizeof distance);
        const char *name =
            object_slot_name(object, header.sh_addr + at + JUMP_SIZE + (uint64_t)distance);
        if (name)
            ARRAY_PUSH(found->items, found->count)->symbol = (struct symbol){
                object_keep_text(object, xprintf("%s@plt", name)),
                header.sh_addr + at - at % ALIGNMENT, header.sh_addr + header.sh_size};
    }
}

static const struct symbol_table *symbol_table(struct object *object)
{
    if (object->symbols)
        return object->symbols;
    object->symbols = xcalloc(1, sizeof *object->symbols);
    struct candidates found = {0};
    add_symbols(object->main.elf, ".dynsym", &found);
    add_symbols(object->main.elf, ".symtab", &found);
    add_symbols(object->debug.elf, ".symtab", &found);
    choose_symbols(&found, object->symbols);
    if (object->machine == EM_X86_64) {
        static const char *const sections[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
        read_slots(object);
        for (size_t i = 0; i < COUNT_OF(sections); i++)
            add_stubs(object, sections[i], &found);
        choose_symbols(&found, object->symbols);
    }
    free(found.items);
    return object->symbols;
}

void symbol_table_free(struct symbol_table *table)
{
    if (!table)
        return;
    hash_free(&table->slots);
    free(table->symbols);
    free(table);
}

const struct symbol *object_symbols(struct object *object, size_t *count)
{
    const struct symbol_table *table = symbol_table(object);
    *count = table->count;
    return table->symbols;
}

const struct symbol *object_symbol_at(struct object *object, uint64_t address)
{
    const struct symbol_table *table = symbol_table(object);
    const struct symbol *symbol = LAST_STARTING_BY(table->symbols, table->count, address);
    return symbol && address < symbol->end ? symbol : NULL;
}

uint64_t object_label(const struct object *object, const char *name)
{
    struct candidates found = {0};
    uint64_t address = 0;
    add_symbols(object->main.elf, ".symtab", &found);
    add_symbols(object->debug.elf, ".symtab", &found);
    for (size_t i = 0; i < found.count && !address; i++)
        if (strcmp(found.items[i].symbol.name, name) == 0)
            address = found.items[i].symbol.start;
    free(found.items);
    return address;
}

const char *object_slot_name(struct object *object, uint64_t slot)
{
    const char **name = hash_find(&symbol_table(object)->slots, &slot, sizeof slot);
    return name ? *name : NULL;
}

bool object_is_plt(const struct object *object, uint64_t address)
{
    GElf_Shdr header;
    return gelf_getshdr(elf_section(object->main.elf, ".plt"), &header) &&
           address - header.sh_addr < header.sh_size;
}

/* The signed 32 bits at an address, widened; 0 if they are not in the file. */
static uint64_t distance_at(const struct object *object, uint64_t address)
{
    int32_t distance = 0;
    size_t available;
    const uint8_t *bytes = object_bytes(object, address, &available);
    if (available >= sizeof distance)
        memcpy(&distance, bytes, sizeof distance);
    return (uint64_t)distance;
}

/* libdw does not tell an unwinding entry's range, so this searches .eh_frame_hdr itself. */
static bool unwinding_range(const struct object *object, uint64_t address, uint64_t *start,
                            uint64_t *end)
{
    enum { COUNT_AT = 8, ROWS_AT = 12, ROW_SIZE = 8, ENTRY_IN_ROW = 4, LENGTH_IN_ENTRY = 12 };
    static const uint8_t usual_encodings[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                              DW_EH_PE_datarel | DW_EH_PE_sdata4};
    uint64_t index = object->frame_index;
    size_t available;
    const uint8_t *bytes = object_bytes(object, index, &available);
    if (available < ROWS_AT || memcmp(bytes, usual_encodings, sizeof usual_encodings) != 0)
        return false;
    uint64_t low = 0, high = (uint32_t)distance_at(object, index + COUNT_AT);
    while (low < high) {
        uint64_t middle = (low + high) / 2;
        if (index + distance_at(object, index + ROWS_AT + middle * ROW_SIZE) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    uint64_t row = index + ROWS_AT + (low - 1) * ROW_SIZE;
    uint64_t entry = index + distance_at(object, row + ENTRY_IN_ROW);
    *start = index + distance_at(object, row);
    *end = *start + distance_at(object, entry + LENGTH_IN_ENTRY);
    return low > 0 && address < *end;
}

bool object_function_range(struct object *object, uint64_t address, uint64_t *start, uint64_t *end)
{
    const struct symbol *symbol = object_symbol_at(object, address);
    if (!symbol)
        return unwinding_range(object, address, start, end);
    *start = symbol->start;
    *end = symbol->end;
    return true;
}
