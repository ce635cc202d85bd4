"""No output holds a secret from the command line, and the programs still get it."""

import json

import servers
from support import PROGRAMS, Case, build, cperf

FEW = ["-count", 2, "-benchtime", "10x", "-bench", "Sum/n=1000$"]
SOURCE = PROGRAMS / "sum.c"


class Secrets(Case):
    def clean(self, *words, **options):
        """Runs cperf, and searches its output and the text files that it wrote."""
        done = cperf(*words, cwd=self.dir, **options)
        files = [path for path in self.dir.rglob("*") if path.suffix in (".txt", ".html", ".json")]
        for text in [done.stdout, done.stderr, *(path.read_text() for path in files)]:
            self.assertNotIn("SEKRET", text)
        return done

    def test_variables_are_masked_in_every_format(self):
        sides = ["-old-env", "DB=postgres://u:SEKRET@db", "-new-env", "API_TOKEN=a SEKRET"]
        words = [*FEW, *sides, "-new-env", "MALLOC_ARENA_MAX=1", "-save", "saved", build("sum.c")]
        for form in ("text", "json", "markdown"):
            self.assertIn("DB=postgres", self.clean("ab", "-format", form, *words).stdout)
        done = self.clean("explain", "-html", "page.html", *words)
        self.assertIn("MALLOC_ARENA_MAX=1", done.stdout)

    def test_sides_that_differ_only_in_a_secret_have_two_labels(self):
        compilers = ["-cc", "gcc -O2 -DAPI_KEY=SEKRET1", "-cc", "gcc -O2 -DAPI_KEY=SEKRET2"]
        done = self.clean("ab", "-v", *FEW, "-format", "json", "-save", "saved", *compilers, SOURCE)
        first = json.loads(done.stdout)["benchmarks"][0]
        self.assertEqual(
            [first["old"], first["new"]], [f"gcc -O2 -DAPI_KEY=[hidden-{n}]" for n in (1, 2)]
        )

    def test_the_compilers_flags_are_masked_after_expansion_too(self):
        done = self.clean(
            "run", "-v", *FEW, "-cc", "gcc -O2 -DN=4 -DAPI_KEY=$K", SOURCE, env={"K": "SEKRET"}
        )
        self.assertIn("# flags: gcc -O2 -DN=4 -DAPI_KEY=[hidden-", done.stdout)

    def test_a_command_gets_what_its_label_hides(self):
        command = ["sh", "-c", 'TOKEN=SEKRET true; echo "$@" > got', "sh", "--password", "SEKRET"]
        done = self.clean("exec", "-counters", "none", *command)
        self.assertIn("TOKEN=[hidden-1] true", done.stdout)
        self.assertEqual((self.dir / "got").read_text(), "--password SEKRET\n")

    def test_a_parameter_is_masked_where_it_becomes_a_secret(self):
        both = ["-param", "v=SEKRET1,SEKRET2", "-param", "n=64"]
        for words in (
            ["true", "--password={v}", "{n}"],
            ["true", "postgres://u:{v}@db/{n}"],
            ["-prepare", "TOKEN={v} true {n}", "true"],
        ):
            done = self.clean("exec", "-counters", "none", *both, *words)
            self.assertEqual(done.stdout.count("]/n=64"), 2)
        sides = ["-cmd", "true {n}", "-cmd", "true --token {v}"]
        done = self.clean("ab", "-count", 2, "-benchtime", "1x", "-format", "json", *both, *sides)
        found = json.loads(done.stdout)["benchmarks"]
        self.assertEqual([one["status"] for one in found], ["compared"] * 2)

    def test_a_failed_commands_output_is_masked_after_expansion_too(self):
        command = "sh -c 'echo $1 >&2; false' --token $K"
        done = self.clean("ab", "-cmd", command, "-cmd", "true", env={"K": "SEKRET"}, status=1)
        self.assertIn("[hidden-", done.stdout + done.stderr)
        script = 'set -x; false --token "${K}"'
        done = self.clean("exec", "-prepare", script, "true", env={"K": "SEKRET"}, status=1)
        self.assertIn("+ false --token [hidden-", done.stdout)

    def test_a_query_is_masked(self):
        with servers.scripted() as server:
            done = self.clean("http", "-n", 1, f"{server.url}?a=1&b=SEKRET")
            self.clean("http", "-H", "SEKRET", server.url, status=2)
        self.assertIn(f"GET {server.url}?[hidden-", done.stdout)

    def test_errors_do_not_echo_secrets(self):
        for status, *words in [
            (2, "TOKEN=SEKRET"),
            (2, "ab", "-new-env", "TOKEN:SEKRET"),
            (2, "ab", "-new-env", "A=1", "TOKEN=SEKRET", "x.c"),
            (2, "run", "-count", "--password=SEKRET"),
            (2, "http", "u:SEKRET@127.0.0.1/?k=SEKRET"),
            (1, "run", "-cc", "gcc -DKEY=SEKRET | x", SOURCE),
            (1, "exec", "TOKEN=SEKRET", "true"),
            (1, "exec", "absent --token SEKRET"),
            (1, "exec", "absent --token " + "SEKRET" * 1000),
        ]:
            self.assertTrue(self.clean(*words, status=status).stderr)
