/* Decoding and loops, on machine code that the assembler makes from the text beside each test. */
#include "analysis/code/names.h"
#include "base/memory.h"
#include "tests/analysis/assemble.h"
#include "tests/unit.h"

TEST(lanes_follow_from_the_elements_and_the_register)
{
    struct routine *routine = ASSEMBLE("paddb %%xmm1,%%xmm0; paddq %%xmm1,%%xmm0;"
                                       "vpaddd (%%rax),%%ymm1,%%ymm0; vpaddw %%zmm2,%%zmm1,%%zmm0;"
                                       "mulps %%xmm1,%%xmm0; vfmadd231pd %%ymm1,%%ymm2,%%ymm0;"
                                       "pminsd %%xmm1,%%xmm0; pand %%xmm1,%%xmm0;"
                                       "movups (%%rax),%%xmm0");
    static const int lanes[] = {16, 2, 8, 32, 4, 4, 4, 0, 0};
    assert_int_equal(routine->count, COUNT_OF(lanes));
    for (size_t i = 0; i < COUNT_OF(lanes); i++) {
        assert_true(has_trait(&routine->code[i], IS_VECTOR));
        assert_int_equal(routine->code[i].lanes, lanes[i]);
    }
    routine_free(routine);
}

TEST(scalar_floating_point_is_not_vector_code)
{
    struct routine *routine = ASSEMBLE("addsd %%xmm1,%%xmm0; vfmadd231ss %%xmm1,%%xmm2,%%xmm0;"
                                       "movaps %%xmm1,%%xmm0; pxor %%xmm0,%%xmm0;"
                                       "andpd 16(%%rip),%%xmm0; cvtsi2sd %%eax,%%xmm0;"
                                       "movq %%rax,%%xmm0; movaps %%xmm0,16(%%rsp);"
                                       "movsd (%%rax),%%xmm0; ucomisd %%xmm1,%%xmm0");
    for (size_t i = 0; i < routine->count; i++)
        if (has_trait(&routine->code[i], IS_VECTOR))
            fail_msg("%s", routine->code[i].mnemonic);
    routine_free(routine);
}

TEST(rbp_is_the_stack_only_as_a_frame_pointer)
{
    struct routine *routine = ASSEMBLE("mov 8(%%rbp),%%eax; mov %%rsp,%%rbp; mov -8(%%rbp),%%eax;"
                                       "mov (%%rsp,%%rcx,4),%%eax; push %%rax");
    static const bool on_stack[] = {false, false, true, false, false};
    for (size_t i = 0; i < COUNT_OF(on_stack); i++)
        assert_int_equal(has_trait(&routine->code[i], IS_STACK), on_stack[i]);
    assert_true(has_trait(&routine->code[3], IS_LOAD));
    routine_free(routine);
}

TEST(instructions_are_spelt_as_objdump_does)
{
    struct routine *routine = ASSEMBLE("1: movzbl (%%rdi),%%eax; shl $7,%%rax; jne 1b;"
                                       "cmovae %%eax,%%ecx; call *%%rax; movslq %%eax,%%rcx");
    static const char *const expected[][2] = {
        {"movzbl", "(%rdi),%eax"}, {"shl", "$0x7,%rax"}, {"jne", "0x1000"},
        {"cmovae", "%eax,%ecx"},   {"call", "*%rax"},    {"movslq", "%eax,%rcx"},
    };
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_string_equal(routine->code[i].mnemonic, expected[i][0]);
        assert_string_equal(routine->code[i].operands, expected[i][1]);
    }
    routine_free(routine);
}

TEST(a_lock_prefix_makes_another_instruction)
{
    struct routine *routine = ASSEMBLE("addl $1,(%%rdi); lock addl $1,(%%rdi)");
    assert_int_not_equal(routine->code[0].shape, routine->code[1].shape);
    assert_string_equal(routine->code[1].operation, "lock add");
    routine_free(routine);
}

TEST(nested_loops_get_their_trips_and_entries)
{
    struct routine *routine = ASSEMBLE("1: mov %%esi,%%ecx; 2: dec %%ecx; jnz 2b;"
                                       "dec %%edi; jnz 1b; ret");
    static const double counts[] = {10, 50, 50, 10, 10, 1};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        routine->code[i].count = counts[i];
    routine->code[2].taken = 40;
    routine->code[4].taken = 9;
    routine_find_loops(routine);
    assert_int_equal(routine->loop_count, 2);
    const struct loop *outer = routine->loops[0], *inner = routine->loops[1];
    assert_ptr_equal(inner->parent, outer);
    assert_true(outer->trips == 10 && outer->entries == 1);
    assert_true(inner->trips == 50 && inner->entries == 10);
    assert_ptr_equal(routine->code[3].loop, outer);
    assert_null(routine->code[5].loop);
    routine_free(routine);
}

TEST(a_loop_with_two_ways_in_is_one_loop)
{
    struct routine *routine = ASSEMBLE("test %%edi,%%edi; jz 2f; 1: inc %%eax; 2: dec %%ecx;"
                                       "jnz 1b; ret");
    routine_find_loops(routine);
    assert_int_equal(routine->loop_count, 1);
    for (size_t i = 2; i <= 4; i++)
        assert_ptr_equal(routine->code[i].loop, routine->loops[0]);
    routine_free(routine);
}

TEST(a_jump_back_without_a_cycle_is_no_loop)
{
    struct routine *routine = ASSEMBLE("test %%edi,%%edi; jz 2f; 1: ret; 2: inc %%eax; jmp 1b");
    routine_find_loops(routine);
    assert_int_equal(routine->loop_count, 0);
    routine_free(routine);
}

TEST(a_switch_keeps_its_cases_in_the_loop)
{
    struct routine *routine = ASSEMBLE("1: jmp *(%%rsi,%%rax,8); inc %%eax; jmp 1b;"
                                       "dec %%eax; jmp 1b; ret");
    routine_find_loops(routine);
    assert_int_equal(routine->loop_count, 1);
    assert_non_null(routine->code[3].loop);
    assert_null(routine->code[5].loop);
    routine_free(routine);
}

TEST(a_branch_to_a_trap_is_a_guard)
{
    struct routine *routine = ASSEMBLE("1: add %%esi,%%eax; jo 2f; dec %%ecx; jnz 1b; ret; 2: ud2");
    routine_find_loops(routine);
    assert_true(has_trait(&routine->code[1], IS_GUARD));
    assert_false(has_trait(&routine->code[3], IS_GUARD));
    assert_ptr_equal(routine->loops[0]->control, &routine->code[3]);
    routine_free(routine);
}

TEST(any_bytes_decode_into_instructions_that_cover_them)
{
    static uint8_t bytes[20000];
    for (uint32_t i = 0, x = 1; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)((x = x * 1664525 + 1013904223) >> 24);
    struct routine *routine = routine_from_bytes("noise", bytes, sizeof bytes, 0x1000);
    routine_find_loops(routine);
    size_t covered = 0;
    for (size_t i = 0; i < routine->count; i++)
        covered += routine->code[i].length;
    assert_int_equal(covered, sizeof bytes);
    routine_free(routine);
}

TEST(clones_and_stubs_have_their_functions_name)
{
    static const char *const names[][2] = {
        {"sum.constprop.0.isra.0", "sum"},
        {"sum.cold", "sum"},
        {"sum.part.3", "sum"},
        {"memcpy@plt", "memcpy"},
        {"sum.llvm.123", "sum"},
        {"_ZN2ns3sumEPKim.isra.0", "ns::sum"},
        {"main.coldest", "main.coldest"},
        {"varints.Decode", "varints.Decode"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *plain = plain_name(names[i][0]);
        assert_string_equal(plain, names[i][1]);
        free(plain);
    }
}

TEST(a_users_function_is_not_libcs_for_its_prefix)
{
    assert_true(is_memory_function("__memmove_avx_unaligned_erms"));
    assert_true(is_memory_function("strlen"));
    assert_false(is_memory_function("memcpy_bytewise"));
    assert_false(is_allocator("free_tree"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lanes_follow_from_the_elements_and_the_register),
        cmocka_unit_test(scalar_floating_point_is_not_vector_code),
        cmocka_unit_test(rbp_is_the_stack_only_as_a_frame_pointer),
        cmocka_unit_test(instructions_are_spelt_as_objdump_does),
        cmocka_unit_test(a_lock_prefix_makes_another_instruction),
        cmocka_unit_test(nested_loops_get_their_trips_and_entries),
        cmocka_unit_test(a_loop_with_two_ways_in_is_one_loop),
        cmocka_unit_test(a_jump_back_without_a_cycle_is_no_loop),
        cmocka_unit_test(a_switch_keeps_its_cases_in_the_loop),
        cmocka_unit_test(a_branch_to_a_trap_is_a_guard),
        cmocka_unit_test(any_bytes_decode_into_instructions_that_cover_them),
        cmocka_unit_test(clones_and_stubs_have_their_functions_name),
        cmocka_unit_test(a_users_function_is_not_libcs_for_its_prefix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
