"""The examples in README.md and docs/ work. A block's language says what is done with it.

c        if it has a main: saved under the `NAME.c` that the prose beside it gives, and run
sh       run by bash
console  its `$ cperf` lines are run; the output that it shows is not compared
bash     only parsed, because it needs the reader's own tools or files
text     not run: output, or a transcript that needs them too

Each page has a scratch folder, with sum.c, its program `bench`, files of results and the decoders'
inputs. Wherever a page shows a cperf command, in a block or inline, its flags must exist.
"""

import os
import re
import shlex
import shutil

import manual
from support import BUILD, CPERF, PROGRAMS, Case, build, cperf, run

# Cuts measurements short, with flags that come last and so win. A gate may then go either way.
SHORTENED = r"""#!/bin/bash
case ${1--} in
run | -*) short=(-benchtime 10x -count 1) ;;
ab | explain) short=(-benchtime 10x -count 2) ;;
exec) short=(-count 1) ;;
http) short=(-count 1 -n 20) ;;
esac
for ((flags = 0; flags < $#; flags++)); do [[ ${*:flags+1:1} == -- ]] && break; done
"$REAL_CPERF" "${@:1:flags}" "${short[@]}" "${@:flags+1}" || (($? == 3))
"""


def prose(page):
    return manual.FENCE.sub("", page.read_text())


def typed_lines(text):
    """The commands in a block: all its lines, or in a transcript those after a prompt."""
    text = text.replace("\\\n", " ")
    return re.findall(r"^\$ (.*)", text, re.MULTILINE) or text.splitlines()


def unknown_flags(line):
    """The flags that a line of shell gives to cperf, and that cperf lacks."""
    calls = re.findall(r"""(?<![\w-])cperf ((?:'[^']*'|"[^"]*"|[^'"|;&>])*)""", line)
    for words in map(shlex.split, calls):
        if words and (words[0] in manual.commands() or words[0].startswith("-")):
            known = manual.flags(words[0] if words[0] in manual.commands() else "run")
            rest = iter(words[: words.index("--")] if "--" in words else words)
            for word in rest:
                name = re.match(r"--?(?:test\.)?([A-Za-z][\w-]*\w|[A-Za-z])(=|$)", word)
                if name and f"-{name[1]}" not in known:
                    yield word
                elif name and known[f"-{name[1]}"] and "=" not in word:
                    next(rest, None)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


class Text(Case):
    def test_a_flag_that_does_not_exist_is_found(self):
        line = "x | cperf compare -filter '-a|b' -count=2 f -- -lm; bin/cperf -benchmem -col /k"
        self.assertEqual(list(unknown_flags(line)), ["-count=2", "-col"])

    def test_commands_have_only_flags_that_exist(self):
        for page in manual.PAGES:
            lines = re.findall(r"`([^`]+)`", prose(page))
            lines += [line for block in manual.blocks(page) for line in typed_lines(block.text)]
            for line in lines:
                with self.subTest(page=page.name, line=line):
                    self.assertEqual(list(unknown_flags(line)), [])

    def test_every_command_has_an_example_in_its_help(self):
        self.assertIn("explain", manual.commands())
        for command in manual.commands():
            with self.subTest(command):
                examples = "\n".join(manual.help_part(command, "Example"))
                self.assertIn(f"cperf {command}", examples)
                for line in examples.splitlines():
                    self.assertEqual(list(unknown_flags(line)), [])

    def test_links_resolve(self):
        for page in manual.PAGES:
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))


class Examples(Case):
    def setUp(self):
        super().setUp()
        self.write("bin/cperf", SHORTENED).chmod(0o755)
        self.env = {
            "PATH": f"{self.dir / 'bin'}:{BUILD / 'bin'}:{os.environ['PATH']}",
            "PKG_CONFIG_PATH": BUILD / "lib" / "pkgconfig",
            "REAL_CPERF": CPERF,
        }
        self.start = self.dir / "start"
        self.start.mkdir()
        for name in "sum.c", "http_server.c":
            shutil.copy(PROGRAMS / name, self.start)
        shutil.copy(build("sum.c"), self.start / "bench")
        run(BUILD / "tests" / "write-fixtures", self.start, "typical")
        results = cperf("-benchtime", "1x", "-count", 6, "-bench", "Varints/=2000$").stdout
        for name in "main", "change", "old", "new", "results":
            self.write(f"start/{name}.txt", results)

    def shell(self, script, folder):
        return run("bash", "-e", "-o", "pipefail", "-c", script, cwd=folder, env=self.env)

    def try_block(self, block, folder):
        if block.language == "c" and "main(" in block.text:
            names = re.findall(r"`(\w+\.c)`", block.before[-200:] + block.after[:200])
            source = folder / (names[0] if names else "example.c")
            source.write_text(block.text)
            done = self.shell(
                f"cperf run -cc 'gcc -O2 -Wall -Wextra -Werror' {source.name}", folder
            )
            self.assertIn(" ns/op", done.stdout)
        elif block.language == "sh":
            self.shell(block.text, folder)
        elif block.language == "console":
            for line in typed_lines(block.text):
                if line.startswith("cperf "):
                    self.shell(line, folder)
        elif block.language == "bash":
            run("bash", "-n", input=block.text)

    def test_examples_run(self):
        for page in manual.PAGES:
            folder = shutil.copytree(self.start, self.dir / page.stem)
            for block in manual.blocks(page):
                with self.subTest(page=page.name, block=block.text.splitlines()[0]):
                    self.try_block(block, folder)
