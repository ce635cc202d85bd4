/*
 * The AVX2 varint decoder. It takes a chunk in two stages that have no branch on a value's length:
 * first where each value starts, then four values a step. The scalar decoder takes over for the
 * last few bytes, from any chunk that holds an error, and where the CPU lacks AVX2.
 */
#include "decoders/varints/varints.h"

#ifdef __x86_64__

#include <immintrin.h>
#include <stdbool.h>

#define AVX2 __attribute__((target("avx2,popcnt")))
#define AVX2_INLINE AVX2 __attribute__((always_inline)) static inline

enum {
    CHUNK = 2048,
    VECTOR = 32,
    LANES = 4,
    LANE_BYTES = VECTOR / LANES,
    /* The bytes loaded from the start of a value. */
    WINDOW = 16,
    STARTS_PER_VECTOR = VECTOR / sizeof(uint16_t),
};

/* For each mask of last bytes among eight: the offsets just after them. */
static uint8_t starts_after[256][8];

/* For two lengths: the shuffle that puts two adjacent values in a lane each, zeros above them. */
static uint8_t pair_shuffles[LANE_BYTES + 1][LANE_BYTES + 1][WINDOW];

__attribute__((constructor)) static void fill_tables(void)
{
    for (unsigned mask = 0; mask < 256; mask++)
        for (unsigned left = mask, i = 0; left; left &= left - 1)
            starts_after[mask][i++] = (uint8_t)(__builtin_ctz(left) + 1);

    enum { ZERO = 0x80 };
    for (unsigned first = 1; first <= LANE_BYTES; first++)
        for (unsigned second = 1; second <= LANE_BYTES; second++)
            for (unsigned i = 0; i < LANE_BYTES; i++) {
                uint8_t *shuffle = pair_shuffles[first][second];
                shuffle[i] = (uint8_t)(i < first ? i : ZERO);
                shuffle[LANE_BYTES + i] = (uint8_t)(i < second ? first + i : ZERO);
            }
}

/* Value i is in[starts[i]..starts[i + 1]). Returns how many end within `size`, whole vectors. */
AVX2_INLINE size_t find_starts(const uint8_t *in, size_t size, uint16_t *starts)
{
    uint16_t *next = starts;
    *next++ = 0;
    __m128i base = _mm_setzero_si128();
    for (const uint8_t *end = in + size; in < end; in += VECTOR) {
        uint32_t last_bytes = ~(uint32_t)_mm256_movemask_epi8(_mm256_loadu_si256((void *)in));
#pragma GCC unroll 4
        for (unsigned shift = 0; shift < VECTOR; shift += 8) {
            uint64_t mask = last_bytes >> shift & 0xff;
            __m128i offsets = _mm_cvtepu8_epi16(_mm_loadu_si64(starts_after[mask]));
            _mm_storeu_si128((void *)next, _mm_add_epi16(base, offsets));
            next += _mm_popcnt_u64(mask);
            base = _mm_add_epi16(base, _mm_set1_epi16(8));
        }
    }
    return (size_t)(next - starts) - 1;
}

/*
 * For each pair among the first `count` values, finds its place in pair_shuffles. Returns false if
 * a value is too long to have one. Clears the later starts.
 */
AVX2_INLINE bool find_shuffles(uint16_t *starts, size_t count, uint32_t *shuffles)
{
    const __m256i strides = _mm256_set1_epi32(sizeof *pair_shuffles | sizeof **pair_shuffles << 16);
    __m256i longest = _mm256_setzero_si256();
    _mm256_storeu_si256((void *)&starts[count + 1], longest);
    for (size_t i = 0; i < count; i += STARTS_PER_VECTOR, shuffles += STARTS_PER_VECTOR / 2) {
        __m256i lengths = _mm256_subs_epu16(_mm256_loadu_si256((void *)&starts[i + 1]),
                                            _mm256_loadu_si256((void *)&starts[i]));
        _mm256_storeu_si256((void *)shuffles, _mm256_madd_epi16(lengths, strides));
        longest = _mm256_max_epu16(longest, lengths);
    }
    return !_mm256_movemask_epi8(_mm256_cmpgt_epi16(longest, _mm256_set1_epi16(LANE_BYTES)));
}

AVX2_INLINE __m256i load_two(const uint8_t *base, size_t first, size_t second)
{
    return _mm256_loadu2_m128i((void *)(base + second), (void *)(base + first));
}

/* Joins the low seven bits of the bytes of each lane. */
AVX2_INLINE __m256i join_septets(__m256i bytes)
{
    __m256i by7 = _mm256_and_si256(bytes, _mm256_set1_epi8(0x7f));
    __m256i by14 = _mm256_maddubs_epi16(_mm256_set1_epi16((int16_t)(1 | 1 << 7 << 8)), by7);
    __m256i by28 = _mm256_madd_epi16(by14, _mm256_set1_epi32(1 | 1 << 14 << 16));
    /* The lower half moves up against the upper one, and both move down. */
    return _mm256_srli_epi64(_mm256_sllv_epi32(by28, _mm256_set1_epi64x(4)), 4);
}

/* Two values that fit a lane each also fit one window, so a load and a shuffle serve both. */
AVX2_INLINE void pack_short_values(const uint8_t *in, const uint16_t *starts,
                                   const uint32_t *shuffles, size_t count, uint64_t *out)
{
#pragma GCC unroll 4
    for (size_t pair = 0; pair < count / 2; pair += LANES / 2) {
        __m256i windows = load_two(in, starts[2 * pair], starts[2 * pair + 2]);
        __m256i shuffle = load_two((uint8_t *)pair_shuffles, shuffles[pair], shuffles[pair + 1]);
        _mm256_storeu_si256((void *)&out[2 * pair],
                            join_septets(_mm256_shuffle_epi8(windows, shuffle)));
    }
}

/* Returns false if a value overflows. */
AVX2_INLINE bool pack_any_values(const uint8_t *in, const uint16_t *starts, size_t count,
                                 uint64_t *out)
{
    const __m256i zero = _mm256_setzero_si256();
    __m256i all_tenths = zero;
    for (size_t i = 0; i < count; i += LANES) {
        __m256i even = load_two(in, starts[i], starts[i + 2]);
        __m256i odd = load_two(in, starts[i + 1], starts[i + 3]);
        __m256i head = _mm256_unpacklo_epi64(even, odd), tail = _mm256_unpackhi_epi64(even, odd);

        /* Subtracting one sets every bit below the first stop bit, and above it only stop bits. */
        __m256i stops = _mm256_andnot_si256(head, _mm256_set1_epi8(-0x80));
        __m256i own_bits = _mm256_add_epi64(stops, _mm256_set1_epi64x(-1));
        __m256i low = join_septets(_mm256_and_si256(head, own_bits));

        __m256i has_ninth = _mm256_cmpeq_epi64(stops, zero);
        __m256i ninth = _mm256_slli_epi64(_mm256_and_si256(tail, has_ninth), 56);
        __m256i has_tenth = _mm256_cmpgt_epi64(zero, ninth);
        __m256i tenth = _mm256_and_si256(_mm256_srli_epi64(tail, 8), has_tenth);
        __m256i high = _mm256_or_si256(_mm256_and_si256(ninth, _mm256_set1_epi64x(INT64_MAX)),
                                       _mm256_slli_epi64(tenth, 63));
        all_tenths = _mm256_or_si256(all_tenths, tenth);
        _mm256_storeu_si256((void *)&out[i], _mm256_or_si256(low, high));
    }
    return _mm256_testz_si256(all_tenths, _mm256_set1_epi64x(0xfe));
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Decodes whole chunks for as long as all is well, and says how far it came. */
AVX2 static struct varints_result decode_chunks(const uint8_t *in, size_t size, uint64_t *out,
                                                size_t capacity)
{
    struct varints_result done = {VARINTS_OK, 0, 0};
    uint16_t starts[1 + CHUNK + STARTS_PER_VECTOR];
    uint32_t shuffles[CHUNK / 2];
    while (size - done.offset >= VECTOR + WINDOW) {
        const uint8_t *chunk = in + done.offset;
        size_t chunk_size = least(CHUNK, size - done.offset - WINDOW) / VECTOR * VECTOR;
        size_t found = find_starts(chunk, chunk_size, starts);
        size_t count = least(found, capacity - done.count) / LANES * LANES;
        if (count == 0)
            break;
        if (find_shuffles(starts, count, shuffles))
            pack_short_values(chunk, starts, shuffles, count, out + done.count);
        else if (!pack_any_values(chunk, starts, count, out + done.count))
            break;
        done.count += count;
        done.offset += starts[count];
    }
    return done;
}

#endif

struct varints_result varints_simd(const uint8_t *in, size_t size, uint64_t *out, size_t capacity)
{
    struct varints_result done = {VARINTS_OK, 0, 0};
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        done = decode_chunks(in, size, out, capacity);
#endif
    struct varints_result rest = varints_unrolled(in + done.offset, size - done.offset,
                                                  out + done.count, capacity - done.count);
    return (struct varints_result){rest.status, done.count + rest.count, done.offset + rest.offset};
}
