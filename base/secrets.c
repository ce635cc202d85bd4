/* One table of rules marks the secret bytes of each word, and one function replaces them. */
#include "base/secrets.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <ctype.h>
#include <unistd.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* clang-format off */
/* API_KEY or --password, but not KEY_SIZE or --password-file. */
#define SECRET_NAME \
    "(?i:[\\w.-]{0,64}(?:pass(?:word|wd|phrase|code)|secret|token(?!s|iz)|credential|authoriz|" \
    "cookie|bearer|(?:db|user|admin|root|store|key)pass|key(?![a-z])|(?:(?<![a-z])|(?<=-D))" \
    "(?:pass|pwd?|auth|sig|session|jwt|pat|creds?|(?-i:PIN))(?![a-z]))" \
    "[\\w.-]{0,64}(?<!size|len|length|bits|count|type|file|path|dir))"
/* -DUSE_AUTH=1 is a switch. */
#define NO_SWITCH "(?!(?i:\\d|on|off|true|false)(?:$|\\s))"
#define PATH "(?<![\\w/+])(?:\\.{0,2}|~)/(?!/)[^\\s@?]*"
/* Made of paths, numbers, plain words and short codes such as avx512. */
#define NOT_PLAIN \
    "(?!(?:" PATH "|[\\w./-]+\\.(?:txt|json|csv|so|conf|ya?ml|toml)$|" \
    "(?:\\d{1,10}[A-Za-z]{0,3}|[[:alnum:]]{1,4}|[a-z]{1,4}\\d{1,3}[a-z]{0,2}|" \
    "[A-Z]?[a-z]{1,15}(?:[A-Z][a-z]{2,15}){0,2})(?![[:alnum:]])|[-_.,:=+/%{}\\s\"'])*+$)"
#define TUNING_VARIABLE "(?:LD_|\\w*MALLOC_|GLIBC_|G?OMP_|GODEBUG=|\\w*FLAGS=)"
/* A long run of letters and digits that is no number and no CamelCase name; or a UUID. */
#define RANDOM \
    "(?<![[:alnum:]])(?!(?:\\d+|[a-z]*(?:[A-Z][a-z]{2,}\\d{0,3})+)(?![[:alnum:]]))" \
    "(?:[[:alnum:]]{20}|(?=(?:[A-Za-z]*\\d+(?!\\d)){2})[[:alnum:]]{16}|(?:[[:xdigit:]]{4,8}-){4})"
#define AFTER(words) "(?:^|[\\s\"'])(?:" words ")(?:\\s|\\\\\\n)+[\"']?$"

/* What follows \K, or else the whole match, is hidden. `before` is for the text before the word. */
static struct secret_rule {
    const char *before, *word;
    pcre2_code *before_code, *word_code;
} rules[] = {
    {.word = "^(?:[\\w.-]+=[\"']?)*" SECRET_NAME "[=:]\\s*+\\K" NO_SWITCH ".+"},
    /* Within a word: JSON, a form, a connection string. */
    {.word = "(?<![\\w./-])" SECRET_NAME "\\\\?[\"']?\\s*[=:]\\s*+\\K" NO_SWITCH
             "(?:\\\\?\"[^\"]*\"|'[^']*'|[^\\s&;]+)"},
    {.word = "^(?:-[\\w.-]*env=)?(?!-|" TUNING_VARIABLE ")[\\w.-]+=\\K"
             "(?!\\w+://[^/]*@)" NOT_PLAIN ".+"},
    {.word = "://\\K(?:[^/:\\s]*:(?!\\d+/)\\S*|[^/\\s]+)(?=@)"},
    {.word = "(?<![^\\s=])[\\w.-]+(?:(?<!:):(?!//))\\K[^\\s@]+(?=@(?!sha256:))"},
    {.word = "://[^\\s?#]*[?#]\\K.+|\\?\\K[\\w.-]+=\\S+"},
    {.word = PATH "(*SKIP)(*F)|(?<![\\w+/.-])(?=[\\w+/.-]*?" RANDOM ")[\\w+/.-]+=*"},
    {.word = "<" SECRET_NAME ">\\K[^<]+"},
    {.word = "^(?:-u|--user=)[^:\\s]+:\\K.+"},
    {.before = AFTER("--?" SECRET_NAME "|Bearer|sshpass -p|redis-cli .*-a|login .*-p"),
     .word = "^(?!--|\\\\\\n$)" NO_SWITCH ".+"},
    {.before = AFTER("-[sSfkLv]*[uU]|--(?:proxy-)?user"), .word = ":\\K.+"},
    {.before = AFTER("--?H|--header"),
     .word = "^[\\w-]+:\\s*+\\K" NOT_PLAIN ".+|^(?![\\w-]+:)\\S+[ =]\\K.+"},
    {.before = AFTER("-[\\w.-]*-env"), .word = "^(?:=|[^=]*$).*"},
    {.before = "\\b(?:mysql|mariadb)", .word = "^-p\\K.+"},
};
/* clang-format on */

/* The word after these is a command, so KEY=VALUE at its start ends at the first blank. */
#define TAKES_A_COMMAND AFTER("-[a-z]*c|--?(?:cc|cmd|build|prepare)")
#define TAKES_A_PATTERN AFTER("--?(?:test\\.)?(?:bench|skip|list|filter)")

enum {
    CONTEXT_BYTES = 200, /* of the text before a word */
    TELLING_BYTES = 16,  /* so much of a secret is hidden in a message that cut it off */
    DISTINCT_BYTES = 6,  /* a shorter one is hidden in a message only as a word of its own */
};

static struct strings found; /* a secret's number is its place here */

struct masking {
    const char *text;
    bool *hidden; /* for each byte */
};

static void hide(const struct masking *masking, const char *start, size_t size)
{
    memset(masking->hidden + (start - masking->text), true, size);
}

/* Gives the next match from span[1] on. If PCRE2 gives up, that is all the rest. */
static bool search(pcre2_code **code, const char *pattern, const char *text, size_t size,
                   size_t span[2])
{
    int problem;
    size_t offset;
    if (!*code)
        *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                              PCRE2_DOTALL | PCRE2_DOLLAR_ENDONLY, &problem, &offset, NULL);
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    int outcome = pcre2_match(*code, (PCRE2_SPTR)text, size, span[1], PCRE2_NOTEMPTY, match, NULL);
    span[0] = outcome >= 0 ? pcre2_get_ovector_pointer(match)[0] : span[1];
    span[1] = outcome >= 0 ? pcre2_get_ovector_pointer(match)[1] : size;
    pcre2_match_data_free(match);
    return outcome != PCRE2_ERROR_NOMATCH && span[0] < span[1];
}

static bool comes_after(const struct masking *masking, const char *word, pcre2_code **code,
                        const char *pattern)
{
    const char *start = word - masking->text > CONTEXT_BYTES ? word - CONTEXT_BYTES : masking->text;
    return !pattern || search(code, pattern, start, (size_t)(word - start), (size_t[2]){0});
}

static void apply_rules(const struct masking *masking, const char *word, size_t size)
{
    static pcre2_code *takes_a_command, *takes_a_pattern;
    char *copy = xstrndup(word, size);
    bool exempt =
        access(copy, F_OK) == 0 || comes_after(masking, word, &takes_a_pattern, TAKES_A_PATTERN) ||
        (strpbrk(copy, " \t\n") && comes_after(masking, word, &takes_a_command, TAKES_A_COMMAND));
    free(copy);
    for (struct secret_rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        if (rule->before ? !comes_after(masking, word, &rule->before_code, rule->before) : exempt)
            continue;
        for (size_t span[2] = {0}; search(&rule->word_code, rule->word, word, size, span);)
            hide(masking, word + span[0], span[1] - span[0]);
    }
}

/* NULL unless a quote opens here, and is closed. */
static const char *closing_quote(const char *at, const char *end)
{
    for (const char *next = at + 1; (*at == '"' || *at == '\'') && next < end; next++) {
        if (*next == *at)
            return next;
        next += *at == '"' && *next == '\\';
    }
    return NULL;
}

/* What is in quotes is a word, and may be a command too. Quotes nest only two deep. */
static void mark_command(const struct masking *masking, const char *at, const char *end)
{
    for (const char *word = at; at <= end; at++) {
        const char *closing = at < end ? closing_quote(at, end) : NULL;
        if (closing) {
            apply_rules(masking, at + 1, (size_t)(closing - at - 1));
            mark_command(masking, at + 1, closing);
            at = closing;
        } else if (at + 1 < end && *at == '\\') {
            at++;
        } else if (at == end || strchr(" \t\n;|", *at)) {
            size_t quoted = at - word > 1 && closing_quote(word, at) && at[-1] == *word;
            apply_rules(masking, word + quoted, (size_t)(at - word) - 2 * quoted);
            word = at + 1;
        }
    }
}

static size_t number_of(const char *secret, size_t size);

/* A shell turns `--token $T` into the value of T, which a message may then quote. */
static void add_variables(const char *secret)
{
    for (const char *at = secret; (at = strchr(at, '$'));) {
        at += 1 + (at[1] == '{');
        size_t length = 0;
        while (isalnum((unsigned char)at[length]) || at[length] == '_')
            length++;
        char *name = xstrndup(at, length);
        const char *value = getenv(name);
        if (value && strlen(value) >= DISTINCT_BYTES && *value != '/')
            number_of(value, strlen(value));
        free(name);
    }
}

static size_t number_of(const char *secret, size_t size)
{
    for (size_t i = 0; i < found.count; i++)
        if (strlen(found.items[i]) == size && memcmp(found.items[i], secret, size) == 0)
            return i + 1;
    strings_adopt(&found, xstrndup(secret, size));
    size_t number = found.count;
    add_variables(found.items[number - 1]);
    return number;
}

static struct masking masking_of(const char *text)
{
    return (struct masking){text, xcalloc(strlen(text) + 1, sizeof(bool))};
}

static char *replace_hidden(struct masking masking)
{
    struct buffer out = {0};
    buffer_puts(&out, "");
    for (size_t at = 0, end = 0; masking.text[at]; at = end) {
        while (masking.text[end] && masking.hidden[end] == masking.hidden[at])
            end++;
        if (masking.hidden[at])
            buffer_printf(&out, "[hidden-%zu]", number_of(masking.text + at, end - at));
        else
            buffer_append(&out, masking.text + at, end - at);
    }
    free(masking.hidden);
    return buffer_take(&out);
}

char *secrets_mask(const char *command)
{
    struct masking masking = masking_of(command);
    mark_command(&masking, command, command + strlen(command));
    return replace_hidden(masking);
}

char *secrets_mask_words(char *const *words)
{
    struct buffer line = {0};
    for (size_t i = 0; words && words[i]; i++)
        buffer_printf(&line, "%s%s", i ? " " : "", words[i]);
    struct masking masking = masking_of(buffer_text(&line));
    for (const char *at = masking.text; words && *words; at += strlen(*words++) + 1) {
        apply_rules(&masking, at, strlen(*words));
        if (strpbrk(*words, " \t\n;|"))
            mark_command(&masking, at, at + strlen(*words));
    }
    char *masked = replace_hidden(masking);
    buffer_free(&line);
    return masked;
}

char *secrets_hide(const char *secret)
{
    return xprintf("[hidden-%zu]", number_of(secret, strlen(secret)));
}

char *secrets_mask_message(const char *message)
{
    struct masking masking = masking_of(message);
    for (size_t i = 0; i < found.count; i++) {
        const char *secret = found.items[i];
        for (const char *at = message; *at; at++) {
            size_t same = 0;
            while (secret[same] && at[same] == secret[same])
                same++;
            bool alone = (at == message || !isalnum((unsigned char)at[-1])) &&
                         !isalnum((unsigned char)at[same]);
            if (secret[same] ? same >= TELLING_BYTES : alone || same >= DISTINCT_BYTES)
                hide(&masking, at, same);
        }
    }
    return replace_hidden(masking);
}
