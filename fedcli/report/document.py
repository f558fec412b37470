"""A whole report: the answer, how the question was read, each analysis, attrition and caveats."""

from collections.abc import Iterator

from fedcli.report import numbers
from fedcli.report.analyses import analysis_blocks
from fedcli.report.blocks import Block, Flow, Glossary, Line, Paragraph, Section, Stage, Table
from fedcli.report.findings import Findings
from fedcli.report.forest import absent_sites
from fedcli.report.headline import headlines
from fedcli.report.labels import step_titles
from fedcli.result import Result
from specs.analyses.feasibility import screening
from specs.language.readback import Reading
from specs.language.readback.words import capital
from specs.protocol.cells import ATTRITION, DIAGNOSTICS

_TITLES = {
    "survival": "Cumulative incidence",
    "top": "Commonest",
    "baseline": "Table 1",
    "compare": "Comparison",
    "cooccurrence": "Co-occurrence",
}
_CHECKS = {
    "unknown_unit": "Value in an unknown unit",
    "implausible": "Implausible value",
    "censored": "Value given only as a limit",
    "outside_observation": "Entry only outside observation",
    "contradicting_rows": "Sex, race or birth in conflict (whole site)",
    "impossible_birth": "Birth date corrected or set aside (whole site)",
    "impossible_death": "Death date set aside (whole site)",
    "impossible_observation": "Observation dates corrected (whole site)",
    "impossible_record": "Record with an impossible date (whole site)",
}
_LONGEST_CONCEPT_SET = 400  # characters


def document(result: Result) -> list[Section]:
    asked = result.question or result.study.title
    opening: list[Block] = [Paragraph(asked, "aside")] if asked else []
    return [
        Section("", opening + [Paragraph(sentence, "answer") for sentence in headlines(result)]),
        reading_section(result.reading, "How the question was read", brief=True),
        *result_sections(result),
    ]


def result_sections(result: Result) -> list[Section]:
    sections = []
    if result.exit_code == 1:
        sections.append(Section("Sites", absent_sites(result.answers)))
    else:
        for analysis in result.study.analyses:
            name = analysis.label
            kind = "top" if getattr(analysis, "top", None) else analysis.kind  # a ranked baseline is no Table 1
            title = _TITLES.get(kind, capital(kind)) + (f": {name}" if name not in (kind, analysis.kind) else "")
            sections.append(Section(title, list(analysis_blocks(Findings(result, name), analysis))))
        title = "Funnel" if screening(result.study) else "Attrition"
        sections.append(Section(title, list(_attrition(Findings(result, ATTRITION), step_titles(result)))))
        sections.append(Section("Data checks", list(_diagnostics(Findings(result, DIAGNOSTICS)))))
    sections.append(Section("Caveats", [Paragraph(warning, "bullet") for warning in result.warnings]))
    return [section for section in sections if section.blocks]


def reading_section(reading: Reading, title: str, brief: bool = False) -> Section:
    entries = reading.sections()
    if brief and reading.concept_sets:
        entries["Concepts"] = [_shortened(line) for line in reading.concept_sets]
    return Section(title, [Glossary(entries)])


def _shortened(line: str) -> str:
    if len(line) <= _LONGEST_CONCEPT_SET:
        return line
    return f"{line[:_LONGEST_CONCEPT_SET].rpartition(',')[0]}, … (cut short: `fed check` and JSON give it in full)"


def _attrition(found: Findings, steps: list[str]) -> Iterator[Block]:
    stages = []
    for number, label in enumerate(steps, 1):
        unmeasured = found.row("unmeasured", item=str(number))
        lost = f" ({numbers.count(unmeasured)} lost here for want of a value)" if unmeasured else ""
        stages.append(Stage(f"{number}. {label}{lost}", [numbers.count(found.row("remaining", item=str(number)))]))
    yield Flow(["All sites"], stages, "Persons left after each step")
    if len(found.answered) > 1 and len(steps) > 1:
        numbered = [str(number) for number in range(1, len(steps) + 1)]
        lines = [
            Line(site, [numbers.count(found.row("remaining", site, item=step)) for step in numbered])
            for site in found.answered
        ]
        yield Table(["Site", *(f"Step {step}" for step in numbered)], lines)


def _diagnostics(found: Findings) -> Iterator[Block]:
    """A check that surely found somebody is shown by site, and one that may have is given its bound."""
    sites = found.answered if len(found.answered) > 1 else []
    lines, bounded = [], []
    for measure, title in _CHECKS.items():
        for item in found.items(measure):
            label, pooled = title + (f": {item.replace('_', ' ')}" if item else ""), found.common(measure, item=item)
            if pooled and pooled.count_low:
                rows = [pooled, *(found.row(measure, site, item=item) for site in sites)]
                lines.append(Line(label, list(map(numbers.point, rows))))
            elif pooled and pooled.count_high:
                bounded.append(f"{label.lower()} ({numbers.point(pooled)})")
    if lines:
        yield Table(["Share of persons", "All sites", *sites], lines)
    if bounded:
        yield Paragraph(f"None, or too few to show: {'; '.join(bounded)}.", "aside")
