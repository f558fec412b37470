"""A feasibility count: where the patients are, which criterion loses them, and whether each site could take part."""

import math
from collections.abc import Callable, Iterator

from fedcli.analyses.base import GRADES, PooledAnalysis, Readiness
from fedcli.analyses.feasibility.readiness import has_somebody, rules_out, screening_days
from fedcli.report import numbers
from fedcli.report.blocks import Block, Glossary, Paragraph, TableBlock, TableLine, aside
from fedcli.report.findings import Findings
from fedcli.report.forest import absent, bar
from fedcli.rows import POOLED, Row
from specs.analyses.feasibility import Feasibility
from specs.language.readback.words import listed

_VERBS = {"pass": ("passes", "pass"), "caveat": ("has caveats", "have caveats"), "fail": ("fails", "fail")}


def feasibility_answer(found: Findings, analysis: Feasibility, judged: dict[str, Readiness]) -> str:
    if not (row := found.row("persons")):
        return "there is no count"
    assessed = analysis.assessed(found.names.study)
    count = numbers.count_in_words(row)
    if assessed and count != "0":  # a range gives its upper end
        count = f"at most {count.rpartition(' to ')[2].removeprefix('at most ')}"
    text = f"{count} {'patient is' if count in ('1', 'at most 1') else 'patients are'}"
    text += f" eligible {_when(found, analysis)}" + f", on {assessed}" * bool(assessed)
    if (pace := found.row("newly_eligible_per_month")) and pace.estimate:
        monthly = f"{pace.estimate:,.0f}" if pace.estimate >= 2 else f"{pace.estimate:.1f}"
        text += (
            f". At most about {monthly} more join them each month"
            if assessed
            else f", and about {monthly} more become so each month"
        )
    if months := found.row("months_to_target"):
        text += f". The target of {analysis.target:,} {_outlook(months)}"
        if pace and pace.count_sd and months.estimate:
            text += f" (95% interval {_span(months).replace('–', ' to ')})"
        text += " at best, if all of them met the other criteria" * bool(assessed)
    if (untested := found.row("untested")) and has_somebody(untested):
        text += f". Another {numbers.count_in_words(untested).removeprefix('about ')} may be eligible once tested"
    if not judged:
        return text
    graded = {grade: [site for site, one in judged.items() if one.verdict == grade] for grade in GRADES}
    parts = [
        f"{listed(sites) if len(sites) < 4 else f'{len(sites)} sites'} {_VERBS[grade][len(sites) > 1]}"
        for grade, sites in graded.items()
        if sites
    ]
    lead = "Site checks"
    if all(map(rules_out, judged.values())):
        lead = "Not feasible" if len(judged) == len(found.answers) else "Not feasible at the sites that answered"
    return f"{text}. {lead}: {'; '.join(parts)}"


def _when(found: Findings, analysis: Feasibility) -> str:
    days, asked = screening_days(found), analysis.date_asked
    if set(days.values()) <= {asked}:
        return f"on {asked}"
    first, last = min(days.values()), max(days.values())
    if first == last:
        return f"on {last}, when the data end"
    each = ", ".join(f"{site} {day}" for site, day in days.items()) if len(days) < 4 else f"{first} to {last}"
    return f"{f'on {asked} or ' * (asked in days.values())}when each site's data end ({each})"


def _outlook(months: Row) -> str:
    if months.estimate == 0:
        return f"{'could' if months.ci_high == 0 else 'might just'} be met from those eligible now"
    if months.estimate is not None:
        return f"would take about {_whole(months.estimate)} month{'s' * (months.estimate > 1)}"
    if months.ci_low:
        return f"would take at least {_whole(months.ci_low)} month{'s' * (months.ci_low > 1)}"
    return "may or may not be within reach, since the counts are too small to tell"


def _whole(months: float) -> str:
    return f"{math.ceil(months):,}"


def feasibility_blocks(kind: PooledAnalysis[Feasibility], judged: dict[str, Readiness]) -> Iterator[Block]:
    found, analysis = kind.found, kind.analysis
    yield from _sites(found, analysis, judged)
    yield from _not_assessed(analysis)
    yield from _left_out(found, kind.label)
    yield from _by_month(found)
    if judged:
        yield Paragraph("Could each site take part?", "heading")
        yield Glossary({site: _reasons(one) for site, one in judged.items()})


def _not_assessed(analysis: Feasibility) -> Iterator[Block]:
    parts = [one for one in analysis.not_assessed if one.kept]
    whole = [one for one in analysis.not_assessed if not one.kept]
    for title, lines in (("Assessed in part", parts), ("Not assessed", whole)):
        if lines:
            yield Paragraph(title, "heading")
        for one in lines:
            yield Paragraph(one.words, "bullet")


def _reasons(verdict: Readiness) -> list[str]:
    worst_first = sorted(verdict.checks, key=lambda check: -GRADES.index(check.verdict))
    return [f"{check.verdict.capitalize()}: {check.reason}" for check in worst_first]


def _sites(found: Findings, analysis: Feasibility, judged: dict[str, Readiness]) -> Iterator[Block]:
    days = screening_days(found)
    dated = ["Screened on"] * (not set(days.values()) <= {analysis.date_asked})
    whole = any(row.measure not in ("persons", "screened") for row in found.rows)
    months = [f"Months to {analysis.target:,}"] if analysis.target else []
    columns = ["Site", *dated, "At most" if analysis.not_assessed else "Eligible"]
    columns += ["New a month", *months, "Verdict"] if whole else []

    def cells(site: str) -> list[str]:
        shown = [numbers.count(found.row("persons", site)), _pace(found.row("newly_eligible_per_month", site))]
        months = [_months(found.row("months_to_target", site))] if analysis.target else []
        day = [str(days.get(site, ""))] if dated else []
        return [*day, *shown, *months, judged[site].verdict if site in judged else ""][: len(columns) - 1]

    lines = [TableLine(one.name, cells(one.name)) if one.status == "ok" else absent(one) for one in found.answers]
    yield TableBlock(columns, [*lines, TableLine("Pooled", cells(POOLED), role="headline")])
    if analysis.target and whole:
        again = " They allow for patients who become eligible again." * bool(days and found.row("months_to_target"))
        yield aside(f"A site's months are for it alone to reach the whole target, with a 95% interval.{again}")


def _pace(row: Row | None) -> str:
    if row is None or not row.denominator_low:
        return numbers.NOTHING
    if row.count_sd:
        limits = f"{row.ci_low or 0:,.1f}–{row.ci_high or 0:,.1f}"
        return limits if row.estimate is None else f"{row.estimate:,.1f} ({limits})"
    if row.estimate is not None:
        return numbers.figure(row.estimate)
    low, high = ((count or 0) / row.denominator_low for count in (row.count_low, row.count_high))
    return numbers.span(low, high, "number") if low else f"≤{numbers.figure(high)}"


def _months(row: Row | None) -> str:
    if row is None:
        return numbers.NOTHING
    if row.ci_high == 0:
        return "0"
    return _span(row) if row.estimate is None else f"{_whole(row.estimate)} ({_span(row)})"


def _span(months: Row) -> str:
    if months.ci_high is None:
        return f"{_whole(months.ci_low)} or more" if months.ci_low else "unknown"
    return f"{math.floor(months.ci_low or 0):,}–{_whole(months.ci_high)}"


def _left_out(found: Findings, label: Callable[[Row], str | None]) -> Iterator[Block]:
    """How many would be eligible without each criterion. The one that loses most comes first."""
    rows = sorted(found.items("persons_without").items(), key=lambda pair: -(pair[1].count or pair[1].count_low or 0))
    sites = [POOLED, *(found.answered if len(found.answered) > 1 else [])]
    lines = []
    for step, row in rows:
        counts = [_without(found.row("persons_without", site, item=step)) for site in sites]
        lines.append(TableLine(f"{step}. {label(row)}", counts))
    if lines:
        lines.append(TableLine("None", [numbers.count(found.row("persons", site)) for site in sites], role="pooled"))
        yield TableBlock(["Left out", "All sites", *sites[1:]], lines, "Eligible with one criterion left out")


def _without(row: Row | None) -> str:
    """Its range stops at the eligible, so it is shown by its ends where a ± would reach below 0."""
    if row and row.count_low and 2 * (row.count or math.inf) <= (row.count_high or 0):
        return numbers.bounds(row.count_low, row.count_high)
    return numbers.count(row)


def _by_month(found: Findings) -> Iterator[Block]:
    months = found.items("newly_eligible")
    if any(map(has_somebody, months.values())):
        lines = [TableLine(month, [numbers.count(row)], bar(row)) for month, row in months.items()]
        yield TableBlock(["Month", "All sites"], lines, "Newly eligible")
        if any(row.measure == "newly_eligible" and row.stratum["month"] not in months for row in found.rows):
            yield aside("These are the months that every site has. Each site's pace is of its own year.")
