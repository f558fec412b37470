"""A replication as the sections that the terminal and the HTML page draw."""

import math
from collections.abc import Iterator

from fedcli.analyses.compare.answer import why_absent
from fedcli.analyses.compare.rows import ARMS
from fedcli.documents.document import reading_section
from fedcli.replication.agreement import Ratio, agreement
from fedcli.replication.protocol import MEASURES, PerArm
from fedcli.replication.verdict import ComparedOutcome, Replication, percents
from fedcli.report import numbers
from fedcli.report.blocks import Block, Glossary, Interval, Paragraph, Section, TableBlock, TableLine
from fedcli.report.forest import mark, site_lines
from specs.language.readback.words import capital, listed
from specs.protocol.counts import Bounds

_OPENINGS = {
    "agrees": "the replication agrees with the published result",
    "partly_agrees": "the replication partly agrees with the published result",
    "differs": "the replication differs from the published result by more than chance explains",
    "inconclusive": "the replication is inconclusive",
}
_ORIGINS = {"declared": "Declared", "assumed": "Assumed", "design": "In design", "run": "In the run"}
_REVERSED = " The inverse of the published ratio would fit, so check that the paper's reference arm is the comparator."
_NO_IMMORTAL_TIME = "None found: eligibility and treatment are settled by the day on which follow-up starts."


def answers(replication: Replication) -> list[str]:
    result = replication.result
    if result.exit_code == 1:
        return replication.report.headlines if result.held else ["No site answered, so nothing was replicated."]
    said = [_answer(one, replication) for one in replication.outcomes]
    if not all(one.replicated for one in replication.outcomes):
        said += replication.report.headlines
    if any(check.name == "balance" and check.verdict == "unknown" for check in replication.diagnostics):
        said.append("Whether the arms are alike could not be checked.")
    if result.exit_code:
        answered = sum(answer.status == "ok" for answer in result.answers)
        said.append(f"Only {answered} of the {len(result.answers)} sites answered.")
    if count := len(replication.departures):
        said.append(f"Read this with the {count} departure{'s' * (count > 1)} from the original.")
    return said + ["The demo's patients are synthetic, so this says nothing about the published study."] * result.demo


def _answer(one: ComparedOutcome, replication: Replication) -> str:
    published = f"a published {MEASURES[replication.plan.protocol.estimand.measure]} of {_in_words(one.published)}"
    if not (one.replicated and one.agreement):
        also = f" Also, {listed(one.reservations)}." if one.reservations else ""
        low, high = one.limits
        holds = (low or 0) <= one.published.estimate <= (high or math.inf)
        interval = f" The replicated interval {'holds' if holds else 'excludes'} that figure." * any(one.limits)
        return f"For {one.name}, there is no estimate to set against {published}.{interval}{also}"
    text = f"For {one.name}, {_OPENINGS[one.verdict]}: its {MEASURES[one.measure]} is {_in_words(one.replicated)}"
    text += f", against {published}."
    if one.verdict != "differs":
        misses = ["its estimate lies outside the published interval"] * (not one.agreement.estimate)
        misses += ["the two differ in statistical significance"] * (not one.agreement.significance)
        if doubts := [*misses, *one.reservations]:
            text += f" Chance could explain the difference, but {listed(doubts)}."
    elif one.reservations:
        text += f" Also, {listed(one.reservations)}."
    if one.verdict == "differs" and not one.agreement.direction:
        text += _REVERSED * agreement(one.published.inverse, one.replicated).within_chance
    return text


def _in_words(ratio: Ratio) -> str:
    return f"{numbers.ratio(ratio.estimate)} (95% CI {numbers.ratio(ratio.ci_low)} to {numbers.ratio(ratio.ci_high)})"


def _cell(ratio: Ratio) -> str:
    return f"{numbers.ratio(ratio.estimate)} ({numbers.span(ratio.ci_low, ratio.ci_high, 'ratio')})"


def sections(replication: Replication) -> list[Section]:
    """What a replication adds to its run's own report."""
    plan, protocol = replication.plan, replication.plan.protocol
    sides = [block for one in replication.outcomes for block in _side_by_side(one, replication)]
    original = {"Citation": [protocol.citation], "Figures": [protocol.source or "Their source is not stated."]}
    original["Terms"] = [f"{text}: {meaning}." for text, meaning in plan.concepts.items()]
    by_origin = {
        title: [one.text for one in replication.departures if one.origin == origin]
        for origin, title in _ORIGINS.items()
    }
    departures = {title: texts for title, texts in by_origin.items() if texts}
    return [
        Section("Published and replicated", sides),
        Section("Departures from the original", [Glossary(departures) if departures else Paragraph("None is known.")]),
        Section("Checks", list(_checks(replication))),
        Section("The published study", [Glossary(original)]),
    ]


def terminal_sections(replication: Replication) -> list[Section]:
    result, said = replication.result, [one.text for one in replication.departures] + replication.plan.immortal_time
    opening: list[Block] = [Paragraph(result.study.title or "", "aside")]
    caveats: list[Block] = [
        Paragraph(warning, "bullet") for warning in replication.report.warnings if not any(map(warning.endswith, said))
    ]
    if result.exit_code != 1 and not result.not_kept:
        caveats.append(Paragraph(f"For Table 1, attrition and curves: fed show {result.run_id}", "bullet"))
    return [
        Section("", opening + [Paragraph(text, "answer") for text in answers(replication)]),
        *sections(replication),
        reading_section(replication.report.reading, "How the protocol was read", brief=True),
        Section("Caveats", caveats),
    ]


def _side_by_side(one: ComparedOutcome, replication: Replication) -> Iterator[Block]:
    found = replication.report.analyses[replication.plan.analysis.label].found.within(outcome=one.key)
    arms, stated, theirs = replication.plan.analysis.arm_names(found.names), one.stated.published, one.published
    measures = MEASURES[replication.plan.protocol.estimand.measure], MEASURES[one.measure]
    yield Paragraph(capital(one.name), "heading")
    lines = [
        TableLine("Published", [_cell(theirs)], Interval(theirs.ci_low, theirs.ci_high, theirs.estimate), "pooled")
    ]
    if row := found.row(one.measure):
        label = "Replicated" + " (random effects)" * (row.pooling == "random")
        lines.append(TableLine(label, [numbers.with_interval(row)], mark(row), "headline"))
    else:
        lines.append(TableLine("Replicated", note="no estimate", role="no_data"))
    if len(found.answers) > 1:
        lines += site_lines(found, one.measure, lambda row: [numbers.with_interval(row)], lack=why_absent(one.measure))
    alike = measures[0] == measures[1] or not row
    caption = capital(measures[0]) if alike else f"Published {measures[0]} and replicated {measures[1]}"
    yield TableBlock(
        ["Study", "Ratio (95% CI)"], lines, f"{caption}, {arms['target']} over {arms['comparator']}", "ratio"
    )
    counts = [
        TableLine(f"{what}, {arms[arm]}", [_stated(published, arm), _count(replicated[arm])])
        for what, published, replicated in (
            ("Persons", stated.persons, one.persons),
            ("Cases", stated.events, one.events),
        )
        for arm in ARMS
    ]
    yield TableBlock(["Counts", "Published", "Replicated"], counts)
    if found.answered:
        yield Glossary(dict(_measures(one)))


def _stated(counts: PerArm | None, arm: str) -> str:
    return f"{getattr(counts, arm):,}" if counts else "not given"


def _count(count: Bounds | None) -> str:
    return numbers.released(count) if count else numbers.NOTHING


def _measures(one: ComparedOutcome) -> Iterator[tuple[str, list[str]]]:
    doubts = f". Reservations: {listed(one.reservations)}" if one.reservations else ""
    yield "Verdict", [f"{capital(one.verdict.replace('_', ' '))}{doubts}."]
    if one.replicated and (met := one.agreement):
        side = "Met: the estimates are not" if met.direction else "Not met: the estimates are"
        weak = "" if one.published.finding else " That means little, as the published interval holds 1."
        yield "Direction", [f"{side} on opposite sides of 1.{weak}"]
        theirs, ours = (("holds 1", "is over 1", "is under 1")[r.finding] for r in (one.published, one.replicated))
        both = f"Not met: the published interval {theirs}, and the replicated one {ours}."
        yield "Significance", [f"Met: each interval {ours}." if met.significance else both]
        where = "Met: it lies within" if met.estimate else "Not met: it lies outside"
        yield "Estimate", [f"{where} the published interval."]
        size = f"{'Met' if met.within_chance else 'Not met'}: the standardised difference is "
        size += f"{round(met.standardised_difference, 2) + 0:.2f}, {'within' if met.within_chance else 'beyond'} ±1.96."
        yield "Size", [f"{size} Replicated over published is {_in_words(met.ratio_of_ratios)}."]
    text = f"{percents(one.power)} to detect the published {numbers.ratio(one.power.ratio)}."
    if not one.published.finding:
        text += (
            f" The original found no difference, so what counts is the {percents(one.needed_power)} to detect "
            f"{numbers.ratio(one.needed_power.ratio)}, the largest effect that it left open."
        )
    yield "Power", [text]


def _checks(replication: Replication) -> Iterator[Block]:
    yield Paragraph("Immortal time", "heading")
    found = replication.plan.immortal_time
    yield from [Paragraph(text, "bullet") for text in found] or [Paragraph(_NO_IMMORTAL_TIME)]
    yield Paragraph("Feasibility", "heading")
    sites = replication.feasibility
    yield Glossary({one.site: [" ".join([f"{capital(one.verdict or 'unknown')}.", *one.reasons])] for one in sites})
    if replication.diagnostics:
        yield Paragraph("Diagnostics, as for any comparison", "heading")
        by_name: dict[str, list[str]] = {}
        for check in replication.diagnostics:
            by_name.setdefault(capital(check.name), []).append(f"{capital(check.verdict)}. {check.text}")
        yield Glossary(by_name)
