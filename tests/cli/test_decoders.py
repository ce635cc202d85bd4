"""verify-decode and the built-in benchmarks, on bodies that are encoded here."""

import json
import struct

import support

BODY_DECODERS = ("protobuf-c", "flat", "reuse")
VARINT_DECODERS = ("loop", "unrolled", "simd")
VERIFY = support.BUILD / "bin" / "verify-decode"
STALE_MARKER = 0x7FF0000000000002


def varint(value):
    value %= 2**64
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def number(field, value):
    return varint(field << 3) + varint(value)


def bits(field, value):
    return varint(field << 3 | 1) + struct.pack("<Q", value)


def nested(field, *parts):
    content = b"".join(parts)
    return varint(field << 3 | 2) + varint(len(content)) + content


def literal(raw):
    return b"\xfc" + struct.pack("<I", len(raw) - 1) + raw


def snappy(raw):
    return varint(len(raw)) + literal(raw)


SYMBOLS = nested(4) + nested(4, b"job") + nested(4, "é\0".encode())
LABELS = nested(1, b"\1\2")
SAMPLE = nested(2, bits(1, 5), number(2, 7))
SERIES = nested(5, LABELS, SAMPLE)


class Decoding(support.Case):
    def verify(self, impl, path, *flags, status=0):
        return support.run(VERIFY, "-impl", impl, *flags, path, status=status)

    def totals(self, raw, *flags):
        """The totals, which must be the same from every decoder."""
        path = self.write("a body.snappy", snappy(raw))
        first, *others = (json.loads(self.verify(i, path, *flags).stdout) for i in BODY_DECODERS)
        self.assertEqual(others, [first, first])
        return first

    def assertRefused(self, raw, offset, cause):
        path = self.write("bad.snappy", snappy(raw))
        for impl in BODY_DECODERS:
            done = self.verify(impl, path, status=1)
            self.assertEqual(done.stdout, "")
            self.assertRegex(done.stderr, f"byte {offset} of the decompressed request: .*{cause}")

    def test_every_field_counts_in_the_totals(self):
        histogram = [number(1, 1), bits(3, 2), number(4, 105), bits(5, 4), bits(7, 8)]
        histogram += [nested(8, number(1, 3), number(2, 16)), nested(9, b"\x40\x01"), bits(10, 64)]
        histogram += [nested(11, number(2, 128)), number(12, 512), bits(13, 512), number(14, 3)]
        histogram += [number(15, 1000), nested(16, struct.pack("<Q", 1024)), number(17, 300)]
        histogram_sum = 1 + 2 - 53 + 4 + 8 - 2 + 16 + 32 - 1 + 64 + 128 + 256 + 512 + 3 + 1024
        sample = nested(2, bits(1, STALE_MARKER), number(2, -1), number(3, 20))
        exemplar = nested(4, number(1, 2), number(1, 2), bits(2, 1), number(3, 10))
        metadata = nested(5, number(1, 3), number(3, 1), number(4, 2))
        raw = nested(5, LABELS, sample, nested(2), exemplar, metadata) + SYMBOLS
        raw += nested(5, LABELS, nested(3, *histogram))
        expected = dict(series=2, symbols=3, samples=2, histograms=1, exemplars=1, label_refs=4)
        expected.update(label_refs_sum=6, exemplar_refs_sum=4, symbol_bytes=6, metadata_sum=6)
        expected.update(spans=2, buckets=5, raw_bytes=len(raw), compressed_bytes=len(snappy(raw)))
        expected.update(
            timestamp_sum_u64="1009",
            start_timestamp_sum_u64="320",
            value_bits_sum_u64=str(STALE_MARKER + 1),
            histogram_sum_u64=str(histogram_sum),
        )
        self.assertEqual(self.totals(raw), expected)
        self.assertEqual(self.totals(raw, "-iters", 7, "-retain", 2), expected)
        self.assertEqual(self.totals(raw, "-iters", 2, "-retain", 2**62), expected)

    def test_metadata_records_merge_and_the_last_value_wins(self):
        first = nested(5, number(1, 1), number(3, 2), number(4, 99))
        raw = SYMBOLS + nested(5, LABELS, SAMPLE, first, nested(5, number(1, 7), number(4, 0)))
        self.assertEqual(self.totals(raw)["metadata_sum"], 9)

    def test_groups_and_fields_of_another_wire_type_are_skipped(self):
        sample = nested(2, number(1, 9), b"\x33" * 100, number(2, 8), b"\x34" * 100, number(2, 7))
        totals = self.totals(SYMBOLS + nested(5, LABELS, sample))
        self.assertEqual((totals["value_bits_sum_u64"], totals["timestamp_sum_u64"]), ("0", "7"))

    def test_a_bad_request_is_refused_with_its_cause_and_offset(self):
        start = SYMBOLS + SERIES
        for rest, offset, cause in [
            (SERIES[:-1], 0, "cut off"),
            (nested(5, SAMPLE, nested(1, b"\1\x82")), 2 + len(SAMPLE) + 3, "cut off"),
            (nested(5, nested(3, nested(13, bytes(9)))), 14, "cut off"),
            (b"\x33\x08\x01", 0, "cut off"),
            (b"\x30" + b"\x80" * 10 + b"\0", 0, "longer than 10 bytes"),
            (b"\0\0", 0, "field number"),
            (b"\x37\0", 0, "wire type"),
            (b"\x33\x3c", 1, "group ends"),
            (b"\x33" * 100000, 100, "limit of 100"),
            (nested(5, nested(1, b"\1\3"), SAMPLE), 0, "past the end of the table"),
            (nested(5, LABELS, SAMPLE, nested(4, nested(1, b"\3\1"))), 0, "past the end"),
            (nested(5, LABELS, SAMPLE, nested(5, number(4, 2**32 - 1))), 0, "past the end"),
            (nested(5, LABELS, number(1, 1), SAMPLE), 0, "odd number"),
            (nested(5, LABELS, SAMPLE, nested(4, number(1, 1)) * 2), 0, "odd number"),
            (nested(5, SAMPLE), 0, "no labels"),
            (nested(5, LABELS), 0, "neither"),
            (nested(5, LABELS, SAMPLE, nested(3)), 0, "both"),
        ]:
            with self.subTest(rest=rest[:40]):
                self.assertRefused(start + rest, len(start) + offset, cause)
        self.assertRefused(nested(4, b"x"), 0, "first symbol")

    def test_symbols_must_be_utf8(self):
        good = "\x7f\x80\u07ff\u0800\ud7ff\ue000\uffff\U00010000\U0010ffff".encode()
        self.assertEqual(self.totals(nested(4) + nested(4, good))["symbol_bytes"], len(good))
        bad = "80 c3 c328 c1bf e09fbf eda080 edbfbf e282 f08fbfbf f4908080 f888808080 ff"
        for index, text in enumerate(map(bytes.fromhex, bad.split())):
            with self.subTest(text=text):
                self.assertRefused(nested(4) + nested(4, b"x" * 7 * index, text), 2, "not UTF-8")

    def test_a_small_body_cannot_claim_unbounded_memory(self):
        copies = 100000
        size = 2 + 64 * copies
        head = b"\x2a" + varint(size) + nested(3)
        body = varint(len(head) + size - 2) + literal(head) + b"\xfe\2\0" * copies
        done = self.verify("flat", self.write("histograms.snappy", body), status=1)
        self.assertIn("more memory than the limit", done.stderr)
        for impl in BODY_DECODERS:
            done = self.verify(impl, self.write("huge.snappy", varint(2**32 - 1)), status=1)
            self.assertIn("limit of 64 MiB", done.stderr)

    def test_varint_files_give_their_sum_or_their_error(self):
        values = [3**power for power in range(41)]
        stream = b"".join(map(varint, values))
        expected = {"count": 41, "bytes": len(stream), "sum_u64": str(sum(values) % 2**64)}
        for impl in VARINT_DECODERS:
            done = self.verify(impl, self.write("good.bin", stream), "-iters", 3, "-retain", 1)
            self.assertEqual(json.loads(done.stdout), expected)
            done = self.verify(impl, self.write("bad.bin", stream + b"\x80"), status=1)
            self.assertIn(f"byte {len(stream)}: a value is cut off", done.stderr)

    def test_wrong_usage_is_named(self):
        path = self.write("a.bin", b"")
        self.assertIn("needs loop", self.verify("flat", path, status=2).stderr)
        self.assertIn("-iters 0", self.verify("loop", path, "-iters", 0, status=2).stderr)
        self.assertIn("-retain -1", self.verify("loop", path, "-retain", -1, status=2).stderr)
        self.assertIn(".snappy or .bin", self.verify("loop", "a.txt", status=2).stderr)
        self.assertIn("No such file", self.verify("loop", self.dir / "b.bin", status=1).stderr)

    def test_the_fixtures_have_their_stated_sizes(self):
        def totals(kind):
            support.run(support.BUILD / "tests" / "write-fixtures", self.dir, kind)
            return json.loads(self.verify("flat", self.dir / "rw2_2000.snappy").stdout)

        typical, hard = totals("typical"), totals("hard")
        self.assertEqual((typical["series"], typical["exemplars"]), (2000, 1000))
        self.assertBetween(typical["raw_bytes"] / 1024, 240, 250)
        self.assertBetween(typical["compressed_bytes"] / 1024, 52, 62)
        self.assertGreater(hard["compressed_bytes"] / hard["raw_bytes"], 0.9)


class BuiltIn(support.Case):
    def measure(self, *flags, **options):
        return support.cperf("-benchtime", "3x", "-counters", "none", "-cpu", 1, *flags, **options)

    def test_only_protobuf_c_and_flat_allocate(self):
        results = support.by_name(self.measure().stdout)
        self.assertEqual(len(results), 12)
        for name, result in results.items():
            allocations = result.values["allocs/op"]
            if name.endswith("protobuf-c"):
                self.assertGreater(allocations, 1000)
            elif name.endswith("flat"):
                self.assertBetween(allocations, 1, 100)
            else:
                self.assertEqual(allocations, 0, name)

    def test_an_input_of_ones_own_must_have_the_count_in_its_name(self):
        flags, env = ("-bench", "Varints/samples=2000$//simd"), {"CPERF_FIXTURES": self.dir}
        self.write("varints_2000.bin", bytes(2000))
        self.assertEqual(len(support.results(self.measure(*flags, env=env).stdout)), 1)
        self.write("varints_2000.bin", bytes(1999))
        done = self.measure(*flags, env=env, status=1)
        self.assertIn("1999 values, not 2000", done.stdout + done.stderr)
