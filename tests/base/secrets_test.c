/* What is hidden, and what stays readable. */
#include "base/secrets.h"

#include "base/memory.h"
#include "tests/unit.h"

static void assert_hidden(char *masked)
{
    if (strcasestr(masked, "sekret") || !strstr(masked, "[hidden-"))
        fail_msg("%s", masked);
    free(masked);
}

static void assert_masked_as(char *masked, const char *wanted)
{
    assert_string_equal(masked, wanted);
    free(masked);
}

TEST(secrets_in_commands_are_hidden)
{
    static const char *const commands[] = {
        "x --password=sekret",
        "x --token sekret",
        "x -api-key 'a sekret'",
        "x --db-pass=\"a sekret\"",
        "PGPASSWORD=sekret psql",
        "cd x;accessKey=sekret y",
        "X=SEKRET y",
        "x=Sekret123 y",
        "DB=postgres://u:sekret@db",
        "x redis://:sekret@db https://sekret@host/ ftp://u:a/sekret@b@host",
        "x u:sekret@tcp(db)/name",
        "curl http://h/p?a=1&b=sekret http://h/#sekret /p?q=sekret",
        "curl -H 'Authorization: Basic sekret' -H 'X-Thing: SEKRET1' -HCookie:sekret",
        "curl --header='Authorization: Bearer sekret'",
        "curl -u me:sekret --user=me:sekret",
        "curl -d '{\"user\": 1, \"password\": \"a sekret\"}' -d a=1&token=sekret",
        "sh -c 'A=1 TOKEN=sekret curl -H \"Authorization: a sekret\" --secret sekret'",
        "sh -c \"x -d '{\\\"token\\\":\\\"sekret\\\"}'\"",
        "gcc -O2 -DAPI_KEY=sekret -D TOKEN='\"a sekret\"' -Wp,-DPW=sekret -DPASS=sekret",
        "gcc '-DAPI_KEY=a'\\''sekret'",
        "gcc -DX=ghp_16C7e42F292c6912E7710c838347Sekret",
        "x wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEsekret",
        "x https://h/services/T01/B02/a1B2c3D4e5F6g7H8sekret",
        "x --token \\\n  sekret",
        "curl -su me:sekret --oauth2-bearer sekret -d '<password>sekret</password>'",
        "keytool -storepass sekret --dbpass=sekret --passcode=sekret",
        "mysql -h db -psekret",
        "sshpass -p sekret ssh h",
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_hidden(secrets_mask(commands[i]));
}

TEST(a_word_is_hidden_whole_whatever_it_holds)
{
    static char *const words[] = {"TOKEN=a b;'sekret", "--password=a\nsekret", "PW=\xff sekret"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        assert_hidden(secrets_mask_words((char *[]){words[i], NULL}));
    assert_hidden(secrets_mask_words((char *[]){"x", "--token", "a sekret", NULL}));
}

TEST(settings_stay_readable)
{
    static const char *const commands[] = {
        "LD_PRELOAD=libjemalloc.so MALLOC_ARENA_MAX=1 GOGC=off LC_ALL=en_US.UTF-8 ./bench",
        "LD_LIBRARY_PATH=/nix/store/9f86d081884c7d659a2feaa0c55ad015-zlib/lib:./x",
        "GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX512F MODE=fast ISA=avx512 POLICY=RoundRobin N=64k",
        "gcc -O3 -DN=4 -DKEY_SIZE=16 -DKEY_TYPE=uint64_t -DUSE_AUTH=1 -DIMPL=FastHash",
        "sort --key=2 --keys=1000 --max-tokens 4096 --password-file=x --author=me --bypass=all",
        "sh -c 'LC_ALL=C grep -H needle \"a b\" | wc -l'",
        "x -bench BenchmarkDecodeRemoteWrite2/key=string http://127.0.0.1:8080/a/b me@host:x",
        "cperf -bench 'key=string$' -skip n=1000$",
        "env MODE={mode} x",
        "dd if=/dev/zero bs=1M count=100000",
        "",
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_masked_as(secrets_mask(commands[i]), commands[i]);
}

TEST(a_value_keeps_its_number_in_labels_and_messages)
{
    char *const words[] = {"sh", "-c", "TOKEN=ab x --token=cd --secret ab", NULL};
    assert_masked_as(secrets_mask_words(words),
                     "sh -c TOKEN=[hidden-1] x --token=[hidden-2] --secret [hidden-1]");
    assert_masked_as(secrets_mask_message("about \"cd\": ab"), "about \"[hidden-2]\": [hidden-1]");
    assert_masked_as(secrets_mask("DB=pg://u:p@db/x"), "DB=pg://[hidden-3]@db/x");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_keeps_its_number_in_labels_and_messages),
        cmocka_unit_test(secrets_in_commands_are_hidden),
        cmocka_unit_test(a_word_is_hidden_whole_whatever_it_holds),
        cmocka_unit_test(settings_stay_readable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
