/* Machine code of two sides, with profiles of a random walk through it, explained. */
#include "base/random.h"
#include "pprof/exact.h"
#include "tests/fuzz/explaining.h"

#include <elf.h>

enum { FUNCTIONS = 2, PARTS = SIDES * FUNCTIONS, ROOM = 512, STEPS = 300 };
enum { EXECUTED, JUMPS, CALLS, BRANCH_MISSES, L1_MISSES, TYPES };
enum { TEXT = 1, SYMBOLS, NAMES, SECTIONS };

/* The least that an ELF file needs. Its addresses are its offsets. */
struct image {
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    Elf64_Shdr sections[SECTIONS];
    Elf64_Sym symbols[1 + FUNCTIONS];
    char names[16];
    uint8_t code[FUNCTIONS][ROOM];
};

#define EXTENT_OF(field)                                                                           \
    .sh_offset = offsetof(struct image, field), .sh_size = sizeof empty_image.field

static const struct image empty_image = {
    .header = {.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
               .e_type = ET_EXEC,
               .e_machine = EM_X86_64,
               .e_version = EV_CURRENT,
               .e_phoff = offsetof(struct image, segment),
               .e_shoff = offsetof(struct image, sections),
               .e_phnum = 1,
               .e_shnum = SECTIONS,
               .e_shstrndx = NAMES},
    .segment = {.p_type = PT_LOAD, .p_flags = PF_X, .p_filesz = sizeof empty_image},
    .sections = {[TEXT] = {.sh_type = SHT_PROGBITS,
                           .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                           .sh_addr = offsetof(struct image, code),
                           EXTENT_OF(code)},
                 [SYMBOLS] = {.sh_name = sizeof "\0f\0g",
                              .sh_type = SHT_SYMTAB,
                              .sh_link = NAMES,
                              .sh_entsize = sizeof(Elf64_Sym),
                              EXTENT_OF(symbols)},
                 [NAMES] = {.sh_type = SHT_STRTAB, EXTENT_OF(names)}},
    .names = "\0f\0g\0.symtab",
};

static struct object *object_of(const char *name, const struct buffer code[FUNCTIONS])
{
    struct image image = empty_image;
    for (unsigned i = 0; i < FUNCTIONS; i++) {
        size_t size = code[i].size < ROOM ? code[i].size : ROOM;
        memcpy(image.code[i], code[i].data, size);
        image.symbols[1 + i] = (Elf64_Sym){.st_name = 1 + 2 * i,
                                           .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                                           .st_shndx = TEXT,
                                           .st_value = (size_t)(image.code[i] - (uint8_t *)&image),
                                           .st_size = size};
    }
    struct error err;
    struct object *object = object_open_memory(name, &image, sizeof image, &err);
    REQUIRE(object && (!code->size || object_symbol_at(object, image.symbols[1].st_value)));
    return object;
}

struct walk {
    struct routine *routines[FUNCTIONS];
    struct profile *profile;
    const struct profile_mapping *mapping;
    uint64_t random;
};

static void record(struct walk *walk, const struct instruction *at, int type, uint64_t target)
{
    const struct profile_location *location =
        profile_add_location(walk->profile, &(struct profile_location){.mapping = walk->mapping,
                                                                       .address = at->address});
    struct profile_label label = {EXACT_TARGET, "", "", (int64_t)target};
    int64_t values[TYPES] = {0};
    values[type] = 1000;
    profile_add_sample(walk->profile,
                       &(struct profile_sample){&location, 1, &label, target != 0, values});
}

/* Every call goes to the second function, and a jump without a target goes anywhere. */
static struct instruction *step(struct walk *walk, struct instruction *at,
                                struct instruction **caller)
{
    uint64_t dice = random_next(&walk->random);
    struct routine *routine = at->routine;
    record(walk, at, EXECUTED, 0);
    if (dice % 16 == 0)
        record(walk, at, has_trait(at, IS_BRANCH) ? BRANCH_MISSES : L1_MISSES, 0);
    if (has_trait(at, IS_CALL) && walk->routines[1]) {
        *caller = at;
        record(walk, at, CALLS, walk->routines[1]->entry->address);
        return walk->routines[1]->entry;
    }
    bool taken = at->target <= at->address ? dice % 13 > 0 : dice % 3 == 0;
    if (has_trait(at, IS_JUMP) || (has_trait(at, IS_BRANCH) && taken)) {
        uint64_t target = at->target ? at->target : routine->code[dice % routine->count].address;
        record(walk, at, JUMPS, target);
        return routine_at(routine, target);
    }
    if (has_trait(at, IS_RETURN)) {
        at = *caller;
        *caller = NULL;
    }
    return at ? routine_at(at->routine, at->address + at->length) : NULL;
}

static struct profile *profile_of(struct object *object, uint64_t seed)
{
    static const struct value_type types[TYPES] = {{EXACT_INSTRUCTIONS, "count"},
                                                   {EXACT_JUMPS, "count"},
                                                   {EXACT_CALLS, "count"},
                                                   {EXACT_BRANCH_MISSES, "count"},
                                                   {EXACT_L1_MISSES, "count"}};
    struct walk walk = {.profile = profile_new(types, TYPES), .random = seed};
    walk.profile->default_type = EXACT_INSTRUCTIONS;
    walk.mapping =
        profile_add_mapping(walk.profile, &(struct profile_mapping){.limit = sizeof empty_image,
                                                                    .path = object_path(object)});
    for (size_t i = 0; i < FUNCTIONS; i++)
        walk.routines[i] = routine_new(object, offsetof(struct image, code) + i * ROOM);
    struct instruction *at = NULL, *caller = NULL;
    for (int i = 0; walk.routines[0] && i < STEPS; i++)
        at = step(&walk, at ? at : walk.routines[0]->entry, &caller);
    for (size_t i = 0; i < FUNCTIONS; i++)
        routine_free(walk.routines[i]);
    return walk.profile;
}

/* The parts are the old side's two functions, then the new side's. The size picks the evidence. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer parts[PARTS];
    struct binaries binaries = {0};
    struct profile *profiles[SIDES];
    struct side_profiles sides[SIDES];
    parts_cut(data, size, parts, PARTS);
    for (size_t side = OLD; side < SIDES; side++) {
        struct object *object = object_of(side == OLD ? "old" : "new", &parts[side * FUNCTIONS]);
        *ARRAY_PUSH(binaries.objects, binaries.count) = object;
        profiles[side] = profile_of(object, size + side);
        sides[side] = (struct side_profiles){.counts = size % 4 != 0 ? profiles[side] : NULL,
                                             .samples = size % 4 != 1 ? profiles[side] : NULL};
    }
    explain_in_every_format(sides, &binaries, 48 + 50 * (double)(size % 3));
    profile_free(profiles[OLD]);
    profile_free(profiles[NEW]);
    binaries_free(&binaries);
    parts_free(parts, PARTS);
    return 0;
}
