"""`cperf explain -html`: what the page says, and what becomes of the file."""

import html.parser
import json
import pathlib
import tempfile

import support

QUICK = ["-count", "2", "-benchtime", "5ms"]
MARKUP = '// </td></table><img src="/loaded"> &amp; "quoted"'


def sides():
    return [support.build("html_names.cc", cc=f"g++ -O2 -g {flag}") for flag in ("", "-DNEW")]


class Element:
    def __init__(self, tag, attributes):
        self.tag, self.attributes, self.children = tag, dict(attributes), []

    @property
    def text(self):
        return "".join(child if isinstance(child, str) else child.text for child in self.children)

    def walk(self):
        for child in self.children:
            if isinstance(child, Element):
                yield child
                yield from child.walk()

    def all(self, word):
        """The elements inside with that tag, class or id."""
        return [
            one
            for one in self.walk()
            if word in (one.tag, one.attributes.get("id"), *one.attributes.get("class", "").split())
        ]

    def one(self, word):
        (found,) = self.all(word)
        return found


class Parser(html.parser.HTMLParser):
    """Unlike a browser, it forgives no tag that is left open or closed out of turn."""

    def __init__(self):
        super().__init__()
        self.open = [Element("document", {})]

    def handle_starttag(self, tag, attrs):
        element = Element(tag, attrs)
        self.open[-1].children.append(element)
        if tag not in ("meta", "col", "input", "wbr"):
            self.open.append(element)

    def handle_endtag(self, tag):
        if self.open.pop().tag != tag:
            raise AssertionError(f"stray </{tag}> at {self.getpos()}")

    def handle_data(self, data):
        self.open[-1].children.append(data)


def read_page(path):
    parser = Parser()
    parser.feed(path.read_text(encoding="utf-8"))
    (document,) = parser.open
    return document


class Live(support.Case):
    @classmethod
    def setUpClass(cls):
        with tempfile.TemporaryDirectory() as scratch:
            path = pathlib.Path(scratch, "a page.html")
            flags = ["-format", "json", "-fail-above", "ns/op=1000%", "-html", path]
            done = support.cperf("explain", *QUICK, *flags, *sides(), status=1)
            cls.page = read_page(path)
        cls.benchmarks = json.loads(done.stdout)["benchmarks"]

    def section(self, name):
        (found,) = [one for one in self.page.all("section") if one.one("h2").text == name]
        return found

    def test_the_summary_has_every_benchmark_and_why_some_were_not_compared(self):
        rows = {row.all("a")[0].text: row.text for row in self.page.all("section")[0].all("tr")[1:]}
        self.assertEqual(set(rows), {"Grows", "Fails", "Stays<i>", "Added"})
        self.assertIn("more-work in new", rows["Grows"])
        self.assertIn("failed in new", rows["Fails"])
        self.assertIn("only in new", rows["Added"])
        self.assertIn("Fails", self.page.one("gate").text)
        self.assertNotIn("Added", self.page.one("gate").text)

    def test_the_figures_and_findings_are_those_of_the_json(self):
        (grows,) = [one for one in self.benchmarks if one["name"] == "BenchmarkGrows"]
        section, time = self.section("Grows"), grows["units"]["ns/op"]
        (row,) = [row for row in section.all("tr") if row.children[0].text == "ns/op"]
        self.assertEqual(row.one("change").text, f"{time['change']:+.1%}")
        # Two pairs that differ much leave an end open.
        low, high = (
            infinite if time[end] is None else f"{time[end]:+.1%}"
            for end, infinite in (("low", "-∞"), ("high", "+∞"))
        )
        self.assertEqual(row.one("interval").text, f"[{low}, {high}]")
        texts = [item.all("p")[0].text for item in section.all("li")]
        self.assertEqual(texts, [finding["text"] for finding in grows["findings"]])

    def test_a_finding_links_to_its_loop_with_each_sides_executions(self):
        link = self.section("Grows").all("li")[0].one("a")
        listing = self.page.one(link.attributes["href"].removeprefix("#"))
        (row,) = [row for row in listing.all("tr") if "imul" in row.text]
        self.assertEqual([cell.text for cell in row.all("runs")], ["1,000", "4,000"])
        self.assertEqual(len(row.all("loop")), 2)

    def test_a_benchmark_without_findings_shows_its_hottest_code(self):
        section = self.section("Stays<i>")
        self.assertIn("No finding", section.text)
        self.assertIn("imul", section.one("listing").text)

    def test_names_source_and_messages_stay_text(self):
        grows = self.section("Grows")
        self.assertTrue(any(line.text.endswith(MARKUP) for line in grows.all("source")))
        self.assertIn("chain<script, std::map<", grows.all("flame")[1].text)
        self.assertIn("<script>document.title = 'ran'</script>", self.section("Fails").text)
        self.assertEqual(self.page.all("script") + self.page.all("img"), [])

    def test_nothing_points_outside_the_page(self):
        anchors = {f"#{element.attributes.get('id')}" for element in self.page.walk()}
        for element in self.page.walk():
            self.assertNotIn("src", element.attributes)
            if "href" in element.attributes:
                self.assertIn(element.attributes["href"], anchors)
        self.assertNotRegex(self.page.one("style").text, r"url\(|@import")


class Saved(support.Case):
    def page_of(self, flag):
        paths = [self.dir / "old.pb.gz", self.dir / "new.pb.gz"]
        for binary, path in zip(sides(), paths, strict=True):
            support.cperf("run", "-bench", "Grows", "-benchtime", "100ms", flag, path, binary)
        page = self.write("page.html", "stale " * 100_000)
        support.cperf("explain", "-html", page, *paths)
        self.assertNotIn("stale", page.read_text(encoding="utf-8"))
        return read_page(page)

    def test_cpu_profiles_give_a_flame_graph_and_no_interval(self):
        page = self.page_of("-cpuprofile")
        self.assertEqual(["chain<script" in graph.text for graph in page.all("flame")], [True] * 2)
        self.assertEqual(page.one("verdict").text, "measured once")
        self.assertEqual(page.all("range"), [])

    def test_count_profiles_give_code_and_say_why_there_is_no_flame_graph(self):
        page = self.page_of("-countprofile")
        self.assertIn("4,000", [cell.text for cell in page.all("runs")])
        self.assertEqual(page.all("flame"), [])
        self.assertIn("needs samples of the time", page.text)


class File(support.Case):
    def test_a_path_that_cannot_be_written_is_refused_before_measuring(self):
        for path in (self.dir / "missing" / "page.html", self.dir):
            done = support.cperf("explain", "-html", path, *sides(), status=1)
            self.assertIn(f"cannot write {path}", done.stderr)
            self.assertEqual(done.stdout, "")

    def test_a_run_that_cannot_start_leaves_the_last_page(self):
        page = self.write("page.html", "the last page")
        done = support.cperf("explain", "-html", page, sides()[0], self.dir / "gone", status=None)
        self.assertNotEqual(done.returncode, 0)
        self.assertEqual(page.read_text(), "the last page")

    def test_a_full_disk_is_an_error_and_the_text_is_still_printed(self):
        flags = ["-bench", "Added", "-html", "/dev/full"]
        done = support.cperf("explain", *flags, *sides(), status=1)
        self.assertIn("cannot write /dev/full", done.stderr)
        self.assertIn("only in new", done.stdout)
