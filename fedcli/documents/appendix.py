"""What a reader needs to repeat a study: its concept sets and where the result came from."""

import hashlib
from collections.abc import Iterator

from fedcli.report.blocks import Block, Glossary, Section, TableBlock, TableLine
from fedcli.report.caveats import STATUS_WORDS
from fedcli.report.numbers import NOTHING
from fedcli.result import Result
from specs.language.model import ConceptItem, ConceptSet
from specs.language.readback.names import Names
from specs.language.readback.words import capital


def concept_sets(result: Result) -> Section:
    names = Names(result.study).concepts
    lines = []
    for key, concepts in result.study.concepts.items():
        lines += [TableLine(capital(names[key]), role="headline"), *_members(concepts)]
    columns = ["Concept", "Id or code", "Role", "Descendants", "Mapped codes"]
    return Section("Appendix: concept sets", [TableBlock(columns, lines)] if lines else [])


def _members(concepts: ConceptSet) -> Iterator[TableLine]:
    def line(item: ConceptItem, role: str) -> TableLine:
        scope = ["yes" if wanted else "no" for wanted in (item.descendants, item.mapped)]
        return TableLine(f"  {item.name or 'Not named in the spec'}", [str(item.id), role, *scope])

    yield from (line(item, "included") for item in concepts.include)
    for code in concepts.codes:
        label = "Source codes with any ending" if code.endswith("*") else "Source code"
        yield TableLine(f"  {label}", [code, "included", NOTHING, NOTHING])
    yield from (line(item, "excluded") for item in concepts.exclude)


def provenance(result: Result) -> Section:
    """The path of the sites file is left out, since a report is for others to read."""
    origin = result.origin
    facts = {
        "Run": result.run_id,
        "Started": origin.started.replace("T", " ").replace("+00:00", " UTC"),
        "Question": result.question,
        "Relative dates from": origin.as_of,
        "Repeats run": origin.rerun_of,
        "Pooled by": origin.fed_version and f"fed {origin.fed_version}",
    }
    lines = [
        TableLine(
            answer.name,
            [
                STATUS_WORDS[answer.status],
                answer.description.version if answer.description else NOTHING,
                hashlib.sha256(answer.arrow).hexdigest()[:16] if answer.arrow else NOTHING,
            ],
        )
        for answer in result.answers
    ]
    blocks: list[Block] = [
        Glossary({heading: [fact] for heading, fact in facts.items() if fact}),
        TableBlock(["Site", "Status", "Agent version", "SHA-256 of its answer starts"], lines),
    ]
    return Section("Appendix: provenance", blocks)
