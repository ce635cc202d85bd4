/* The parts of sampling that a real run meets only by chance: wrapped rings, logs and mappings. */
#include "base/memory.h"
#include "pprof/sample/ring.h"
#include "pprof/symbolize.h"
#include "runner/instruments/cpu_profile_log.h"
#include "tests/unit.h"

#include <unistd.h>

struct record {
    struct perf_event_header header;
    struct record_stamp stamp;
};

struct fake_ring {
    struct perf_event_mmap_page control;
    _Alignas(uint64_t) uint8_t data[64];
};

static void put(struct fake_ring *ring, uint64_t time_ns)
{
    struct record record = {{PERF_RECORD_SAMPLE, 0, sizeof record}, {.time_ns = time_ns}};
    for (size_t at = 0; at < sizeof record; at += sizeof(uint64_t)) {
        memcpy(ring->data + ring->control.data_head % sizeof ring->data, (char *)&record + at,
               sizeof(uint64_t));
        ring->control.data_head += sizeof(uint64_t);
    }
}

static void note_time(void *times, const struct perf_event_header *header)
{
    buffer_printf(times, "%d ", (int)((const struct record *)header)->stamp.time_ns);
}

TEST(rings_are_read_in_order_of_time_across_their_ends)
{
    struct fake_ring a = {.control = {.data_head = 56, .data_tail = 56}}, b = {0};
    const struct ring rings[] = {{&a.control, a.data, sizeof a.data},
                                 {&b.control, b.data, sizeof b.data}};
    put(&a, 20);
    put(&a, 40);
    put(&b, 10);
    put(&b, 30);
    struct buffer times = {0};
    rings_read(rings, 2, 35, note_time, &times);
    assert_string_equal(times.data, "10 20 30 ");
    rings_read(rings, 2, 50, note_time, &times);
    assert_string_equal(times.data, "10 20 30 40 ");
    buffer_free(&times);
}

TEST(a_time_that_the_pause_log_has_overwritten_is_not_guessed)
{
    struct shared_log shared = {0};
    struct error err;
    assert_true(shared_log_open(&shared, 1, 0, &err));
    assert_int_equal(shared_log_state(&shared, 1, 5), WAS_PAUSED);
    struct pause_lane *lane = shared.log->lanes;
    for (uint64_t n = 0; n < 2 * LOG_SPANS; n++)
        lane->spans[lane->span_count++ % LOG_SPANS] = (struct pause_span){10 * n, 10 * n + 5};
    lane->paused_since_ns = 0;
    uint64_t recent = 10 * (2 * LOG_SPANS - 100);
    assert_int_equal(shared_log_state(&shared, 1, recent + 2), WAS_PAUSED);
    assert_int_equal(shared_log_state(&shared, 1, recent + 7), WAS_RUNNING);
    assert_int_equal(shared_log_state(&shared, 1, 7), WAS_FORGOTTEN);
    shared_log_close(&shared);
}

TEST(lost_samples_are_reported_for_kept_batches_alone)
{
    struct sampler *sampler = sampler_new_fed("a test", 1000);
    sampler_add_lost(sampler, 100);
    sampler_drop(sampler);
    sampler_add_lost(sampler, 7);
    sampler_add(sampler, &(struct snapshot){.in_kernel = true, .weight = 1000});
    sampler_keep(sampler);
    sampler_commit(sampler, "BenchmarkA", 1, 1000);
    struct strings warnings = {0};
    struct profile *profile = sampler_finish(sampler, &warnings);
    assert_int_equal(warnings.count, 1);
    assert_contains(warnings.items[0], "7 samples were lost and 1 kept");
    assert_true(strings_has(&profile->comments, warnings.items[0]));
    strings_free(&warnings);
    profile_free(profile);
    sampler_free(sampler);
}

TEST(a_later_mapping_covers_an_earlier_one_in_its_own_process)
{
    struct code_map *map = code_map_new();
    code_map_add(map, 1, 0x1000, 0x4000, 0, "[old]");
    code_map_fork(map, 1, 2);
    code_map_add(map, 2, 0x2000, 0x3000, 0, "[new]");
    assert_string_equal(code_map_find(map, 1, 0x2800).region->path, "[old]");
    assert_string_equal(code_map_find(map, 2, 0x2800).region->path, "[new]");
    assert_string_equal(code_map_find(map, 2, 0x3800).region->path, "[old]");
    assert_null(code_map_find(map, 2, 0x4000).region);
    code_map_free(map);
}

TEST(an_address_of_this_process_leads_to_its_name_and_bytes)
{
    struct code_map *map = code_map_new();
    struct error err;
    assert_true(code_map_load(map, getpid(), &err));
    struct code_address code = code_map_find(map, getpid(), (uintptr_t)rings_read);
    struct profile *profile = profile_new(NULL, 0);
    const struct profile_location *location = symbolize(profile, code);
    assert_string_equal(location->lines[location->line_count - 1].function->name, "rings_read");
    uint64_t address;
    size_t available;
    assert_true(location_in_object(location, code.region->object, &address));
    assert_memory_equal(object_bytes(code.region->object, address, &available), rings_read, 16);
    profile_free(profile);
    code_map_free(map);
}

TEST(names_are_demangled_without_parameters_or_hash)
{
    static const char *const pairs[][2] = {
        {"_ZN6shapes3BoxIiE4openEi", "shapes::Box<int>::open"},
        {"_Znwm@plt", "operator new@plt"},
        {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"},
        {"_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar"},
        {"_Z", "_Z"},
        {"i", "i"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        char *name = demangle(pairs[i][0]);
        assert_string_equal(name, pairs[i][1]);
        free(name);
    }
}

TEST(what_is_not_a_whole_elf_file_is_refused)
{
    struct error err;
    assert_null(object_open("/", &err));
    assert_contains(err.text, "not an ELF file");
    assert_null(object_open_memory("short", "\177ELF\2\1\1", 7, &err));
    assert_null(build_id_of("/dev/null"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rings_are_read_in_order_of_time_across_their_ends),
        cmocka_unit_test(a_time_that_the_pause_log_has_overwritten_is_not_guessed),
        cmocka_unit_test(lost_samples_are_reported_for_kept_batches_alone),
        cmocka_unit_test(a_later_mapping_covers_an_earlier_one_in_its_own_process),
        cmocka_unit_test(an_address_of_this_process_leads_to_its_name_and_bytes),
        cmocka_unit_test(names_are_demangled_without_parameters_or_hash),
        cmocka_unit_test(what_is_not_a_whole_elf_file_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
