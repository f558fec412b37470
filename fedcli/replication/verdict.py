"""A run set beside the published study: each outcome's agreement, each site's feasibility, and every departure."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from fedcli.analyses.compare import PooledComparison
from fedcli.analyses.compare.answer import shown_ratios
from fedcli.analyses.compare.diagnostics import Diagnostic
from fedcli.analyses.compare.rows import ARMS
from fedcli.answers import SiteAnswer, described
from fedcli.documents.report import Report
from fedcli.replication import departures
from fedcli.replication.agreement import ENOUGH_POWER, Agreement, Power, Ratio, agreement, at_95, power
from fedcli.replication.departures import Departure
from fedcli.replication.plan import ReplicationPlan
from fedcli.replication.protocol import MEASURES, Published, StatedOutcome
from fedcli.report import numbers
from fedcli.report.caveats import STATUS_WORDS
from fedcli.report.findings import Findings
from fedcli.result import Result
from fedcli.rows import POOLED
from fedcli.stats.effects import information_for, least_evenness
from specs.language.readback.words import listed
from specs.protocol.counts import Bounds

Conclusion = Literal["agrees", "partly_agrees", "differs", "inconclusive", "not_estimable"]

_RARE = 0.1  # the risk up to which odds, risk and hazard ratios are taken to be alike


@dataclass(frozen=True)
class ComparedOutcome:
    stated: StatedOutcome
    key: str  # of its event set
    name: str
    measure: str  # the replication's
    published: Ratio
    replicated: Ratio | None
    limits: tuple[float | None, float | None]  # of its interval, which hidden counts can leave without an estimate
    persons: dict[str, Bounds | None]  # by arm
    events: dict[str, Bounds | None]
    agreement: Agreement | None
    power: Power  # for the published estimate
    needed_power: Power  # for the effect by which the replication is judged large enough
    reservations: list[str]  # why it cannot read as agreeing

    @property
    def verdict(self) -> Conclusion:
        if not (met := self.agreement):
            return "not_estimable"
        if not met.within_chance:
            return "differs"
        if self.reservations or not (met.significance or met.estimate):
            return "inconclusive"
        return "agrees" if met.significance and met.estimate else "partly_agrees"


@dataclass(frozen=True)
class SiteSuitability:
    site: str
    verdict: Literal["pass", "caveat", "fail"] | None  # none for a site that is down, or has not said yes
    reasons: list[str]


@dataclass(frozen=True)
class Replication:
    plan: ReplicationPlan
    report: Report
    outcomes: list[ComparedOutcome]
    feasibility: list[SiteSuitability]
    diagnostics: list[Diagnostic]
    departures: list[Departure]

    @property
    def result(self) -> Result:
        return self.report.result


def judge(plan: ReplicationPlan, result: Result) -> Replication:
    report = Report(result)
    comparison = report.analyses[plan.analysis.label]
    assert isinstance(comparison, PooledComparison)
    found = comparison.found
    diagnostics = comparison.diagnostics if found.answered else []
    outcomes = [
        _compared(plan, stated, key, found.within(outcome=key), diagnostics)
        for stated, key in zip(plan.protocol.outcomes, plan.analysis.outcome, strict=True)
    ]
    sites = [_feasibility(answer, found, outcomes) for answer in result.answers]
    every = [*plan.departures, *_of_measures(plan, result, outcomes), *departures.of_sites(result.answers)]
    every += [
        Departure("diagnostics", f"The {check.name} diagnostic failed: {check.text}", "run", serious=True)
        for check in diagnostics
        if check.verdict == "failed"
    ]
    return Replication(plan, report, outcomes, sites, diagnostics, every)


def _by_arm(found: Findings, measure: str, site: str = POOLED) -> dict[str, Bounds | None]:
    arms = {arm: found.within(arm=arm) for arm in ARMS}
    rows = {arm: own.common(measure) if site == POOLED else own.row(measure, site) for arm, own in arms.items()}
    return {arm: row.counted if row else None for arm, row in rows.items()}


def _counts(found: Findings, site: str) -> tuple[Bounds, Bounds, Bounds] | None:
    """The events, and the persons of each arm."""
    events, persons = ([one for one in _by_arm(found, m, site).values() if one] for m in ("rate", "at_risk"))
    return (events[0] + events[1], persons[0], persons[1]) if len(events) == len(persons) == len(ARMS) else None


def _informing(found: Findings, site: str, counts: tuple[Bounds, Bounds, Bounds]) -> tuple[Bounds, Bounds, Bounds]:
    """A site's counts, with the events scaled down as far as its `mdrr` shows that follow-up was unequal."""
    events, first, second = counts
    row = found.row("mdrr", site)
    if not (row and events.low and first.low and second.low):
        return counts
    if row.estimate is None:
        return Bounds(0, events.high), first, second
    share = information_for(row.estimate) / (events.low * least_evenness(first, second))
    return events.scaled(min(share, 1)), first, second


def _compared(
    plan: ReplicationPlan, stated: StatedOutcome, key: str, found: Findings, diagnostics: list[Diagnostic]
) -> ComparedOutcome:
    theirs, ours = plan.protocol.estimand.measure, shown_ratios(found)
    measure = "rate_ratio" if theirs == "rate_ratio" and theirs in ours else ours[0]
    published, row = at_95(stated.published), found.row(measure)
    replicated = (
        Ratio(row.estimate, row.ci_low, row.ci_high) if row and row.estimate and row.ci_low and row.ci_high else None
    )
    sites = [_informing(found, site, counts) for site in found.answered if (counts := _counts(found, site))]
    needed = power(published.effect_to_detect, sites)
    reservations = []
    if sites and needed.low < ENOUGH_POWER:
        how = "is" if needed.high < ENOUGH_POWER else "may be"
        reservations.append(f"it {how} underpowered ({percents(needed)} for a ratio of {numbers.ratio(needed.ratio)})")
    if failed := [check.name for check in diagnostics if check.verdict == "failed" and key in check.outcomes]:
        reservations.append(f"the {listed(failed)} diagnostic{'s' * (len(failed) > 1)} failed")
    persons, events = _by_arm(found, "at_risk"), _by_arm(found, "rate")
    if theirs in ("odds_ratio", "risk_ratio") and _is_common(stated.published, persons, events):
        reservations.append(f"the outcome is too common for a {MEASURES[measure]} to stand for the {MEASURES[theirs]}")
    if published.lopsided:
        reservations.append("the published interval is lopsided, and may be miscopied")
    if plan.immortal_time:
        reservations.append("the design may have immortal time")
    if topics := list(dict.fromkeys(one.topic for one in plan.departures if one.serious)):
        reservations.append(f"part of the {listed(topics)} could not be applied")
    return ComparedOutcome(
        stated,
        key,
        stated.name or found.names.subject(key),
        measure,
        published,
        replicated,
        (row.ci_low, row.ci_high) if row else (None, None),
        persons,
        events,
        agreement(published, replicated) if replicated else None,
        power(published.estimate, sites),
        needed,
        reservations,
    )


def _is_common(published: Published, persons: dict[str, Bounds | None], events: dict[str, Bounds | None]) -> bool:
    """Whether the outcome's risk is surely over `_RARE` in an arm of either study."""
    arms = [(cases.low, whole.high) for arm in ARMS if (cases := events[arm]) and (whole := persons[arm])]
    if published.events and published.persons:
        arms += [(cases, getattr(published.persons, arm)) for arm, cases in published.events]
    return any(cases > _RARE * whole for cases, whole in arms)


def percents(found: Power) -> str:
    """A power as percentages, rounded down so that too little power never reads as 80%."""
    return " to ".join(dict.fromkeys(f"{min(int(end * 100), 99)}%" for end in (found.low, found.high)))


def _of_measures(plan: ReplicationPlan, result: Result, outcomes: list[ComparedOutcome]) -> Iterator[Departure]:
    unshared = [name for name, site in described(result.answers).items() if not site.disclosure.share_models]
    for measure in dict.fromkeys(one.measure for one in outcomes if result.exit_code != 1):
        named = [one.name for one in outcomes if one.measure == measure]
        yield from departures.of_measure(plan.protocol.estimand.measure, measure, named, unshared)


def _feasibility(answer: SiteAnswer, found: Findings, outcomes: list[ComparedOutcome]) -> SiteSuitability:
    if answer.status != "ok":
        reason = STATUS_WORDS[answer.status].capitalize() + (f": {answer.message}" if answer.message else ".")
        return SiteSuitability(answer.name, "fail" if answer.status == "cannot_answer" else None, [reason])
    reasons, possible, certain = [], [], []
    for outcome in outcomes:
        if not (counts := _counts(found.within(outcome=outcome.key), answer.name)):
            reasons.append(f"It sent no counts for {outcome.name}.")
            certain.append(False)
            continue
        of = f" for {outcome.name}" * (len(outcomes) > 1)
        events, first, second = (numbers.released(one, in_words=True) for one in counts)
        reasons.append(f"Persons{of}: {first} against {second}; cases: {events}.")
        possible.append(all(one.high for one in counts))
        certain.append(all(one.low for one in counts))
    verdict: Literal["pass", "caveat", "fail"] = "pass" if all(certain) and not answer.warnings else "caveat"
    if answer.warnings:
        reasons.append("Its warnings are among the departures.")
    return SiteSuitability(answer.name, verdict if any(possible) else "fail", reasons)
