"""Results made from hand-written cells by the real pooling."""

import datetime
import io
from pathlib import Path

from rich.console import Console

from fedcli.answers import SiteAnswer
from fedcli.documents.document import document
from fedcli.documents.report import Report
from fedcli.estimates import estimate
from fedcli.report.terminal import render
from fedcli.reported import ReportedResult
from specs import resolve
from specs.language.load import parse
from specs.protocol.cells import Cell
from specs.protocol.counts import Bounds
from specs.protocol.messages import Disclosure, SiteDescription

CASES = Path(__file__).parents[2] / "cases"


def rounded(n):
    return Bounds(0, 10) if n <= 10 else Bounds((n - 1) // 5 * 5 + 1, (n - 1) // 5 * 5 + 5)


def site(name, analysis, counts, exact=False, **more):
    """`counts` holds (quantity, stratum, persons), and may add a sum."""
    gate = (lambda n: Bounds(n, n)) if exact else rounded
    cells = [Cell(analysis, q, s, gate(n), *(Bounds(x, x) for x in total)) for q, s, n, *total in counts]
    cells += [Cell("attrition", "remaining", {"step": step}, cells[0].persons) for step in "12"]
    description = SiteDescription(
        name=name,
        version="0.1.0",
        features=[],
        disclosure=Disclosure(exact=exact, min_cell=11, round_to=5, share_models=exact),
        release="2024-01-31",
        persons=(996, 1000),
        tables=["condition"],
        has_hierarchy=True,
        has_units=True,
    )
    return SiteAnswer(name, "ok", description=description, cells=cells, **more)


def result(analysis, answers, **spec):
    data = {
        "version": 1,
        "concepts": {"stroke": {"include": [381316]}},
        "events": {"visit": {"table": "visit"}, "stroke": {"table": "condition", "concepts": "stroke"}},
        "cohort": {"entry": "visit"},
        "analyses": [analysis],
    }
    study = resolve(parse(data | spec), datetime.date(2024, 6, 30))
    pooled = estimate(study, answers)
    return ReportedResult("run", study, answers, pooled.rows, pooled.warnings)


def count(*answers, **spec):
    return result({"kind": "count"}, list(answers), **spec)


def counted(name, persons, **more):
    return site(name, "count", [("members", {}, persons)], **more)


def risk(counts, *others):
    answers = [
        site(name, "risk", [("members", {}, n), ("cases", {}, cases), ("lost", {}, n // 10)])
        for name, (cases, n) in counts.items()
    ]
    return result({"kind": "risk", "outcome": "stroke", "days": [1, 60]}, [*answers, *others])


def incidence():
    """20 events in 730,500 person-days."""
    answer = site("north", "incidence", [("members", {}, 900, 730_500), ("cases", {}, 20)], exact=True)
    return result({"kind": "incidence", "outcome": "stroke"}, [answer])


def shown(result, width=80):
    return render(document(Report(result)), Console(file=io.StringIO(), width=width))


def line_of(text, start):
    return next(line for line in text.splitlines() if line.startswith(start))
