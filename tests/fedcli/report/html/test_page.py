"""What the HTML report says and draws."""

import math
import re
from xml.etree import ElementTree

from fedcli.answers import SiteAnswer
from fedcli.documents.page import Page
from fedcli.documents.report import Report
from fedcli.report.blocks import Balance, Bar, Difference, Interval, TableBlock, TableLine
from fedcli.report.html.forest_plot import forest_plots
from fedcli.report.html.plots import balance_plots
from fedcli.report.textplots import axis_for
from tests.fedcli.report.results import count, counted, incidence, risk


def drawn(*lines, scale="number"):
    (figure,) = forest_plots(TableBlock(["Site", "Value"], list(lines), scale=scale))
    return figure.axes[1]


def test_the_methods_name_only_what_was_done():
    rate = Page(Report(incidence())).html()
    assert all(words in rate for words in ("Poisson", "2024-01-31", "counts were exact", "per 1,000 person-years"))
    assert not any(words in rate for words in ("binomial", "random-effects", "were hidden"))
    shares = Page(
        Report(risk({"a": (40, 900), "b": (90, 800), "c": (25, 700)}, SiteAnswer("d", "held", "Wait.")))
    ).html()
    for words in ("binomial", "random-effects", "fewer than 11 persons", "4 sites, of which 3 answered", "Wait."):
        assert words in shares


def test_concept_sets_are_given_in_full():
    concepts = {"stroke": {"include": list(range(5000, 5300)), "exclude": [77], "codes": ["ICD10CM:I63*"]}}
    cells = re.findall(r"<td[^>]*>([^<]*)</td>", Page(Report(count(counted("north", 50), concepts=concepts))).html())
    assert {*map(str, range(5000, 5300)), "77", "excluded", "ICD10CM:I63*"} <= set(cells)


def test_a_run_that_no_site_answered_has_a_report():
    assert "No site answered" in Page(Report(count(SiteAnswer("north", "unreachable", "It is down.")))).html()


def test_a_hidden_count_is_drawn_as_its_range():
    bars = drawn(TableLine("north", ["≤10"], Bar(0, 10))).patches
    assert [(bar.get_x(), bar.get_width()) for bar in bars if bar.get_hatch()] == [(0, 10)]
    (line,) = drawn(TableLine("north", ["≤5%"], Interval(0, 0.05))).lines
    assert (list(line.get_xdata()), line.is_dashed()) == ([0, 0.05], True)


def test_a_ratio_has_a_log_axis_and_an_arrow_where_it_runs_off():
    plot = drawn(TableLine("north", ["2"], Interval(0.5, 900, 2)), scale="ratio")
    assert plot.get_xscale() == "log"
    assert list(plot.lines[0].get_xdata()) == [1, 1]
    assert [line.get_marker() for line in plot.lines][-2:] == ["s", ">"]


def test_an_unknown_difference_is_not_drawn_as_balanced():
    (figure,) = balance_plots(Balance([Difference("age", -0.4, 0.02), Difference("rare", 0.3, None)], "", 0.1))
    _, before, after = (list(line.get_xdata()) for line in figure.axes[0].lines)
    assert (before, after[0], math.isnan(after[1])) == ([0.4, 0.3], 0.02, True)


def test_saved_figures_keep_text_as_text_under_safe_names():
    name = r"$\oops{$ <b>&amp; ../x"
    page = Page(Report(count(counted(name, 50), counted("東京\x1b", 4))))
    files = page.plates.figure_files("svg")
    assert all(re.fullmatch(r"figure-\d\d-[a-z0-9-]+\.svg", file) for file, _ in files)
    assert {name, "東京"} <= set(ElementTree.fromstring(files[0][1]).itertext())
    assert page.plates.figure_files("svg") == files


def test_the_axis_reaches_every_estimate():
    lines = [TableLine("north", ["106"], Interval(80, 140, 106)), TableLine("south", ["0.01"], Interval(1e-9, 1, 0.01))]
    low, high = drawn(*lines, scale="ratio").get_xlim()
    assert 1e-3 < low < 0.01 and high > 140
    assert axis_for(lines, 30, "ratio").ends("ratio").endswith(" 140")
