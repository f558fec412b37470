"""Whether each site could run a trial: pass, caveat or fail, with the reasons."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from fedcli.answers import SiteAnswer
from fedcli.pool.feasibility import months_behind
from fedcli.report import numbers
from fedcli.report.findings import Findings
from fedcli.rows import Row
from specs.counts import Bounds
from specs.model import Feasibility, Not
from specs.readback.words import days, listed
from specs.screening import MONTHS, coded_sets, labs, month_labels
from specs.structure import leaves

Grade = Literal["pass", "caveat", "fail"]
GRADES: tuple[Grade, ...] = ("pass", "caveat", "fail")
PASSING_SHARE, FAILING_SHARE = 0.8, 0.5
FRESH_MONTHS, STALE_MONTHS = 3, 6


@dataclass(frozen=True)
class Check:
    check: Literal["answer", "patients", "concepts", "labs", "outcome", "follow_up", "freshness"]
    verdict: Grade
    reason: str


@dataclass(frozen=True)
class Verdict:
    verdict: Grade  # the worst of its checks
    checks: list[Check]


def verdicts(found: Findings, analysis: Feasibility) -> dict[str, Verdict]:
    """A site that is down, or has not said yes, has none: nothing is known of it."""
    checks = {one.name: list(_checks(found, analysis, one)) for one in found.answers}
    return {site: Verdict(max((c.verdict for c in own), key=GRADES.index), own) for site, own in checks.items() if own}


def _checks(found: Findings, analysis: Feasibility, answer: SiteAnswer) -> Iterator[Check]:
    site = answer.name
    if answer.status == "cannot_answer":
        yield Check("answer", "fail", answer.message or "It cannot answer.")
    elif eligible := found.row("persons", site):
        grade = _presence(eligible)
        yield Check("patients", grade, f"{_persons(eligible).capitalize()} eligible.")
        yield from _concepts(found, site, eligible)
        yield from _labs(found, site)
        if analysis.outcome and (row := found.row("with_outcome", site)):
            outcome = found.names.subject(analysis.outcome)
            yield Check("outcome", _presence(row), f"In the past year {_persons(row)} recorded with {outcome}.")
        if row := found.row("followed", site):
            what = f"were followed for {days(analysis.follow_up)}"
            yield _share("follow_up", row, "patients who were eligible earlier", what)
        yield from _freshness(found, analysis, answer)


def _presence(row: Row) -> Grade:
    return "pass" if row.count_low else "caveat" if row.count_high else "fail"


def _persons(row: Row) -> str:
    if row.count_high in (0, 1) and row.count_low == row.count_high:
        return "1 patient is" if row.count_high else "nobody is"
    return f"{numbers.bounds_in_words(row.count_low, row.count_high)} patients are"


def _subject(found: Findings, name: str) -> str:
    study = found.names.study
    sets = dict.fromkeys(one for leaf in leaves(study, study.events[name]) for one in leaf.concepts)
    return listed((found.names.concepts[one] for one in sets), "or") if sets else found.names.subject(name)


def _concepts(found: Findings, site: str, eligible: Row) -> Iterator[Check]:
    study = found.names.study
    wanted = study.cohort.replace(where=tuple(line for line in study.cohort.where if not isinstance(line, Not)))
    rows = found.items("recorded", site)
    rare = {name: row for name, row in rows.items() if not row.count_low}
    for name, row in rare.items():
        includes = name in coded_sets(study, wanted)
        effect = "" if includes else ", so its exclusion may remove too few"
        grade: Grade = "fail" if includes and not eligible.count_low else "caveat"
        yield Check(
            "concepts", grade, f"At the whole site, {_persons(row)} recorded with {_subject(found, name)}{effect}."
        )
    if rows and not rare:
        yield Check("concepts", "pass", "Every concept set of the criteria is in use.")


def _labs(found: Findings, site: str) -> Iterator[Check]:
    for name, lab in labs(found.names.study).items():
        subject = _subject(found, name)
        if row := found.row("tested", site, item=name):
            yield _share("labs", row, "patients who meet the other criteria", f"have a result for {subject}")
        if (row := found.row("usable", site, item=name)) and row.denominator_low:
            how = "in a known unit" if lab.field == "value" else "with its normal range"
            yield _share("labs", row, f"those tested for {subject}", f"have a plausible result {how}")


def _share(check: Literal["labs", "follow_up"], row: Row, among: str, what: str) -> Check:
    """Where a count is hidden or rounded, the share is graded only if its whole range gets one grade."""
    if not (ends := numbers.allowed(row)):
        return Check(check, "caveat", f"There are too few {among} to tell how many {what}.")
    grade: Grade = "pass" if min(ends) >= PASSING_SHARE else "fail" if max(ends) < FAILING_SHARE else "caveat"
    return Check(check, grade, f"Of {among}, {numbers.point(row).replace('≤', 'at most ')} {what}.")


def _freshness(found: Findings, analysis: Feasibility, answer: SiteAnswer) -> Iterator[Check]:
    rows = found.items("seen", answer.name)
    if len(rows) < MONTHS:
        return
    seen = [Bounds(rows[month].count_low or 0, rows[month].count_high or 0) for month in month_labels(analysis)]
    release = f" (release {answer.description.release})" if answer.description else ""
    if not any(count.low for count in seen):
        yield Check("freshness", "caveat", f"Too few patients were seen to tell how fresh the data are{release}.")
        return
    behind = months_behind(seen)
    grade: Grade = "pass" if behind <= FRESH_MONTHS else "caveat" if behind <= STALE_MONTHS else "fail"
    age = f"about {behind} month{'s' * (behind > 1)} behind" if behind else "up to date"
    yield Check("freshness", grade, f"The data are {age}{release}.")
    if months_behind(seen[::-1]):
        yield Check("freshness", "caveat", "The data began within the year, so long-standing patients look new.")
