"""Sites of version 0.1.0 in today's runs, and that version's kept runs."""

import re
from dataclasses import replace
from datetime import date
from types import SimpleNamespace

import anyio
import pytest
from mcp.types import CallToolResult

from fedcli.analyses.base import kinds_of
from fedcli.answers import SiteAnswer
from fedcli.network.asking import check
from fedcli.outdated import unless_outdated
from fedcli.outdated.reading import THEN, reading_then
from fedcli.result import Origin
from fedcli.running import new_run, resumed
from fedcli.runs.store import keep_run, load_run
from specs import resolve
from specs.language.load import loads
from specs.language.readback import read_back
from specs.protocol.cells import Cell, to_arrow
from specs.protocol.counts import Bounds
from specs.protocol.messages import SOUND_DESIGNS, Disclosure, SiteDescription

COUNT = "{kind: count}"
RISK = "{kind: risk, outcome: stroke, days: [1, 365]}"
LENGTH = "{kind: distribution, variable: length}"
WASHOUT = "{kind: incidence, outcome: pneumonia, washout: 30}"
MORTALITY = "{kind: survival, outcome: death, days: [1, 365]}"
TRIAL = "{kind: feasibility}"
MATCHED = "{kind: compare, target: {sex: female}, comparator: {sex: male}, outcome: stroke, days: [1, 90], match: true}"


def study(analyses, cohort="entry: hypertension", more=""):
    return resolve(loads(f"version: 1\ncohort: {{{cohort}}}\nanalyses: [{analyses}]\n{more}"), date(2025, 1, 1))


def answer(name, kind="risk", upgraded=False, **counts):
    site = SiteDescription(
        name=name,
        version="0.2.0" if upgraded else "0.1.0",
        features=[SOUND_DESIGNS] * upgraded,
        disclosure=Disclosure(exact=True, min_cell=11, round_to=5, share_models=True),
        persons=(1000, 1000),
        release="2024",
        tables=[],
        has_hierarchy=True,
        has_units=True,
    )
    cells = [Cell(kind, quantity, {}, Bounds(n, n)) for quantity, n in counts.items()]
    return SiteAnswer(name, "ok", description=site, arrow=to_arrow(cells), cells=cells)


def risk_at(name, lost, upgraded=False):
    return answer(name, upgraded=upgraded, members=1000, cases=100, deaths=0, lost=lost)


def network(*answers):
    return SimpleNamespace(sites=answers, submit=lambda *_, only, **__: [one for one in answers if one.name in only])


def cases(run):
    return next(row.count_low for row in run.estimates if (row.measure, row.pooling) == ("risk", "common"))


@pytest.mark.parametrize(
    ("analysis", "cohort", "fault"),
    [
        (COUNT, "entry: hypertension", None),
        (LENGTH, "entry: metformin", "`length`"),
        (LENGTH, "entry: metformin, exit: {day: end}", None),
        (WASHOUT, "entry: hypertension", "`washout`"),
        ("{kind: incidence, outcome: pneumonia}", "entry: hypertension", None),
        (MORTALITY, "entry: hypertension", "survivors"),
        (MORTALITY, "entry: hypertension, exit: {day: 365}", None),
        (COUNT, "entry: death", "deaths after observation"),
        (COUNT, "entry: death, where: [{observed: {}}]", None),
        (MATCHED, "entry: hypertension", "defines the arms"),
        (TRIAL, "entry: everyone", "screens"),
    ],
)
def test_an_older_site_is_left_out_only_where_its_figure_is_wrong(analysis, cohort, fault):
    asked, old, new = study(analysis, cohort), answer("old", members=5), answer("new", upgraded=True, members=5)
    assert unless_outdated(asked, new) == new
    judged = unless_outdated(asked, old)
    if fault:
        assert (judged.status, judged.cells, judged.arrow) == ("refused", [], old.arrow)
        assert fault in judged.message and "upgrade site-agent" in judged.message
    else:
        assert judged == old


@pytest.mark.parametrize(
    ("analysis", "cohort", "status"), [(TRIAL, "entry: everyone", "refused"), (COUNT, "entry: death", "failed")]
)
def test_a_check_names_the_upgrade_where_the_spec_alone_tells(analysis, cohort, status):
    async def describe(_):
        return CallToolResult(content=[], structured_content=answer("old").description.model_dump(mode="json"))

    assert anyio.run(check, SimpleNamespace(name="old", call=describe), study(analysis, cohort)).status == status


def test_a_site_that_was_left_out_stays_out_when_it_repeats_its_answer():
    sites = network(risk_at("old", lost=300), risk_at("sound", lost=10), risk_at("new", lost=0, upgraded=True))
    run = new_run(sites, study(RISK), Origin(), False, None)
    assert ([one.status for one in run.answers], cases(run)) == (["refused", "ok", "ok"], 200)
    assert resumed(sites, run, ["old"], None) == run


def test_a_kept_run_of_the_first_release_stands_until_there_is_more_to_pool(tmp_path, monkeypatch):
    monkeypatch.setenv("FED_HOME", str(tmp_path))
    down = SiteAnswer("late", "unreachable", "It is down.")
    run = new_run(network(risk_at("old", lost=0), down), study(RISK), Origin(), False, None)
    keep_run(replace(run, answers=[risk_at("old", lost=300), down], first_release=True))
    kept = load_run("last")
    assert "`fed rerun` gives corrected ones" in kept.warnings[0]
    for late in (down, risk_at("late", lost=300)):
        same = resumed(network(late), kept, ["late"], None)
        assert (same.first_release, same.estimates, same.answers[0].status) == (True, kept.estimates, "ok")
        assert same.answers[1].status != "ok"
    keep_run(resumed(network(risk_at("late", lost=0, upgraded=True)), kept, ["late"], None))
    anew = load_run("last")
    assert (anew.first_release, [one.status for one in anew.answers], cases(anew)) == (False, ["refused", "ok"], 100)


def test_the_first_releases_runs_are_read_back_with_the_meanings_that_they_had():
    declared = "events: {dying: {entry: death}, users: {entry: metformin}}"
    steps = "{has: dying}, {has: users, ends: [0, 9]}"
    studies = [
        study(f"{RISK}, {LENGTH}, {WASHOUT}, {MORTALITY}, {MATCHED}", f"entry: metformin, where: [{steps}]", declared),
        study(COUNT, "entry: death"),
        study(RISK, "entry: inpatient_visit, exit: {day: end}"),
        study(COUNT, "entry: hba1c, where: [{value: {gt: 7, unit: '%'}}]"),
        study(TRIAL, "entry: everyone"),
    ]
    now, then = ("\n".join(read(one).text() for one in studies) for read in (read_back, reading_then))
    lines = [line.strip() for line in now.splitlines()]
    patterns = [*THEN, *(pattern for one in studies for kind in kinds_of(one) for pattern in kind.wording_then())]
    assert [pattern for pattern in patterns if not any(re.search(pattern, line) for line in lines)] == []
    for words in (
        "Those lost before the window closes stay in the risk's denominator.",
        "comes from a life table",
        "not at risk for 30 days after each record.",
        "length and end run to cohort exit",
        "female; calendar year.",
    ):
        assert words in then and words not in now
    assert not re.search(
        "Aalen|equal times|entry event itself|traced|observation on or before|end of a site's data", then
    )
