/*
 * An executable or shared library: its symbols, code and debug information. Addresses are the
 * file's own, as objdump shows them. What a function returns lives as long as the object.
 */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

struct object;

/* Finds a separate debug file by build id or debuglink, and never asks the network. */
struct object *object_open(const char *path, struct error *err);
/* The same for an image in memory, which it copies. */
struct object *object_open_memory(const char *name, const void *data, size_t size,
                                  struct error *err);
void object_close(struct object *object);

const char *object_path(const struct object *object);
/* In hexadecimal; empty if there is none. */
const char *object_build_id(const struct object *object);
/* The same for a path, for the caller to free; NULL if it has none or is not ELF. */
char *build_id_of(const char *path);
/* The same or, for a file without one, "crc32:" and its checksum; NULL if it cannot be read. */
char *object_identify(const char *path);
/* Such as EM_X86_64. */
unsigned object_machine(const struct object *object);
/* Whether it may be loaded anywhere: a shared library or a PIE. */
bool object_is_movable(const struct object *object);
/* Whether neither it nor its debug file has more than the dynamic symbols. */
bool object_is_stripped(const struct object *object);
bool object_has_debug_info(struct object *object);
/* False, with the cause and the remedy, if the address's debug information cannot be read. */
bool object_check_debug_info(struct object *object, uint64_t address, struct error *err);

/* A part of the file that is loaded. */
struct segment {
    uint64_t address, offset, size;
    bool executable;
};

/* Whether the address lies between its first segment and the end of its zeroed data. */
bool object_spans(const struct object *object, uint64_t address);
/* NULL if nothing is loaded at that address, or from that offset in the file. */
const struct segment *object_segment_at(const struct object *object, uint64_t address);
const struct segment *object_segment_at_offset(const struct object *object, uint64_t offset);
/* The executable segment that has some of these bytes of the file, or NULL. */
const struct segment *object_code_in(const struct object *object, uint64_t offset, uint64_t size);
/* The first values of its thread-local variables, without those that start as zero. */
struct segment object_thread_locals(const struct object *object);
/* The code or data at an address and how many bytes follow in its segment, or NULL. */
const uint8_t *object_bytes(const struct object *object, uint64_t address, size_t *available);

struct data_section {
    uint64_t address, size; /* in the file */
    bool writable;
};

/* Those of the program's own data, zeroed ones too, in the file's order; for the caller to free. */
struct data_section *object_data_sections(const struct object *object, size_t *count);

/* A function, or a PLT stub under a name such as "memcpy@plt". */
struct symbol {
    const char *name; /* as the linker spells it; see demangle */
    uint64_t start, end;
};

/* In order of address, one for each start. */
const struct symbol *object_symbols(struct object *object, size_t *count);
/* NULL if no symbol covers the address. */
const struct symbol *object_symbol_at(struct object *object, uint64_t address);
/*
 * The range of the function at an address: its symbol's, or in a stripped file that of its
 * unwinding entry.
 */
bool object_function_range(struct object *object, uint64_t address, uint64_t *start, uint64_t *end);
/* The function that the loader puts in a slot of the GOT, as in `call *slot(%rip)`, or NULL. */
const char *object_slot_name(struct object *object, uint64_t slot);

/* Whether it lies in the PLT, of which the part that binds a name at its first call has no symbol.
 */
bool object_is_plt(const struct object *object, uint64_t address);

/* The address of a label in its code, or 0. It searches the whole table. */
uint64_t object_label(const struct object *object, const char *name);

struct variable {
    const char *name;
    uint64_t start, end;
    bool writable; /* by the program, and not only by the loader */
    bool copied;   /* by the loader from a library; see object_import_at */
};

/* In order of address. */
const struct variable *object_variables(struct object *object, size_t *count);
/* NULL if no variable covers the address. */
const struct variable *object_variable_at(struct object *object, uint64_t address);
/*
 * Whether the word at an address starts out as a pointer. `target` is then set, to 0 if it lies in
 * another file. In a file that cannot move, any number that could be an address counts.
 */
bool object_pointer_at(struct object *object, uint64_t address, uint64_t *target);
/* The name in another file whose address, or whose value, the loader puts there; or NULL. */
const char *object_import_at(struct object *object, uint64_t address);
/* The addresses of the functions that run before main, for the caller to free. */
uint64_t *object_constructors(struct object *object, size_t *count);

/* A C++ or Rust name without parameters or hash, or else a copy. The caller frees it. */
char *demangle(const char *name);

struct source_frame {
    const char *function;    /* demangled */
    const char *system_name; /* as the linker spells it */
    const char *file;        /* empty if unknown, as the lines are then 0 */
    int line, start_line;
};

enum { MAX_INLINE_DEPTH = 64 };

/*
 * The functions at an address, the innermost inlined one first, each outer one with the line of
 * its call. Without debug information it is the symbol alone; without that, none.
 */
size_t object_frames(struct object *object, uint64_t address,
                     struct source_frame frames[MAX_INLINE_DEPTH]);

/* The compiler, and any flags that it recorded, of the code at an address; or NULL. */
const char *object_producer(struct object *object, uint64_t address);

enum optimization { OPTIMIZATION_UNKNOWN, OPTIMIZED, UNOPTIMIZED };

/* From the recorded flags, else from where the function keeps its variables. */
enum optimization object_optimization(struct object *object, uint64_t address);
