/*
 * Lines and inlined frames from DWARF. The indexes are our own: clang writes no .debug_aranges,
 * and libdw's search for scopes reads a whole unit for each address.
 */
#include "pprof/symbols/object_parts.h"

#include "base/file.h"
#include "base/memory.h"
#include "pprof/symbols/object.h"

#include <dwarf.h>
#include <string.h>

enum { MAX_ENTRY_NESTING = 256 };

struct range {
    uint64_t start, end;
    struct scope *scope;
};

/* A unit, a function or an inlined call. */
struct scope {
    Dwarf_Die entry;
    struct scope *caller; /* of an inlined call */
    unsigned depth;       /* how many callers it has */
    bool indexed;
    struct range *ranges; /* of a unit's functions, or of all inlined calls in a function */
    size_t range_count;
};

struct debug_info {
    Dwarf *dwarf;
    struct scope root; /* its ranges are those of the units */
    struct scope **scopes;
    size_t scope_count;
};

/* Makes a scope of an entry and lists its code in `owner`. NULL if it has no code. */
static struct scope *add_scope(struct debug_info *info, Dwarf_Die *entry, struct scope *owner)
{
    struct scope *scope = NULL;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;) {
        /* Linkers move the code that they discarded to address 0 or 1. */
        if (start <= 1 || start >= end)
            continue;
        if (!scope) {
            scope = *ARRAY_PUSH(info->scopes, info->scope_count) = xcalloc(1, sizeof *scope);
            scope->entry = *entry;
        }
        *ARRAY_PUSH(owner->ranges, owner->range_count) = (struct range){start, end, scope};
    }
    return scope;
}

static int compare_ranges(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return a->start != b->start ? ORDER(a->start, b->start) : ORDER(a->end, b->end);
}

static struct scope *scope_at(const struct scope *owner, uint64_t address)
{
    const struct range *range = LAST_STARTING_BY(owner->ranges, owner->range_count, address);
    return range && address < range->end ? range->scope : NULL;
}

Dwarf *object_dwarf(struct object *object)
{
    if (!object->debug_info) {
        Elf *elf = object->debug.elf ? object->debug.elf : object->main.elf;
        object->debug_info = xcalloc(1, sizeof *object->debug_info);
        object->debug_info->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    }
    return object->debug_info->dwarf;
}

void debug_info_free(struct debug_info *info)
{
    if (!info)
        return;
    for (size_t i = 0; i < info->scope_count; i++) {
        free(info->scopes[i]->ranges);
        free(info->scopes[i]);
    }
    free(info->scopes);
    free(info->root.ranges);
    dwarf_end(info->dwarf);
    free(info);
}

static const struct scope *all_units(struct object *object)
{
    Dwarf *dwarf = object_dwarf(object);
    struct scope *root = &object->debug_info->root;
    if (!root->indexed) {
        root->indexed = true;
        Dwarf_Die entry;
        for (Dwarf_CU *unit = NULL;
             dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &entry, NULL) == 0;)
            add_scope(object->debug_info, &entry, root);
        ARRAY_SORT(root->ranges, root->range_count, compare_ranges);
    }
    return root;
}

bool object_has_debug_info(struct object *object)
{
    return all_units(object)->range_count > 0;
}

/* With -gsplit-dwarf a unit's entries are in a file of their own. */
static Dwarf_Die full_unit(const struct scope *unit)
{
    Dwarf_Die split;
    uint8_t type;
    bool is_split =
        dwarf_cu_info(unit->entry.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
        type == DW_UT_skeleton && split.addr;
    return is_split ? split : unit->entry;
}

static bool is_zstd(Elf *elf)
{
    enum { COMPRESSED_WITH_ZSTD = 2 }; /* ELFCOMPRESS_ZSTD, which glibc has from 2.37 */
    GElf_Chdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getchdr(section, &header) && header.ch_type == COMPRESSED_WITH_ZSTD)
            return true;
    return false;
}

/* libdw reads zstd from 0.189, if built with it, and a .dwp from 0.191. */
bool object_check_debug_info(struct object *object, uint64_t address, struct error *err)
{
    const struct scope *unit = scope_at(all_units(object), address);
    Elf *elf = object->debug.elf ? object->debug.elf : object->main.elf;
    if (!object_has_debug_info(object) && elf_has_dwarf(elf) && is_zstd(elf))
        return error_set(err,
                         "the debug information of %s is compressed with zstd, which this libdw "
                         "cannot read, so lines and inlined functions are missing; run `objcopy "
                         "--decompress-debug-sections` on it, or build with -gz=zlib",
                         object->path);
    uint8_t type;
    if (!unit || dwarf_cu_info(unit->entry.cu, NULL, &type, NULL, NULL, NULL, NULL, NULL) != 0 ||
        type != DW_UT_skeleton || full_unit(unit).addr != unit->entry.addr)
        return true;
    char *package = xprintf("%s.dwp", object->path);
    error_format(err,
                 "%s was built with -gsplit-dwarf, and %s, so inlined functions are missing; "
                 "keep the .dwo files where the compiler put them, or build without that flag",
                 object->path,
                 file_content(package) == FILE_ELF ? "its .dwp needs libdw 0.191 or later"
                                                   : "a .dwo file is gone or is of another build");
    free(package);
    return false;
}

static void index_functions(struct debug_info *info, struct scope *unit, Dwarf_Die *parent,
                            unsigned nesting)
{
    Dwarf_Die entry;
    if (nesting > MAX_ENTRY_NESTING || dwarf_child(parent, &entry) != 0)
        return;
    do {
        if (dwarf_tag(&entry) == DW_TAG_subprogram)
            add_scope(info, &entry, unit);
        index_functions(info, unit, &entry, nesting + 1);
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

static struct scope *function_at(struct debug_info *info, struct scope *unit, uint64_t address)
{
    if (!unit)
        return NULL;
    if (!unit->indexed) {
        unit->indexed = true;
        Dwarf_Die entry = full_unit(unit);
        index_functions(info, unit, &entry, 0);
        ARRAY_SORT(unit->ranges, unit->range_count, compare_ranges);
    }
    return scope_at(unit, address);
}

static void index_inlines(struct debug_info *info, struct scope *function, struct scope *caller,
                          Dwarf_Die *parent, unsigned nesting)
{
    Dwarf_Die entry;
    if (nesting > MAX_ENTRY_NESTING || dwarf_child(parent, &entry) != 0)
        return;
    do {
        int tag = dwarf_tag(&entry);
        struct scope *call = NULL;
        if (tag == DW_TAG_inlined_subroutine && caller->depth + 1 < MAX_INLINE_DEPTH)
            call = add_scope(info, &entry, function);
        if (call) {
            call->caller = caller;
            call->depth = caller->depth + 1;
        }
        if (tag != DW_TAG_subprogram)
            index_inlines(info, function, call ? call : caller, &entry, nesting + 1);
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

static struct scope *innermost_at(struct debug_info *info, struct scope *function, uint64_t address)
{
    if (!function)
        return NULL;
    if (!function->indexed) {
        function->indexed = true;
        index_inlines(info, function, function, &function->entry, 0);
    }
    struct scope *deepest = function;
    for (size_t i = 0; i < function->range_count; i++) {
        const struct range *range = &function->ranges[i];
        if (range->start <= address && address < range->end &&
            range->scope->depth >= deepest->depth)
            deepest = range->scope;
    }
    return deepest;
}

bool object_unit_entry(struct object *object, uint64_t address, Dwarf_Die *unit)
{
    const struct scope *scope = scope_at(all_units(object), address);
    if (scope)
        *unit = full_unit(scope);
    return scope;
}

bool object_function_entry(struct object *object, uint64_t address, Dwarf_Die *function)
{
    struct scope *unit = scope_at(all_units(object), address);
    const struct scope *scope = function_at(object->debug_info, unit, address);
    if (scope)
        *function = scope->entry;
    return scope;
}

static const char *text_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &number) ? 0 : number;
}

const char *object_producer(struct object *object, uint64_t address)
{
    Dwarf_Die unit;
    return object_unit_entry(object, address, &unit) ? text_of(&unit, DW_AT_producer) : NULL;
}

static const char *full_path(struct object *object, struct scope *unit, const char *file)
{
    const char *folder = text_of(&unit->entry, DW_AT_comp_dir);
    if (!file || *file == '/' || !folder || *folder != '/')
        return file ? file : "";
    return object_keep_text(object, xprintf("%s/%s", folder, file));
}

static struct source_frame line_at(struct object *object, struct scope *unit, uint64_t address)
{
    struct source_frame frame = {.file = ""};
    Dwarf_Line *line = unit ? dwarf_getsrc_die(&unit->entry, address) : NULL;
    if (line) {
        frame.file = full_path(object, unit, dwarf_linesrc(line, NULL, NULL));
        dwarf_lineno(line, &frame.line);
    }
    return frame;
}

static struct source_frame call_site(struct object *object, struct scope *unit, Dwarf_Die *call)
{
    struct source_frame frame = {.file = "", .line = (int)number_of(call, DW_AT_call_line)};
    Dwarf_Files *files;
    if (dwarf_getsrcfiles(&unit->entry, &files, NULL) == 0)
        frame.file = full_path(object, unit,
                               dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL));
    return frame;
}

static bool is_mangled(const char *name)
{
    return name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
}

/* Static C++ functions and some of Rust's have no linkage name; their symbols say more. */
static const char *name_of(struct scope *scope, const struct symbol *symbol)
{
    const char *name = text_of(&scope->entry, DW_AT_linkage_name);
    if (!name)
        name = text_of(&scope->entry, DW_AT_MIPS_linkage_name);
    if (!name && !scope->caller && symbol && is_mangled(symbol->name))
        name = symbol->name;
    if (!name)
        name = text_of(&scope->entry, DW_AT_name);
    return name ? name : symbol ? symbol->name : "?";
}

size_t object_frames(struct object *object, uint64_t address,
                     struct source_frame frames[MAX_INLINE_DEPTH])
{
    const struct symbol *symbol = object_symbol_at(object, address);
    struct scope *unit = scope_at(all_units(object), address);
    struct debug_info *info = object->debug_info;
    struct scope *scope = innermost_at(info, function_at(info, unit, address), address);
    struct source_frame frame = line_at(object, unit, address);
    size_t count = 0;
    if (!scope && symbol) {
        frame.system_name = symbol->name;
        frames[count++] = frame;
    }
    for (; scope; scope = scope->caller) {
        frame.system_name = name_of(scope, symbol);
        frame.start_line = (int)number_of(&scope->entry, DW_AT_decl_line);
        frames[count++] = frame;
        if (scope->caller)
            frame = call_site(object, unit, &scope->entry);
    }
    for (size_t i = 0; i < count; i++)
        frames[i].function = object_keep_text(object, demangle(frames[i].system_name));
    return count;
}
