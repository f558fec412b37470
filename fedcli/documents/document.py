"""A whole report: the answer, how the question was read, each analysis, attrition and caveats."""

from collections.abc import Iterator

from fedcli.documents.report import Report
from fedcli.report import numbers
from fedcli.report.blocks import Block, Flow, Glossary, Paragraph, Section, TableBlock, TableLine, aside
from fedcli.report.findings import Findings
from fedcli.report.forest import absent_sites
from fedcli.rows import POOLED
from specs.language.readback import Reading
from specs.language.structure import cohort_analysis
from specs.protocol.cells import ATTRITION, DIAGNOSTICS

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


def document(report: Report) -> list[Section]:
    result = report.result
    asked = result.question or result.study.title
    opening: list[Block] = [aside(asked)] if asked else []
    return [
        Section("", opening + [Paragraph(sentence, "answer") for sentence in report.headlines]),
        reading_section(report.reading, "How the question was read", brief=True),
        *result_sections(report),
    ]


def result_sections(report: Report) -> list[Section]:
    sections = findings_sections(report) or [Section("Sites", absent_sites(report.result.answers))]
    sections.append(Section("Caveats", [Paragraph(warning, "bullet") for warning in report.warnings]))
    return [section for section in sections if section.blocks]


def findings_sections(report: Report) -> list[Section]:
    """Each analysis, the attrition and the data checks. There are none if no site answered."""
    if report.result.exit_code == 1:
        return []
    title = "Funnel" if cohort_analysis(report.result.study) else "Attrition"
    return [
        *(Section(kind.title, list(kind.blocks())) for kind in report.analyses.values()),
        Section(title, list(_attrition(report.findings(ATTRITION), report.steps))),
        Section("Data checks", list(_data_checks(report.findings(DIAGNOSTICS)))),
    ]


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
    numbered = [str(number) for number in range(1, len(steps) + 1)]

    def left(site: str) -> list[str]:
        return numbers.funnel([found.row("remaining", site, item=step) for step in numbered])

    stages = []
    for number, label, persons in zip(numbered, steps, left(POOLED), strict=True):
        unmeasured = found.row("unmeasured", item=number)
        lost = f" ({numbers.count(unmeasured)} lost here for want of a value)" if unmeasured else ""
        stages.append(TableLine(f"{number}. {label}{lost}", [persons]))
    yield Flow(["All sites"], stages, "Persons left after each step")
    if len(found.answered) > 1 and len(steps) > 1:
        lines = [TableLine(site, left(site)) for site in found.answered]
        yield TableBlock(["Site", *(f"Step {step}" for step in numbered)], lines)


def _data_checks(found: Findings) -> Iterator[Block]:
    """A check that surely found somebody is shown by site, and one that may have is given its bound."""
    sites = found.answered if len(found.answered) > 1 else []
    lines, bounded = [], []
    for measure, title in _CHECKS.items():
        for item in found.items(measure):
            label, pooled = title + (f": {item.replace('_', ' ')}" if item else ""), found.common(measure, item=item)
            if pooled and (count := pooled.counted) and count.at_least > 0:
                rows = [pooled, *(found.row(measure, site, item=item) for site in sites)]
                lines.append(TableLine(label, list(map(numbers.point, rows))))
            elif pooled and pooled.count_high:
                bounded.append(f"{label.lower()} ({numbers.at_most(pooled)})")
    if lines:
        yield TableBlock(["Share of persons", "All sites", *sites], lines)
    if bounded:
        yield aside(f"None, or too few to show: {'; '.join(bounded)}.")
