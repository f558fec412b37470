"""Papers as report sections, JSON and CSV."""

from collections.abc import Sequence
from typing import Any

from fedcli.documents.report import Report
from fedcli.knowledge.papers import NOTICE, Paper, PaperSearch, kept, name_for_run
from fedcli.report.blocks import Block, Glossary, Paragraph, Section
from fedcli.result import Result
from specs.support.terminal import csv_text

FORMAT_VERSION = 1
_COLUMNS = (*Paper.model_fields, "retracted", "url")
_UNREAD = "Papers are matched by their terms, in PubMed's order. Whether they agree with any result was not checked."


def sections(found: PaperSearch, asked: str | None, run: Result | None, warnings: Sequence[str]) -> list[Section]:
    opening: list[Block] = [Paragraph(asked, "aside")] if asked else []
    if run:
        opening += [Paragraph(sentence, "answer") for sentence in Report(run).headlines]
        opening.append(Paragraph(f"Read it with its caveats: fed show {run.run_id}", "aside"))
    return ([Section("", opening)] if opening else []) + [_section(found, warnings)]


def of_run(run_id: str) -> list[Section]:
    """The papers last listed for a run, if any were. PubMed is not asked."""
    found = kept(name_for_run(run_id))
    return [_section(found, ())] if found else []


def caveats(found: PaperSearch) -> list[str]:
    return [f"PubMed searched without: {', '.join(found.ignored)}."] if found.ignored else []


def _section(found: PaperSearch, warnings: Sequence[str]) -> Section:
    shown = f"the best {len(found.papers):,} are shown" if found.total > len(found.papers) else "all are shown"
    matches = f"{found.total:,}; {shown}" if found.total else "None. Fewer or broader terms may find some"
    facts = {"Query": found.query, "Searched": f"PubMed, {found.fetched:%Y-%m-%d %H:%M} UTC", "Matches": matches}
    blocks: list[Block] = [Glossary({heading: [fact] for heading, fact in facts.items()})]
    if found.papers:
        blocks.append(Glossary({f"{n}.": [_citation(paper)] for n, paper in enumerate(found.papers, 1)}))
    notes = [*warnings, *caveats(found), *([_UNREAD, NOTICE] if found.papers else [])]
    return Section("Literature", blocks + [Paragraph(note, "bullet") for note in notes])


def _citation(paper: Paper) -> str:
    authors = f"{paper.authors[0]} et al" if len(paper.authors) > 2 else ", ".join(paper.authors)
    source = " ".join(str(part) for part in (paper.journal, paper.year) if part)
    parts = ["RETRACTED" if paper.retracted else "", paper.title or "PubMed gave no summary", authors, source]
    return " ".join([*(part if part[-1] in ".?!" else f"{part}." for part in parts if part), paper.url])


def _data(paper: Paper) -> dict[str, Any]:
    return paper.model_dump() | {"retracted": paper.retracted, "url": paper.url}


def as_data(
    found: PaperSearch, cached: bool, asked: str | None, run: Result | None, warnings: Sequence[str]
) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "question": asked,
        "run_id": run and run.run_id,
        "answer": run and Report(run).headlines,
        "query": found.query,
        "translation": found.translation,
        "fetched": found.fetched.isoformat(),
        "cached": cached,
        "total": found.total,
        "warnings": [*warnings, *caveats(found)],
        "papers": list(map(_data, found.papers)),
    }


def to_csv(found: PaperSearch) -> str:
    rows = (_data(paper).values() for paper in found.papers)
    return csv_text(_COLUMNS, (("; ".join(cell) if isinstance(cell, list) else cell for cell in row) for row in rows))
