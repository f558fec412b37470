"""The methods of a run in prose, written from its spec and from what the sites said of themselves."""

from collections.abc import Iterable, Iterator

from fedcli.documents.report import Report
from fedcli.documents.statistics import statistics
from fedcli.report import numbers
from fedcli.report.blocks import Block, Paragraph, Section, TableBlock, TableLine
from fedcli.report.forest import absent
from specs.language.readback.words import during, listed
from specs.protocol.messages import Disclosure, SiteDescription


def methods(report: Report) -> Section:
    reading = report.reading
    strata = [f"Results were also stratified by: {'; '.join(reading.strata)}."] if reading.strata else []
    parts: dict[str, Iterable[Block]] = {
        "Design and data sources": _design(report),
        "Cohort": _cohort(report),
        "Outcomes and measures": map(Paragraph, [*reading.analyses.values(), *strata]),
        "Definitions": [Paragraph(line, "bullet") for line in [*reading.definitions, *reading.conventions]],
        "Statistical analysis": map(Paragraph, statistics(report)),
        "Disclosure control": _disclosure(report),
    }
    blocks: list[Block] = []
    for heading, part in parts.items():
        if written := list(part):
            blocks += [Paragraph(heading, "heading"), *written]
    return Section("Methods", blocks)


def _prose(lines: Iterable[str]) -> str:
    return " ".join(line if line.endswith(".") else f"{line}." for line in lines)


def _design(report: Report) -> Iterator[Block]:
    result, designs = report.result, dict.fromkeys(kind.design for kind in report.analyses.values() if kind.design)
    # "comparative cohort" already says "cohort"
    design = " and ".join(one for one in designs if sum(one in other for other in designs) == 1) or "descriptive"
    asked, answered = len(result.answers), sum(answer.status == "ok" for answer in result.answers)
    period = f", {during(result.study.period)}" if result.study.period else ""
    who = "" if answered == asked else f", of which {answered or 'none'} answered"
    yield Paragraph(
        f"This was a retrospective {design} study of {'synthetic ' * result.demo}health records in the OMOP Common "
        f"Data Model{period}. One specification was sent to {asked} site{'s' * (asked > 1)}{who}. A site ran it on its "
        "own data and returned only aggregates; no patient-level record left it."
    )
    lines = [
        TableLine(answer.name, _source(answer.description))
        if answer.status == "ok" and answer.description
        else absent(answer)
        for answer in result.answers
    ]
    yield TableBlock(["Site", "Persons", "Years", "Data release", "CDM", "Vocabulary"], lines, "Data sources")


def _source(site: SiteDescription) -> list[str]:
    years = "–".join(map(str, site.years or ()))
    cells = [numbers.bounds(*site.persons), years, site.release, site.cdm_version, site.vocabulary_version]
    return [cell or numbers.NOTHING for cell in cells]


def _cohort(report: Report) -> Iterator[Block]:
    steps = "; ".join(f"({number}) {step.rstrip('.')}" for number, step in enumerate(report.reading.steps, 1))
    yield Paragraph(_prose(report.reading.cohort))
    sets = " The appendix lists every concept set in full." if report.result.study.concepts else ""
    yield Paragraph(f"Persons were selected in this order: {steps}.{sets}")


def _disclosure(report: Report) -> Iterator[Block]:
    rules: dict[str, list[str]] = {}
    result, models = report.result, sorted({kind.shared_model for kind in report.analyses.values()} - {""})
    sites = {a.name: a.description.disclosure for a in result.answers if a.status == "ok" and a.description}
    for name, policy in sites.items():
        rules.setdefault(_rule(policy, models), []).append(name)
    text = " ".join(f"At {listed(names)}, {rule}." for rule, names in rules.items())
    if not all(policy.exact for policy in sites.values()):
        text += (
            " A hidden or rounded count is shown as the range that it lies in, and was never taken as 0. Such a range"
            " is not a confidence interval."
        )
    if text:
        yield Paragraph(text)


def _rule(policy: Disclosure, models: list[str]) -> str:
    if policy.exact:
        return "counts were exact, because the data are declared public or synthetic"
    rule = f"counts of fewer than {policy.min_cell} persons were hidden"
    if policy.round_to > 1:
        rule += f" and all others were released as ranges of {policy.round_to}"
    for model in models:
        rule += f"; the likelihood of the {model} was {'shared' if policy.share_models else 'not shared'}"
    return rule
