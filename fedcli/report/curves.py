"""The answers, tables and plots of `risk` and `survival`."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace

from fedcli.report import numbers
from fedcli.report.blocks import Block, Curve, Line, Paragraph, Series, Table
from fedcli.report.breakdowns import overall_and_strata, share_by_site
from fedcli.report.findings import Findings
from fedcli.report.forest import by_stratum, cases_and_estimate, curve_points, mark
from fedcli.report.sentences import estimate_in_words
from fedcli.rows import Row
from specs.analyses.risk import Risk
from specs.analyses.survival import Survival
from specs.language.readback.words import MEMBER, listed, window

CURVE = "cumulative_incidence"
_COLUMNS = ["Cases", "At risk", "Risk (95% CI)"]


def as_curve(row: Row) -> Row:
    """A risk that allows for loss is no plain share, so it must not be shown as the range that its counts allow."""
    return replace(row, measure=row.measure.replace("risk", CURVE))


def risk_answer(found: Findings, analysis: Risk) -> str:
    subject = f"the risk of {found.names.subject(analysis.outcome)} {window(analysis.days, MEMBER)}"
    if found.row("crude_risk"):
        return _by_day(found, f"{subject}, allowing for those lost to follow-up,", found.row("risk"))
    return estimate_in_words(
        subject + ", for as long as each was followed," * (analysis.days[1] is None), found.row("risk")
    )


def survival_answer(found: Findings, analysis: Survival) -> str:
    subject, rows = f"the cumulative incidence of {found.names.subject(analysis.outcome)}", found.items(CURVE)
    last = analysis.at[-1]
    text = _by_day(found, f"{subject} by day {last:,}", rows.get(str(last)))
    known = [day for day in analysis.at if str(day) in rows and rows[str(day)].estimate is not None]
    if known and known[-1] != last:
        text += "; " + _by_day(found, f"by day {known[-1]:,} it", rows[str(known[-1])])
    return text


def _by_day(found: Findings, subject: str, row: Row | None) -> str:
    if row is None or not row.denominator_high:
        return estimate_in_words(subject, row)
    sites = [one for one in found.rows if (one.measure, one.stratum) == (row.measure, row.stratum) and not one.pooling]
    if row.estimate is not None:
        left_out = [one.site for one in sites if one.denominator_high and one.site not in (row.sites_used or ())]
        without = f", without {listed(left_out)}, where follow-up is too short" if left_out else ""
        return estimate_in_words(subject, row) + without
    # A site that shows its counts and has no estimate lacks the follow-up.
    unknown = [one for one in sites if one.estimate is None and one.denominator_high]
    if short := [one.site for one in unknown if one.denominator_low and not numbers.is_hidden(one)]:
        where = f" at {listed(short)}" * (len(sites) > 1)
        return f"{subject} cannot be estimated: nobody{where} is known to be followed that long"
    if sum(one.estimate is not None for one in sites) > 1:
        return f"{subject} cannot be estimated: at some site nobody is known to be followed that long"
    return estimate_in_words(subject, row)


def risk_blocks(found: Findings, analysis: Risk) -> Iterator[Block]:
    for in_strata in (False, True):
        part = copy(found)
        part.rows = [row for row in found.rows if row.stratum.keys().isdisjoint(found.keys) != in_strata]
        if lost := any(row.measure == "crude_risk" for row in part.rows):
            part.rows = list(map(as_curve, part.rows))
        blocks = by_stratum if in_strata else overall_and_strata
        yield from blocks(part.within(), CURVE if lost else "risk", _COLUMNS, cases_and_estimate)
        if lost:
            which = "A stratum's risk allows" if in_strata else "These risks allow"
            yield Paragraph(f"{which} for loss to follow-up, where that may be over 5% at some site.", "aside")
    yield from share_by_site(found, "crude_risk", "Cases seen, as a plain share")
    yield from share_by_site(found, "lost_early", "Lost before the window closed")


def survival_blocks(found: Findings, analysis: Survival) -> Iterator[Block]:
    measure, last = CURVE, analysis.at[-1]
    days = {day: row for day in analysis.at if (row := found.common(measure, item=str(day)))}
    if points := curve_points(days, analysis.days[0]):
        yield Curve([Series(points)], "Cumulative incidence, common effect", "share", joined=True)
    lines = [Line(f"{day:,}", [numbers.count(row), numbers.with_interval(row)], mark(row)) for day, row in days.items()]
    yield Table(["By day", "Cases", "Incidence (95% CI)"], lines, scale="share")
    yield from overall_and_strata(found, measure, ["Cases", "At risk", f"By day {last:,}"], item=str(last))
    yield from share_by_site(found, "lost_early", "Lost to follow-up")
