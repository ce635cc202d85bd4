// Work in code that was not written for cperf: the system's libraries.
#define PCRE2_CODE_UNIT_WIDTH 8
#include <algorithm>
#include <cmath>
#include <cperf.h>
#include <cstdio>
#include <cstring>
#include <jansson.h>
#include <map>
#include <pcre2.h>
#include <random>
#include <snappy.h>
#include <string>
#include <unordered_map>
#include <vector>
#include <zlib.h>

namespace
{
std::vector<uint32_t> numbers(size_t count)
{
    std::vector<uint32_t> values(count);
    std::generate(values.begin(), values.end(), std::mt19937());
    return values;
}

// A JSON array of log records.
std::string records(size_t count)
{
    static const char *const paths[] = {"/", "/login", "/api/v1/items", "/static/site.css"};
    std::string text = "[";
    for (uint32_t x : numbers(count))
        text += R"({"path": ")" + std::string(paths[x % 4]) + R"(", "bytes": )" +
                std::to_string(x >> (x >> 8) % 32) + R"(, "user": "u)" + std::to_string(x % 977) +
                "\"},\n";
    return text + "null]";
}

const Bytef *bytes(const std::string &text)
{
    return reinterpret_cast<const Bytef *>(text.data());
}

template <class Map> void look_up(cperf_bench *b, size_t count)
{
    Map map;
    std::vector<uint32_t> keys = numbers(count);
    for (uint32_t key : keys)
        map[key] = key;
    std::shuffle(keys.begin(), keys.end(), std::mt19937());
    CPERF_LOOP(b) {
        for (uint32_t key : keys)
            cperf_keep(map.find(key)->second);
    }
}
} // namespace

CPERF_BENCH(Deflate)
{
    std::string text = records(1000);
    std::vector<Bytef> out(text.size());
    CPERF_LOOP(b) {
        uLongf size = out.size();
        cperf_keep(compress(out.data(), &size, bytes(text), text.size()));
    }
}

CPERF_BENCH(Inflate)
{
    std::string text = records(5000);
    std::vector<Bytef> packed(text.size()), out(text.size());
    uLongf packed_size = packed.size();
    compress(packed.data(), &packed_size, bytes(text), text.size());
    CPERF_LOOP(b) {
        uLongf size = out.size();
        cperf_keep(uncompress(out.data(), &size, packed.data(), packed_size));
    }
}

CPERF_BENCH(Crc32)
{
    std::string text = records(1000);
    CPERF_LOOP(b) {
        cperf_keep(crc32_z(0, bytes(text), text.size()));
    }
}

CPERF_BENCH(Adler32)
{
    std::string text = records(1000);
    CPERF_LOOP(b) {
        cperf_keep(adler32_z(1, bytes(text), text.size()));
    }
}

CPERF_BENCH(Snappy)
{
    std::string text = records(5000), out;
    CPERF_LOOP(b) {
        cperf_keep(snappy::Compress(text.data(), text.size(), &out));
    }
}

CPERF_BENCH(Unsnappy)
{
    std::string text = records(5000), packed;
    snappy::Compress(text.data(), text.size(), &packed);
    CPERF_LOOP(b) {
        cperf_keep(snappy::RawUncompress(packed.data(), packed.size(), &text[0]));
    }
}

CPERF_BENCH(Jansson)
{
    std::string text = records(300);
    CPERF_LOOP(b) {
        json_decref(json_loadb(text.data(), text.size(), 0, nullptr));
    }
}

CPERF_BENCH(Pcre2)
{
    std::string text = records(300);
    int error;
    size_t offset;
    pcre2_code *code = pcre2_compile(bytes("(\\w+). ?: (\\d+)x"), PCRE2_ZERO_TERMINATED, 0, &error,
                                     &offset, nullptr);
    pcre2_match_data *match = pcre2_match_data_create_from_pattern(code, nullptr);
    text += 'x';
    CPERF_LOOP(b) {
        cperf_keep(pcre2_match(code, bytes(text), text.size(), 0, 0, match, nullptr));
    }
    pcre2_match_data_free(match);
    pcre2_code_free(code);
}

CPERF_BENCH(Qsort)
{
    std::vector<uint32_t> values = numbers(8000);
    CPERF_LOOP(b) {
        std::vector<uint32_t> copy = values;
        qsort(copy.data(), copy.size(), sizeof copy[0], [](const void *x, const void *y) {
            uint32_t left = *static_cast<const uint32_t *>(x),
                     right = *static_cast<const uint32_t *>(y);
            return (left > right) - (left < right);
        });
    }
}

CPERF_BENCH(StdSort)
{
    std::vector<uint32_t> values = numbers(20000);
    CPERF_LOOP(b) {
        std::vector<uint32_t> copy = values;
        std::sort(copy.begin(), copy.end());
        cperf_keep(copy.data());
    }
}

CPERF_BENCH(Snprintf)
{
    std::vector<uint32_t> values = numbers(500);
    char text[64];
    CPERF_LOOP(b) {
        for (uint32_t x : values)
            cperf_keep(snprintf(text, sizeof text, "%u %g", x, x / 7.0));
    }
}

CPERF_BENCH(Strtod)
{
    std::vector<std::string> texts;
    for (uint32_t x : numbers(1000))
        texts.push_back(std::to_string(x / 7.0));
    CPERF_LOOP(b) {
        for (const std::string &text : texts)
            cperf_keep(strtod(text.c_str(), nullptr));
    }
}

CPERF_BENCH(Libm)
{
    std::vector<uint32_t> values = numbers(2000);
    CPERF_LOOP(b) {
        for (uint32_t x : values)
            cperf_keep(std::log(x + 1.0) + std::sin(x * 1e-9) + std::exp(x * 1e-9));
    }
}

CPERF_BENCH(Malloc)
{
    std::vector<uint32_t> sizes = numbers(2000);
    std::vector<void *> blocks(sizes.size());
    CPERF_LOOP(b) {
        for (size_t i = 0; i < sizes.size(); i++)
            blocks[i] = malloc(8 + sizes[i] % 96);
        for (void *block : blocks)
            free(block);
    }
}

CPERF_BENCH(Memcpy)
{
    std::string text = records(5000), out = text;
    CPERF_LOOP(b) {
        cperf_keep(memcpy(&out[0], text.data(), text.size()));
    }
}

CPERF_BENCH(Strstr)
{
    std::string text = records(1000);
    CPERF_LOOP(b) {
        cperf_keep(strstr(text.c_str(), "\"user\": \"v"));
    }
}

CPERF_BENCH(Map)
{
    look_up<std::map<uint32_t, uint32_t>>(b, 10000);
}

CPERF_BENCH(UnorderedMap)
{
    look_up<std::unordered_map<uint32_t, uint32_t>>(b, 100000);
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
