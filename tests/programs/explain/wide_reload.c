// timed gcc -O2 -fno-tree-vectorize -DWHOLE_COPY | gcc -O2 -fno-tree-vectorize | store-forwarding
// old collect_tokens;
/* Old copies the token with one 16-byte load just after four 4-byte stores filled it; new copies it
 * field by field. */
#include <cperf.h>
#include <stddef.h>
#include <stdint.h>

struct token {
    uint32_t kind, start, length, line;
};

__attribute__((noinline)) void next_token(struct token *t, const uint8_t *text, uint32_t at)
{
    t->kind = text[at] >> 4;
    t->start = at;
    t->length = text[at] & 15;
    t->line = at >> 6;
}

__attribute__((noinline)) void collect_tokens(struct token *out, const uint8_t *text, uint32_t n)
{
    struct token t;
    for (uint32_t i = 0; i < n; i++) {
        next_token(&t, text, i);
#ifdef WHOLE_COPY
        out[i] = t;
#else
        out[i].kind = t.kind;
        out[i].start = t.start;
        out[i].length = t.length;
        out[i].line = t.line;
#endif
    }
}

CPERF_BENCH(Case)
{
    static uint8_t text[1024];
    static struct token tokens[1024];
    for (int i = 0; i < 1024; i++)
        text[i] = (uint8_t)(i * 29);
    CPERF_LOOP(b) {
        for (int r = 0; r < 8; r++) {
            collect_tokens(tokens, text, cperf_opaque(1024u));
            cperf_keep(&tokens);
        }
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
