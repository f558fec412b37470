"""What `fed codes` says, as sections and as plain data."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from fedcli.answers import said_once
from fedcli.coder.coding import Coding
from fedcli.coder.counts import Code, CodeCounts, Persons, total
from fedcli.report.blocks import Block, Paragraph, Section, TableBlock, TableLine
from fedcli.report.caveats import STATUS_WORDS
from fedcli.report.numbers import bounds
from specs.language.model import ConceptItem, ConceptSet
from specs.protocol.counts import Bounds
from specs.protocol.messages import Concept
from specs.support.listing import some

_MISSED = "Used codes that it misses"
_HOW_COUNTED = (
    "A line counts one code alone, and the first lies between the commonest code and the sum of all. Rare and local "
    "codes are left out, so one that is not listed may still be in use."
)
_ROUTES = {"brand": "brand", "product": "brand", "source": "source code", "synonym": "synonym"}


def sections(text: str, coding: Coding, counts: CodeCounts | None, most: int) -> list[Section]:
    found = []
    if coding.concepts:
        reading = Paragraph(f"'{text}' is {coding.provenance}.", "answer")
        tables = Paragraph(f"Sought in the table: {', '.join(coding.tables) or 'none'}.", "aside")
        found.append(Section(coding.concepts.name or text, [reading, *_definition(coding.concepts), tables]))
    if counts:
        found += _counted(counts, most)
    taken = {item.id for item in coding.concepts.include} if coding.concepts else set()
    if (others := [one for one in coding.candidates if one.id not in taken]) and not (coding.exact and counts):
        lines = [TableLine(_candidate(one), [str(one.id), one.domain]) for one in others]
        found.append(Section("Nearest names", [TableBlock(["Concept", "id", "domain"], lines)]))
    return found


def _definition(concepts: ConceptSet) -> Iterator[Block]:
    listed = partial(some, most=12, between="; ", last="; and ")

    def named(item: ConceptItem) -> str:
        return f"{item.name or 'concept'} ({item.id}{'' if item.descendants else ', alone'})"

    for title, items in (("Includes", concepts.include), ("Excludes", concepts.exclude)):
        if items:
            yield Paragraph(f"{title}, with descendants: {listed(map(named, items))}.")
    if concepts.codes:
        yield Paragraph(f"Source codes: {listed(concepts.codes)}.")


def _candidate(concept: Concept) -> str:
    route = _ROUTES.get(concept.route)
    return concept.name + (f" ({route}: {concept.label})" if route else " (by meaning)" * (concept.route == "meaning"))


def _counted(counts: CodeCounts, most: int) -> Iterator[Section]:
    sites = list(counts.persons)

    def table(codes: list[Code], first: list[TableLine], by_code: bool = False) -> list[Block]:
        lines = [
            TableLine(
                "· " * code.depth + code.name + (f" ({code.vocabulary} {code.code})" if by_code and code.code else ""),
                [str(code.id), *_cells(code.persons, sites)],
            )
            for code in codes[:most]
        ]
        more = [Paragraph(f"{len(codes) - most:,} more: add --all.", "aside")] if codes[most:] else []
        return [TableBlock(["Persons", "id", *sites, *["all"] * (len(sites) > 1)], first + lines), *more]

    if counts.persons:
        whole = TableLine("Any code of the set", ["", *_cells(counts.persons, sites)], role="pooled")
        size = f"The set has {counts.size:,} concept(s)."
        note = Paragraph(f"{size} {_HOW_COUNTED} {_dates(counts)}", "aside")
        yield Section("Codes in use", [*table(counts.tree, [whole]), note])
    if sources := counts.source_codes:
        yield Section("Their source codes", table(sources, [], by_code=True))
    if wider := [code for code in counts.tree if code.widens]:
        hints: list[Block] = [Paragraph(f"{one.name} ({one.id}): {one.widens}.", "bullet") for one in wider[:most]]
        yield Section("Descendants that may widen it", [*hints, Paragraph("Leave one out with --drop ID.", "aside")])
    if counts.missed:
        what = "Parents, like names and unmapped source codes, with all their persons, of whom some may be in the set."
        missed = table(counts.missed, [], by_code=True)
        yield Section(_MISSED, [*missed, Paragraph(f"{what} Take one with --add.", "aside")])
    elif len(sites) == len(counts.answers):
        yield Section(_MISSED, [Paragraph("No parent or like name has enough persons to be shown.")])
    if notes := warnings(counts):
        yield Section("Caveats", [Paragraph(note, "bullet") for note in notes])


def _cells(persons: Persons, sites: list[str]) -> list[str]:
    each = [persons.get(site) for site in sites] + [total(persons) if len(persons) == len(sites) else None] * (
        len(sites) > 1
    )
    return [bounds(one.low, one.high) if one else bounds(None, None) for one in each]


def _dates(counts: CodeCounts) -> str:
    days = {day: [site for site, made in counts.made.items() if made == day] for day in sorted(counts.made.values())}
    dated = [f"{day}" + f" ({', '.join(sites)})" * (len(days) > 1) for day, sites in days.items()]
    return f"The counts are from catalogues made on {' and '.join(dated)}, and cost nothing."


def warnings(counts: CodeCounts) -> list[str]:
    said = [(one.name, line) for one in counts.answers for line in one.warnings]
    said += [(one.name, f"{STATUS_WORDS[one.status]}. {one.message}") for one in counts.answers if one.status != "ok"]
    synthetic = (one.name for one in counts.answers if one.description and one.description.disclosure.synthetic)
    return said_once(said + [(site, "The data are synthetic: they describe no real patients.") for site in synthetic])


def as_data(text: str, coding: Coding, counts: CodeCounts | None) -> dict[str, Any]:
    return {
        "text": text,
        "exact": coding.exact,
        "provenance": coding.provenance,
        "concepts": coding.concepts and coding.concepts.as_data(),
        "tables": list(coding.tables),
        "candidates": [one.model_dump() for one in coding.candidates],
        "counts": counts and counts_data(counts),
    }


def counts_data(counts: CodeCounts) -> dict[str, Any]:
    def pairs(persons: dict[str, Bounds]) -> dict[str, list[int]]:
        pooled = {"pooled": total(persons)} if persons else {}
        return {site: [int(one.low), int(one.high)] for site, one in (persons | pooled).items()}

    lists = {"tree": counts.tree, "source_codes": counts.source_codes, "missed": counts.missed}
    return {
        "persons": pairs(counts.persons),
        "size": counts.size,
        **{key: [vars(code) | {"persons": pairs(code.persons)} for code in codes] for key, codes in lists.items()},
        "sites": [{"name": one.name, "status": one.status, "message": one.message} for one in counts.answers],
        "catalogues": {site: made.isoformat() for site, made in counts.made.items()},
        "warnings": warnings(counts),
        "run_ids": [],  # scripts for version 0.1.0, which ran studies, read it
    }
