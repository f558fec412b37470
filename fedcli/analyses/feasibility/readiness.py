"""Whether each site could run a trial: pass, caveat or fail, with the reasons. What noise leaves open is a caveat."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from datetime import date
from fractions import Fraction
from typing import Literal

from fedcli.analyses.base import GRADES, Grade, Graded, PooledAnalysis, Readiness
from fedcli.answers import SiteAnswer
from fedcli.report import numbers
from fedcli.report.findings import Findings
from fedcli.rows import Row
from fedcli.stats.statistic import NOTHING
from specs.analyses.feasibility import Feasibility, criteria
from specs.language.dates import QUIET, add_months
from specs.language.model import Not
from specs.language.readback.words import days, listed
from specs.language.structure import leaves, sets_named
from specs.protocol.counts import Bounds

PASSING_SHARE, FAILING_SHARE = Fraction(4, 5), Fraction(1, 2)
FRESH_MONTHS, STALE_MONTHS = 3, 6


def _counted(row: Row | None) -> Bounds:
    return (row and row.counted) or NOTHING


def has_somebody(row: Row | None) -> bool:
    """Whether a count is above 0, whatever its rounding or its noise."""
    return _counted(row).at_least > 0


def _has_nobody(row: Row | None) -> bool:
    """Noise can never show that."""
    return _counted(row) == NOTHING


def screening_days(found: Findings) -> dict[str, date]:
    """The day on which each site screened. A run of version 0.1.0 has none: its sites took the date asked for."""
    return {site: date.fromisoformat(day) for site in found.answered for day in found.items("screened", site)}


def judge_sites(kind: PooledAnalysis[Feasibility], counted_only: Container[str]) -> dict[str, Readiness]:
    """A site that is down, has not said yes or has only counted is left out: too little is known of it."""
    asked = (one for one in kind.answers if one.name not in counted_only)
    checks = {one.name: list(_checks(kind.found, kind.analysis, one, kind.first_release)) for one in asked}
    worst = {site: max((one.verdict for one in own), key=GRADES.index) for site, own in checks.items() if own}
    return {site: Readiness(grade, checks[site]) for site, grade in worst.items()}


def rules_out(site: Readiness) -> bool:
    """Whether it fails for want of patients or data. Stale data are no reason to think that it lacks patients."""
    return any(one.verdict == "fail" and one.check != "freshness" for one in site.checks)


def _checks(found: Findings, analysis: Feasibility, answer: SiteAnswer, strict: bool) -> Iterator[Graded]:
    """`strict` is for a kept run of version 0.1.0, which failed a site for what is now a caveat."""
    site = answer.name
    if answer.status == "cannot_answer":
        covers = answer.description and answer.description.covers
        too_early = covers and analysis.date_asked < covers[0] and not strict
        yield Graded("freshness" if too_early else "answer", "fail", answer.message or "It cannot answer.")
    elif eligible := found.row("persons", site):
        untested = found.row("untested", site)
        yield _patients(eligible, untested, analysis.assessed(found.names.study))
        yield from _concepts(found, site, has_somebody(eligible) or has_somebody(untested), strict)
        yield from _labs(found, site, strict)
        if analysis.outcome and (row := found.row("with_outcome", site)):
            outcome = found.names.subject(analysis.outcome)
            yield Graded(
                "outcome", _presence(row), f"In the past year {_persons(row)} recorded with {outcome}{_doubt(row)}."
            )
        if row := found.row("followed", site):
            what = f"were followed for {days(analysis.follow_up)}"
            yield _share("follow_up", row, "patients who were eligible earlier", what)
        yield from _freshness(found, analysis, answer)


def _patients(eligible: Row, untested: Row | None, assessed: str) -> Graded:
    """`assessed` says how many criteria the count rests on, if not all."""
    grade, text = _presence(eligible), f"{_persons(eligible).capitalize()} eligible{_doubt(eligible)}"
    if untested and (has_somebody(untested) or (not _has_nobody(untested) and grade == "fail")):
        more = numbers.count_in_words(untested)
        grade, text = "pass" if grade == "pass" else "caveat", f"{text}, and {more} more may be once tested"
    if assessed and grade != "fail":
        grade, text = "caveat", f"{text}, but on only {assessed}: the rest may rule them all out"
    return Graded("patients", grade, f"{text}.")


def _presence(row: Row) -> Grade:
    return "pass" if has_somebody(row) else "fail" if _has_nobody(row) else "caveat"


def _doubt(row: Row) -> str:
    return ", too few to tell from noise" * bool(row.count_sd and not has_somebody(row))


def _persons(row: Row) -> str:
    if (count := _counted(row)).exact and count.most in (0, 1):
        return "1 patient is" if count.most else "nobody is"
    return f"{numbers.count_in_words(row)} patients are"


def _subject(found: Findings, name: str) -> str:
    study = found.names.study
    sets = dict.fromkeys(one for leaf in leaves(study, study.events[name]) for one in leaf.concepts)
    return listed((found.names.concepts[one] for one in sets), "or") if sets else found.names.subject(name)


def _concepts(found: Findings, site: str, has_patients: bool, strict: bool) -> Iterator[Graded]:
    study = found.names.study
    wanted = study.cohort.replace(where=tuple(line for line in study.cohort.where if not isinstance(line, Not)))
    rows = found.items("recorded", site)
    nodes = criteria.criteria_nodes(study)
    sought = sets_named(study, *nodes)
    tests = {
        one
        for name in sought
        if criteria.is_test(study, name)
        for one in (name, *criteria.coded_sets(study, study.events[name]))
    }
    rare = {name: row for name, row in rows.items() if not has_somebody(row)}
    for name, row in rare.items():
        includes = name in criteria.coded_sets(study, wanted)
        effect = "" if includes else ", so its exclusion may remove too few"
        surely_rare = _has_nobody(row) or _counted(row).hidden
        fails = surely_rare and includes and not has_patients and (strict or name not in tests)
        reason = f"At the whole site, {_persons(row)} recorded with {_subject(found, name)}{_doubt(row)}{effect}."
        yield Graded("concepts", "fail" if fails else "caveat", reason)
    if rows and not rare:
        yield Graded("concepts", "pass", "Every concept set of the criteria is in use.")


def _labs(found: Findings, site: str, strict: bool) -> Iterator[Graded]:
    """The trial can do a test at screening, so the want of one is never more than a caveat."""
    checks = list(_results(found, site))
    worst: Grade = "fail" if strict else "caveat"
    yield from (replace(one, verdict=worst) if one.verdict == "fail" else one for one in checks)
    row = found.row("unconfirmed", site)
    if row and has_somebody(row) and any(one.verdict != "pass" for one in checks):
        count = numbers.count_in_words(row)
        yield Graded("labs", "caveat", f"Of the eligible, {count} lack a result, and a test may yet rule them out.")


def _results(found: Findings, site: str) -> Iterator[Graded]:
    for name, lab in criteria.labs(found.names.study).items():
        subject = _subject(found, name)
        if row := found.row("tested", site, item=name):
            yield _share("labs", row, "patients who meet the other criteria", f"have a result for {subject}")
        if (row := found.row("usable", site, item=name)) and row.among.at_least > 0:
            how = "in a known unit" if lab.field == "value" else "with its normal range"
            yield _share("labs", row, f"those tested for {subject}", f"have a plausible result {how}")


def _share(check: Literal["labs", "follow_up"], row: Row, among: str, what: str) -> Graded:
    """A share is graded only if its counts allow no other grade, whatever their rounding or their noise."""
    part, whole = _counted(row), row.among
    if whole.at_least <= 0:
        return Graded(check, "caveat", f"There are too few {among} to tell how many {what}.")

    def beyond(share: Fraction) -> Bounds:
        """A multiple of how far the part exceeds that share of the whole."""
        return part.scaled(share.denominator) + Bounds(-whole.most, -whole.least, whole.sd).scaled(share.numerator)

    passing, failing = beyond(PASSING_SHARE), beyond(FAILING_SHARE)
    grade: Grade = "pass" if passing.at_least >= 0 else "fail" if failing.at_most < 0 else "caveat"
    doubt = " With noise, that is not sure to be enough." * bool(part.sd and grade == "caveat" and passing.high >= 0)
    return Graded(check, grade, f"Of {among}, {numbers.point(row).replace('≤', 'at most ')} {what}.{doubt}")


def _freshness(found: Findings, analysis: Feasibility, answer: SiteAnswer) -> Iterator[Graded]:
    asked, rows = analysis.date_asked, found.items("seen", answer.name)
    day = screening_days(found).get(answer.name)
    release = f" (release {answer.description.release})" if answer.description else ""
    seen = [_counted(rows[month]) for month in criteria.month_labels(asked) if month in rows]
    # The records that count as being seen may stop before the site's others do.
    quiet = _months_quiet(seen) if len(seen) == criteria.MONTHS else None
    behind = next((n for n in range(criteria.MONTHS) if not day or add_months(asked, -n) <= day), criteria.MONTHS)
    if day and day > asked:
        yield Graded("freshness", "caveat", f"Its dates are shifted into the future, so their age is unknown{release}.")
    elif day and behind and behind >= (quiet or 0):
        gap = days((asked - day).days)
        yield Graded("freshness", _age(behind), f"The data end on {day}, {gap} before {asked}{release}.")
    elif quiet is None:
        yield Graded("freshness", "caveat", f"Too few patients were seen to tell how fresh the data are{release}.")
    else:
        age = f"about {quiet} month{'s' * (quiet > 1)} behind" if quiet else "up to date"
        yield Graded("freshness", _age(quiet), f"The data are {age}{release}.")
    if (
        day
        and not found.row("newly_eligible_per_month", answer.name)
        and not criteria.needs_hindsight(found.names.study)
    ):
        yield Graded("freshness", "caveat", "The data began too lately to tell how fast patients become eligible.")
    elif not day and quiet is not None and _months_quiet(seen[::-1]):
        yield Graded("freshness", "caveat", "The data began within the year, so long-standing patients look new.")


def _age(months: int) -> Grade:
    return "pass" if months <= FRESH_MONTHS else "caveat" if months <= STALE_MONTHS else "fail"


def _months_quiet(seen: Sequence[Bounds]) -> int | None:
    """How many of the first months are surely all but missing from the data. None if too many more may be."""
    least, most = max(one.at_least for one in seen), max(one.at_most for one in seen)
    if least <= 0:
        return None
    surely = next(n for n, one in enumerate(seen) if one.at_most * QUIET >= least)
    perhaps = next((n for n, one in enumerate(seen) if one.at_least * QUIET >= most), len(seen))
    return None if surely <= FRESH_MONTHS < perhaps else surely
