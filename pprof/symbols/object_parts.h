/* The inside of an object, for the files that implement pprof/symbols/object.h. */
#pragma once

#include "base/error.h"
#include "base/hash.h"

#include <elfutils/libdw.h>
#include <gelf.h>

struct elf_file {
    Elf *elf; /* NULL if it is not open */
    int fd;
};

struct object {
    char *path, *build_id;
    struct elf_file main, debug;
    char *own_image; /* of an object in memory */
    const uint8_t *image;
    unsigned machine;
    bool movable, stripped;
    struct segment *segments;
    size_t segment_count;
    uint64_t end;         /* of what it has in memory */
    uint64_t frame_index; /* the address of .eh_frame_hdr, or 0 */
    struct hash texts;
    struct hash unit_verdicts; /* a Dwarf_CU's address to its enum optimization */
    /* Each of these is read when it is first needed. */
    struct symbol_table *symbols;
    struct variable_table *variables;
    struct debug_info *debug_info;
    Dwarf_CFI *eh_frame;
};

/* A copy that lives as long as the object. This frees the text. */
const char *object_keep_text(struct object *object, char *text);

bool elf_file_open(const char *path, struct elf_file *file, struct error *err);
void elf_file_close(struct elf_file *file);
/* For the caller to free; empty if there is none. */
char *elf_build_id(Elf *elf);
/* The first section with contents whose name starts so, or NULL. `elf` may be NULL. */
Elf_Scn *elf_section(Elf *elf, const char *prefix);
bool elf_has_dwarf(Elf *elf);

/* Opens the object's separate debug file, if there is one that matches it. */
void debug_file_find(struct object *object);

/* NULL if the object has no debug information. */
Dwarf *object_dwarf(struct object *object);
/* The compilation unit, and the function that is not inlined, with code at an address. */
bool object_unit_entry(struct object *object, uint64_t address, Dwarf_Die *unit);
bool object_function_entry(struct object *object, uint64_t address, Dwarf_Die *function);

/* How to unwind from an address, for the caller to free; or NULL. */
Dwarf_Frame *object_call_frame(struct object *object, uint64_t address);

void symbol_table_free(struct symbol_table *table);
void variable_table_free(struct variable_table *table);
void debug_info_free(struct debug_info *info);
