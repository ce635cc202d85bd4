"""The page of `cperf explain -html`, as headless Chromium lays it out."""

import functools
import html
import http.server
import json
import os
import pathlib
import re
import shutil
import tempfile
import threading
import unittest

import support

CHROMIUM = shutil.which("chromium")
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --window-size=1400,900""".split()
DARK, LIGHT = 0, 1

# The page may run no script, so it is measured from another that has it in a frame.
PROBE = """<!DOCTYPE html><link rel="icon" href="data:,">
<iframe src="page.html" width="1280" height="600"></iframe><pre></pre>
<script>
onload = () => {
  const view = frames[0], page = view.document;
  const all = (selector, from = page) => [...from.querySelectorAll(selector)];
  const box = (element) => element.getBoundingClientRect();
  const link = page.querySelector(".findings a");
  const target = page.querySelector(link.hash);
  const before = box(target).top;
  link.click();
  const stretch = () => {
    page.querySelector(".stretch").click();
    return all(".flame > div", target.parentNode).map((root) => box(root).width);
  };
  document.querySelector("pre").textContent = JSON.stringify({
    title: page.title,
    foreign: all("script, img").length,
    source: all(".source").map((cell) => cell.innerText),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    tallestRow: Math.max(...all("tr").map((row) => box(row).height)),
    jump: [before, box(target).top],
    colours: ["color", "backgroundColor"].map(
      (name) => view.getComputedStyle(page.querySelector("section"))[name]),
    plot: all(".units tbody tr:nth-child(2) svg", target.parentNode).slice(0, 1).map((svg) =>
      [".zero", "circle"].map((part) => box(svg.querySelector(part)).x))[0],
    graphs: all(".flame", target.parentNode).map((graph) => all("p", graph).map((frame) => ({
      title: frame.title,
      width: box(frame).width,
      drop: box(frame).top - box(frame.parentNode.parentNode).top,
    }))),
    stretched: stretch(),
  });
};
</script>"""


def luminance(colour):
    """As WCAG 2 defines it."""
    parts = [int(part) / 255 for part in re.findall(r"\d+", colour)]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts]
    return sum(c * weight for c, weight in zip(linear, (0.2126, 0.7152, 0.0722), strict=True))


class Handler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.paths.add(self.path)


def probe(directory, server, scheme):
    done = support.run(
        CHROMIUM,
        *FLAGS,
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        f"--user-data-dir={directory}/chromium-{scheme}",
        f"--blink-settings=preferredColorScheme={scheme}",
        "--dump-dom",
        f"http://127.0.0.1:{server.server_port}/probe.html",
        timeout=90,
    )
    return json.loads(html.unescape(re.search(r"<pre>(.*?)</pre>", done.stdout, re.DOTALL)[1]))


@unittest.skipUnless(CHROMIUM, "chromium is not installed")
class Browser(support.Case):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="cperf-test-", ignore_cleanup_errors=True)
        cls.addClassCleanup(scratch.cleanup)
        directory = pathlib.Path(scratch.name)
        (directory / "probe.html").write_text(PROBE)
        sides = [support.build("html_names.cc", cc=f"g++ -O2 -g {flag}") for flag in ("", "-DNEW")]
        flags = ["-count", "6", "-benchtime", "20ms", "-html", directory / "page.html"]
        support.cperf("explain", *flags, *sides, status=1)

        handler = functools.partial(Handler, directory=directory)
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
        server.paths = cls.requested = set()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        cls.addClassCleanup(server.server_close)
        cls.addClassCleanup(server.shutdown)
        cls.light, cls.dark = (probe(directory, server, scheme) for scheme in (LIGHT, DARK))

    def test_it_loads_nothing(self):
        self.assertEqual(self.requested, {"/probe.html", "/page.html"})

    def test_markup_in_names_and_source_is_shown_and_not_obeyed(self):
        self.assertEqual(self.light["title"], "4 comparisons · cperf explain")
        self.assertEqual(self.light["foreign"], 0)
        self.assertIn('</td></table><img src="/loaded"> &amp;', "".join(self.light["source"]))

    def test_long_names_neither_widen_the_page_nor_swell_a_row(self):
        self.assertGreater(max(len(frame["title"]) for frame in self.light["graphs"][0]), 1000)
        self.assertEqual(self.light["overflow"], 0)
        self.assertLess(self.light["tallestRow"], 120)

    def test_a_findings_link_brings_its_code_to_the_top(self):
        before, after = self.light["jump"]
        self.assertGreater(before, 300)
        self.assertBetween(after, 0, 20)

    def test_more_instructions_are_drawn_to_the_right_of_no_change(self):
        zero, mark = self.light["plot"]
        self.assertGreater(mark, zero + 50)

    def test_every_frame_of_both_graphs_is_as_wide_as_its_figure(self):
        def figure(frame, side):
            return float(re.search(rf"\n{side}: ([\d,.]+)", frame["title"])[1].replace(",", ""))

        old, new = self.light["graphs"]
        pixels = new[0]["width"] / figure(new[0], "new")
        for side, graph in (("old", old), ("new", new)):
            self.assertGreaterEqual(len(graph), 4)
            for frame in graph:
                expected = pixels * figure(frame, side)
                self.assertAlmostEqual(frame["width"], expected, delta=1 + expected / 100)
            self.assertEqual({frame["drop"] for frame in graph[1:]}, {20}, "a callee has wrapped")

    def test_the_faster_sides_graph_can_be_stretched(self):
        old, new = (graph[0]["width"] for graph in self.light["graphs"])
        self.assertLess(old, new / 2)
        self.assertEqual(self.light["stretched"], [new, new])

    def test_text_stands_out_in_light_and_in_dark(self):
        ink, paper = map(luminance, self.light["colours"])
        self.assertGreater((paper + 0.05) / (ink + 0.05), 7)
        ink, paper = map(luminance, self.dark["colours"])
        self.assertGreater((ink + 0.05) / (paper + 0.05), 7)
