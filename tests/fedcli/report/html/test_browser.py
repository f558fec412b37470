"""The report in a real Chromium: on screen, on paper, and with hostile text."""

import html
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from fedcli.answers import SiteAnswer
from fedcli.documents.page import Page
from fedcli.documents.report import Report
from fedcli.result import Origin
from tests.fedcli.report.results import result, site

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")

HOSTILE = "</title></svg></pre><script>document.title=1</script><img src=x onerror=document.title=1> $\\x{$ {{7*7}}"
SITES = [f"hospital{n:02}" for n in range(44)]
FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"  # noqa: E501
MEASURE = """<script>
const all = selector => [...document.querySelectorAll(selector)], box = node => node.getBoundingClientRect();
const outside = (a, b) => a.left < b.left - 1 || a.right > b.right + 1 || a.top < b.top - 1 || a.bottom > b.bottom + 1;
const ids = all("[id]").map(node => node.id);
document.body.textContent = JSON.stringify({
  title: document.title,
  active: all("script, img, iframe, object, link, image").length - 1,
  links: all("a").filter(a => !ids.includes(a.getAttribute("href").slice(1))).length,
  repeated_ids: ids.length - new Set(ids).size,
  too_wide: all("table, pre, p").filter(node => box(node).right > box(document.body).right + 1).length,
  clipped: all("svg text").filter(text => outside(box(text), box(text.closest("svg")))).map(text => text.textContent),
  drawn: all("svg text").map(text => text.textContent),
});
</script>"""


@pytest.fixture(scope="module")
def page():
    """More sites than a page has room for, down a forest plot or across Table 1."""

    def answer(name, persons):
        made = site(name, "count", [("members", {}, persons)], warnings=[HOSTILE])
        table = site(name, "baseline", [("members", {}, persons)]).cells[:1]
        return replace(made, cells=[*made.cells, *table])

    answers = [answer(name, 1000 * n + 3) for n, name in enumerate([*SITES, "W" * 60, "$a_$ <i>"])]
    answers.append(SiteAnswer("broken", "failed", HOSTILE + " " + "x" * 300))
    spec = {
        "title": HOSTILE,
        "concepts": {"stroke": {"name": HOSTILE, "include": [{"id": 1, "name": HOSTILE}]}},
        "cohort": {"entry": "stroke"},
        "analyses": [{"kind": "count"}, {"kind": "baseline"}],
    }
    return Page(Report(replace(result(None, answers, **spec), origin=Origin(written=HOSTILE)))).html()


def chromium(folder, text, *options):
    (folder / "page.html").write_text(text, encoding="utf-8")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    words = [CHROMIUM, *FLAGS.split(), *as_root, f"--user-data-dir={folder / 'profile'}", *options]
    return subprocess.run(
        [*words, (folder / "page.html").as_uri()], capture_output=True, encoding="utf-8", check=True, timeout=120
    ).stdout


def test_hostile_text_stays_text_and_nothing_is_clipped(page, tmp_path):
    unguarded = re.sub(r'<meta http-equiv="Content-Security-Policy".*>', "", page)  # escaping alone must do
    dom = chromium(tmp_path, unguarded + MEASURE, "--window-size=1000,900", "--dump-dom")
    seen = json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1]))
    assert {*SITES, "$a_$ <i>", "≤10"} <= set(seen.pop("drawn"))
    assert seen == {"title": HOSTILE, "active": 0, "links": 0, "repeated_ids": 0, "too_wide": 0, "clipped": []}


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not on PATH")
@pytest.mark.parametrize("paper", ["A4", "letter"])
def test_it_prints_whole_figures_and_every_column(page, tmp_path, paper):
    pdf = tmp_path / "page.pdf"
    sized = f"{page}<style>@page {{ size: {paper} }}</style>"
    chromium(tmp_path, sized, "--no-pdf-header-footer", f"--print-to-pdf={pdf}")
    text = subprocess.run(["pdftotext", "-layout", pdf, "-"], capture_output=True, encoding="utf-8", check=True).stdout
    sheets = text.split("\f")
    parts = re.findall(r'<figure id="figure-01-.*?</figure>', page, re.DOTALL)
    captioned = [sheet for sheet in sheets if re.search(r"Figure 1\b", sheet)]
    assert len(parts) == len(captioned) > 1
    assert re.search(r"^\W*Count$", captioned[0], re.MULTILINE)
    for part, sheet in zip(parts, captioned, strict=True):
        assert all(name in sheet for name in SITES if name in part)
    table_1 = text[re.search(r"^\W*Table 1$", text, re.MULTILINE).start() : text.index("Attrition")]
    assert [name for name in SITES if name not in table_1] == []
