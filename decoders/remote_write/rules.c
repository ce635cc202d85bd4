/* The rules for symbols. */
#include "decoders/remote_write/rules.h"

#include <string.h>

/* The length of the character of two or more bytes that starts the text; 0 if it is not UTF-8. */
static size_t wide_character(const uint8_t *text, size_t size)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    size_t length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
    if (text[0] < 0xc0 || text[0] >= 0xf8 || length > size)
        return 0;
    uint32_t code = text[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if (text[i] >> 6 != 2)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= least[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

static bool starts_with_ascii_word(const uint8_t *text, size_t size)
{
    uint64_t word;
    if (size < sizeof word)
        return false;
    memcpy(&word, text, sizeof word);
    return !(word & 0x8080808080808080);
}

enum rw_cause rw_check_symbol(size_t index, const uint8_t *text, size_t size)
{
    if (index == 0 && size != 0)
        return RW_FIRST_SYMBOL;
    for (size_t length; size; text += length, size -= length) {
        if (*text < 0x80)
            length = starts_with_ascii_word(text, size) ? sizeof(uint64_t) : 1;
        else
            length = wide_character(text, size);
        if (length == 0)
            return RW_NOT_UTF8;
    }
    return RW_OK;
}
