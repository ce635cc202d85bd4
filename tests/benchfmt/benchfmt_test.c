/* The readers on bytes in memory, and what units mean. */
#include "base/memory.h"
#include "benchfmt/import/import.h"
#include "benchfmt/reader.h"
#include "benchfmt/scale.h"
#include "report/compare_report.h"
#include "report/format/json.h"
#include "report/format/markdown.h"
#include "tests/unit.h"

static void describe(void *out, const struct record *record)
{
    if (record->kind == RECORD_RESULT)
        buffer_printf(out, "%zu %s %g %s|", record->line, record->result->name,
                      record->result->values[0].value, record->result->values[0].unit);
    else
        buffer_printf(out, "%zu %s=%s|", record->line, record->key ? record->key : "problem",
                      record->value);
}

static void assert_records(const char *text, const char *expected)
{
    struct buffer out = {0};
    struct error err;
    assert_true(benchfmt_parse(text, strlen(text), describe, &out, &err));
    assert_string_equal(buffer_text(&out), expected);
    buffer_free(&out);
}

TEST(only_the_start_of_a_line_decides_its_kind)
{
    assert_records("a:b\nUpper: x\nmy key: x\n BenchmarkA 1 2 x\nBenchmarkBare\nPASS\nUnits: x",
                   "");
    assert_records("k:\tv \nk:\n# source a:k/op: pmu\nUnit x a=b",
                   "1 k=v |2 k=|3 source a:k/op=pmu|4 a=b|");
}

TEST(values_read_as_in_go)
{
    assert_records(
        "BenchmarkA 1 0x1p4 x\r\nBenchmarkB\u00a0-1\u20031_000 y\rBenchmarkC 1 1e999 x\n",
        "1 BenchmarkA 16 x|2 BenchmarkB 1000 y|"
        "3 problem=parsing measurement: value out of range|");
}

static void keep_value(void *value, const struct record *record)
{
    *(double *)value = record->result->values[0].value;
}

TEST(decimals_read_to_the_same_bits_as_in_strtod)
{
    unsigned seed = 1;
    for (int trial = 0; trial < 20000; trial++) {
        char *line = xprintf("BenchmarkA 1 %d.%0*d x", rand_r(&seed) >> trial % 31, trial % 12,
                             rand_r(&seed) >> trial % 29);
        struct error err;
        double value = -1;
        assert_true(benchfmt_parse(line, strlen(line), keep_value, &value, &err));
        assert_true(value == strtod(line + strlen("BenchmarkA 1"), NULL));
        free(line);
    }
}

TEST(a_value_that_is_not_finite_is_left_out_alone)
{
    assert_records("BenchmarkA 1 NaN x 2 y",
                   "1 problem=x is not a finite number; left out|1 BenchmarkA 2 y|");
}

TEST(every_unit_that_cperf_writes_has_a_better_way)
{
    static const char *const lower[] = {
        "ns/op",      "allocs/op", "est-cycles/op", "sim-cache-misses/op", "cycles:k/op", "p99-ns",
        "peak-rss-B", "ns/byte",   "errors/s"};
    static const char *const higher[] = {"MB/s", "B/s", "req/s", "insn/cycle", "est-insn/cycle"};
    for (size_t i = 0; i < COUNT_OF(lower); i++)
        assert_int_equal(unit_better(NULL, lower[i]), BETTER_LOWER);
    for (size_t i = 0; i < COUNT_OF(higher); i++)
        assert_int_equal(unit_better(NULL, higher[i]), BETTER_HIGHER);
    assert_int_equal(unit_better(NULL, "score"), BETTER_UNKNOWN);
}

TEST(any_bytes_become_a_json_string)
{
    json_t *string = json_text("a\xff\xc0\xaf\xed\xa0\x80é");
    assert_string_equal(json_string_value(string), "a\ufffd\ufffd\ufffd\ufffd\ufffd\ufffdé");
    json_decref(string);
}

static void read_in_every_way(const struct buffer *text)
{
    struct error err;
    struct samples *samples =
        samples_new(&(struct arrangement){"k", ".name,/n@num", "/impl", "", "*"}, &err);
    struct buffer out = {0};
    struct file_comparison comparison = {samples, .gate = &(struct gate){0}};
    if (samples_parse(samples, text->data, text->size, "input", &err)) {
        files_compare(&comparison, 0.05, 0.95);
        compare_report(&comparison, &format_text, &out, &out);
        assert_contains(buffer_text(&out), "│");
    }
    file_comparison_free(&comparison);
    buffer_clear(&out);

    struct import import = {0};
    import_libtest(&import, text->data, text->size, &err);
    import_gbench(&import, text->data, text->size, &err);
    import_criterion(&import, "input", text, text, &err);
    assert_true(benchfmt_parse(import.lines.data, import.lines.size, describe, &out, &err));
    assert_null(strstr(buffer_text(&out), "problem="));
    import_free(&import);
    buffer_free(&out);
}

TEST(damaged_input_gives_an_error_or_sound_output)
{
    static const char *const inputs[] = {
        "k: v\nUnit x assume=exact\nBenchmarkA/n=1k/impl=a-8 1 5 ns/op 2 x\nBenchmarkA/n=2/impl=b "
        "1 0 x",
        "test a::b ... bench: 1,234.50 ns/iter (+/- 5) = 8 MB/s\n"
        "{\"type\":\"bench\",\"name\":\"c\",\"median\":2}",
        "{\"benchmarks\":[{\"name\":\"A/n:1\",\"real_time\":1e1,\"x\":NaN,\"y\":1,\"y\":2}]}",
        "{\"full_id\":\"a/b\",\"throughput\":{\"Bytes\":8},\"iters\":[1,2],\"times\":[3,4]}",
    };
    static const char damage[] = "\0\n\r \t\"\\/:=,-.09e{}[]\xff\xc2";
    unsigned seed = 1;
    for (size_t trial = 0; trial < 8000; trial++) {
        struct buffer text = {0};
        buffer_puts(&text, inputs[trial % COUNT_OF(inputs)]);
        for (size_t i = 0; i <= trial % 3; i++)
            text.data[(size_t)rand_r(&seed) % text.size] =
                damage[(size_t)rand_r(&seed) % sizeof damage];
        text.size -= trial % 5 ? 0 : (size_t)rand_r(&seed) % text.size;
        read_in_every_way(&text);
        buffer_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_start_of_a_line_decides_its_kind),
        cmocka_unit_test(values_read_as_in_go),
        cmocka_unit_test(decimals_read_to_the_same_bits_as_in_strtod),
        cmocka_unit_test(a_value_that_is_not_finite_is_left_out_alone),
        cmocka_unit_test(every_unit_that_cperf_writes_has_a_better_way),
        cmocka_unit_test(any_bytes_become_a_json_string),
        cmocka_unit_test(damaged_input_gives_an_error_or_sound_output),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
