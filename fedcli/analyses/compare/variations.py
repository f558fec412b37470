"""A comparison's variations beside its main result: a sentence of the answer, and one table for each outcome."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fedcli.analyses.compare.answer import RATIO_NAMES, ratio_heading, shown_ratios
from fedcli.analyses.compare.diagnostics import Diagnostic
from fedcli.analyses.compare.e_values import e_values
from fedcli.analyses.compare.rows import ARMS
from fedcli.report import numbers
from fedcli.report.blocks import Block, Glossary, Paragraph, TableBlock, TableLine, aside
from fedcli.report.findings import Findings
from fedcli.report.forest import mark
from fedcli.rows import Row
from specs.language.readback.words import capital, listed


class Version(NamedTuple):
    """The main comparison or one of its variations, for one outcome."""

    name: str
    changes: str
    found: Findings
    diagnostics: list[Diagnostic]

    @property
    def measure(self) -> str:
        return shown_ratios(self.found)[0]

    @property
    def ratio(self) -> Row | None:
        return self.found.row(self.measure)

    def both_arms(self, measure: str) -> str:
        counts = [row.counted for arm in ARMS if (row := self.found.within(arm=arm).common(measure))]
        return numbers.released(counts[0] + counts[1]) if counts[1:] and counts[0] and counts[1] else numbers.NOTHING

    def checks(self, verdict: str) -> list[str]:
        return [one.name for one in self.diagnostics if one.verdict == verdict]


def spread_words(variations: Sequence[Version], subject: str) -> str:
    """A sentence without its full stop."""
    estimates = {one.name: one.ratio.estimate for one in variations if one.ratio and one.ratio.estimate is not None}
    ends = list(dict.fromkeys(numbers.ratio(end(estimates.values())) for end in (min, max) if estimates))
    which = f"{len(estimates)} variations" if len(estimates) > 1 else f"the variation {_quoted(list(estimates))}"
    parts = [f"in {which}, the ratio of {subject} is {'from ' * (len(ends) > 1)}{' to '.join(ends)}"] if ends else []
    if lacking := [one.name for one in variations if one.name not in estimates]:
        parts.append(f"there is no estimate{f' for {subject}' * (not ends)} in {_quoted(lacking)}")
    if failed := [one.name for one in variations if one.name in estimates and one.checks("failed")]:
        parts.append(f"diagnostics failed in {_quoted(failed)}")
    return capital("; ".join(parts))


def _quoted(names: list[str]) -> str:
    return listed(f"'{name}'" for name in names) if names else ""


def variation_blocks(versions: Sequence[Version], subject: str) -> Iterator[Block]:
    """The main comparison comes first."""
    main, alike = versions[0], len({one.measure for one in versions}) == 1
    yield Paragraph(f"Sensitivity analyses for {subject}", "heading")
    heading = ratio_heading(main.measure) if alike else "Ratio (95% CI)"
    lines = [_line(one, is_main=one is main) for one in versions]
    yield TableBlock(["Variation", "Cases", "Checks", "E-value", heading], lines, scale="ratio")
    yield aside("Cases and persons are of both arms. In brackets is the E-value of the limit nearer 1.")
    yield Glossary({one.name: [" ".join(_notes(one, main, alike))] for one in versions[1:]})


def _line(one: Version, *, is_main: bool) -> TableLine:
    verdict = next((verdict for verdict in ("failed", "unknown") if one.checks(verdict)), "passed")
    strength = "{} ({})".format(*map(numbers.ratio, values)) if (values := e_values(one.found)) else numbers.NOTHING
    cells = [one.both_arms("rate"), verdict, strength, numbers.with_interval(one.ratio)]
    return TableLine(one.name, cells, mark(one.ratio) if one.ratio else None, "headline" if is_main else "plain")


def _notes(one: Version, main: Version, alike: bool) -> Iterator[str]:
    """What it changes, and whatever else could make its figure differ from the main one."""
    yield f"{capital(one.changes)}."
    if (persons := one.both_arms("at_risk")) != (usual := main.both_arms("at_risk")):
        yield f"Persons: {persons}, against {usual}."
    if not alike:
        yield f"It gives a {RATIO_NAMES[one.measure]}."
    if (row := one.ratio) and row.estimate is not None:
        if not main.ratio or row.sites_used != main.ratio.sites_used:
            yield f"It rests on {listed(row.sites_used or ())}."
        if (how := numbers.pooling(row)) and not (main.ratio and how == numbers.pooling(main.ratio)):
            yield f"Pooled: {how}."
    else:
        yield "It has too few persons or cases for an estimate."
    if calibrated := one.found.row(f"calibrated_{one.measure}"):
        yield f"Calibrated: {numbers.with_interval(calibrated)}."
    for verdict in ("failed", "unknown"):
        if names := one.checks(verdict):
            yield f"{capital(verdict)}: {listed(names)}."
