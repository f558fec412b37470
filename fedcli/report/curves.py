"""The answers, tables and plots of `risk` and `survival`."""

from collections.abc import Iterator

from fedcli.report import numbers
from fedcli.report.blocks import Block, Curve, Line, Series, Table
from fedcli.report.breakdowns import overall_and_strata, share_by_site
from fedcli.report.findings import Findings
from fedcli.report.forest import curve_points, mark
from fedcli.report.sentences import estimate_in_words
from specs.model import (
    Risk,
    Survival,
)
from specs.readback.words import MEMBER, window


def risk_answer(found: Findings, analysis: Risk) -> str:
    subject = f"the risk of {found.names.subject(analysis.outcome)} {window(analysis.days, MEMBER)}"
    return estimate_in_words(subject, found.row("risk"))


def survival_answer(found: Findings, analysis: Survival) -> str:
    subject = f"the cumulative incidence of {found.names.subject(analysis.outcome)} by day {analysis.at[-1]:,}"
    return estimate_in_words(subject, found.row("cumulative_incidence", item=str(analysis.at[-1])))


def risk_blocks(found: Findings, analysis: Risk) -> Iterator[Block]:
    yield from overall_and_strata(found, "risk", ["Cases", "At risk", "Risk (95% CI)"])
    yield from share_by_site(found, "lost_early", "Lost before the window closed")


def survival_blocks(found: Findings, analysis: Survival) -> Iterator[Block]:
    measure, last = "cumulative_incidence", analysis.at[-1]
    days = {day: row for day in analysis.at if (row := found.common(measure, item=str(day)))}
    if points := curve_points(days, analysis.days[0]):
        yield Curve([Series(points)], "Cumulative incidence, common effect", "share", joined=True)
    lines = [Line(f"{day:,}", [numbers.count(row), numbers.with_interval(row)], mark(row)) for day, row in days.items()]
    yield Table(["By day", "Cases", "Incidence (95% CI)"], lines, scale="share")
    yield from overall_and_strata(found, measure, ["Cases", "At risk", f"By day {last:,}"], item=str(last))
    yield from share_by_site(found, "lost_early", "Lost to follow-up")
