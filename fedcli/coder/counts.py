"""How much each code of a set is used, and which used codes lie just outside it. All are ordinary studies."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from fedcli.answers import SiteAnswer
from fedcli.coder.coding import Coder
from fedcli.result import Result
from specs.language.model import ConceptSet
from specs.language.omop import FIRST_LOCAL_CONCEPT, TABLES
from specs.protocol.counts import Bounds
from specs.protocol.messages import Relative
from specs.support.spelling import search_words

Persons = dict[str, Bounds]  # at each site that answered

_MOST_IDS = 5000
_ALL_TIME = {"kind": "top", "limit": 200, "anywhere": True}
_QUALIFIER = re.compile(
    r"\b(pregnan|gestation|childbirth|puerper|postpartum|neonat|perinatal|newborn|fetal|congenital|history of|sequela"
    r"|late effect|suspected|in remission|induced|secondary|postoperative|postprocedural|traumatic|screening)\w*"
)


@dataclass(frozen=True)
class Code:
    id: int
    name: str
    vocabulary: str
    code: str
    persons: Persons
    depth: int = 0  # in the tree
    widens: str = ""  # why a descendant may mean something else


@dataclass(frozen=True)
class CodeCounts:
    persons: Persons  # with any code of the set
    size: int  # its concepts, at the site that knows most
    tree: list[Code]  # its listed concepts and the used ones, each after its ancestors
    source_codes: list[Code]  # as its records were first coded
    missed: list[Code]  # outside it, with the persons that each would add
    runs: list[Result]
    without_sources: list[str]  # the sites whose records hold no source concept

    @property
    def answers(self) -> list[SiteAnswer]:
        return self.runs[0].answers


def total(persons: Persons) -> Bounds:
    return sum(persons.values(), Bounds(0, 0))


def code_counts(
    concepts: ConceptSet, tables: Sequence[str], coder: Coder, run: Callable[[dict[str, Any]], Result]
) -> CodeCounts:
    assert coder.expand
    families = coder.expand(concepts, (), 0)
    has_source = all("source_concept" in TABLES[table].columns for table in tables)
    sourced = run(_used(concepts, tables, has_source))
    runs = [sourced]
    lacking = {answer.name for answer in sourced.answers if answer.status == "cannot_answer"}
    if has_source and lacking:  # a site without source concepts can still count the standard ones
        runs = [run(_used(concepts, tables, has_source=False))]
        lacking &= {answer.name for answer in runs[0].answers if answer.status == "ok"}
    near = {one for family in families for one in family.beside} | _namesakes(concepts, tables, coder)
    if near := near - {item.id for item in concepts.exclude}:
        runs.append(run(_missed(concepts, tables, near, has_source and not lacking)))
    unmapped = runs[1:]
    if has_source and lacking and concepts.include and any(answer.status == "ok" for answer in sourced.answers):
        unmapped = [run(_missed(concepts, tables, near, has_source))] if near else []
    used, sources = _listed(runs[:1], "concepts"), _listed([sourced], "sources")
    missed = _listed(runs[1:], "concepts") | _listed(unmapped, "sources")
    families = coder.expand(concepts, [*used, *missed, *sources][:_MOST_IDS], 0)
    known: dict[int, Relative] = {}
    for one in (one for family in families for one in family.concepts):
        above = sorted({*one.ancestors, *known.get(one.id, one).ancestors})
        known[one.id] = one.model_copy(update={"ancestors": above})
    absent = _cells(runs[0], "concepts", "unlisted")
    listed = {item.id: absent for item in concepts.include if item.id in known}
    return CodeCounts(
        persons=_cells(runs[0], "count", "members"),
        size=max(family.size for family in families),
        tree=list(_tree(listed | used, known, concepts)),
        source_codes=_ranked({one: persons for one, persons in sources.items() if one not in used}, known),
        missed=_ranked(missed, known),
        runs=runs,
        without_sources=sorted(lacking) if has_source else [],
    )


def _study(title: str, concepts: ConceptSet, tables: Sequence[str]) -> dict[str, Any]:
    return {
        "version": 1,
        "title": f"{title} {concepts.name or 'a concept set'}"[:300],
        "concepts": {"codes": concepts.as_data()},
        "events": {"coded": {"table": list(tables), "concepts": "codes", "optional": True}},  # it shows what there is
    }


def _used(concepts: ConceptSet, tables: Sequence[str], has_source: bool) -> dict[str, Any]:
    analyses = [{"kind": "count"}, {**_ALL_TIME, "name": "concepts", "of": "coded"}]
    analyses += [{**_ALL_TIME, "name": "sources", "of": "coded", "field": "source_concept"}] * has_source
    return _study("The codes in use for", concepts, tables) | {"cohort": {"entry": "coded"}, "analyses": analyses}


def _missed(concepts: ConceptSet, tables: Sequence[str], near: set[int], has_source: bool) -> dict[str, Any]:
    """A study of the codes used by persons who have no code of the set, so that none of the set's can be listed."""
    study = _study("Codes that lie just outside", concepts, tables)
    study["events"]["near"] = {"table": list(tables), "where": [{"concept": sorted(near)}]}
    analyses = [{**_ALL_TIME, "name": "concepts", "of": "near"}]
    if has_source and concepts.include:  # records that a site's ETL left unmapped, or mapped elsewhere
        mapped = {key: [item.replace(mapped=True) for item in getattr(concepts, key)] for key in ("include", "exclude")}
        study["concepts"]["mapped"] = ConceptSet.model_validate(mapped).as_data()
        study["events"]["unmapped"] = {"table": list(tables), "where": [{"source_concept": "mapped", "optional": True}]}
        analyses.append({**_ALL_TIME, "name": "sources", "of": "unmapped", "field": "source_concept"})
    cohort = {"entry": "everyone", "where": [{"not": {"has": "coded", "anywhere": True}}]}
    return study | {"cohort": cohort, "analyses": analyses}


def _namesakes(concepts: ConceptSet, tables: Sequence[str], coder: Coder) -> set[int]:
    names = dict.fromkeys(name.lower() for name in (concepts.name, *(item.name for item in concepts.include)) if name)
    domains = [domain for table in tables if (domain := TABLES[table].domain)]
    searches = [coder.search, *filter(None, [coder.similar])] if concepts.include else []
    found = (one for name in list(names)[:4] for search in searches for one in search(name[:500], domains))
    return {one.id for one in found if one.score >= 0.7}


def _cells(run: Result, analysis: str, quantity: str) -> Persons:
    return {
        answer.name: cell.persons
        for answer in run.answers
        for cell in answer.cells
        if (cell.analysis, cell.quantity) == (analysis, quantity) and not cell.stratum
    }


def _listed(runs: list[Result], analysis: str) -> dict[int, Persons]:
    """The persons for each listed concept. Sites' local concepts are left out: an id means something else at each."""
    found: dict[int, Persons] = {}
    for run in runs:
        absent = _cells(run, analysis, "unlisted")
        for answer in run.answers:
            for cell in answer.cells:
                concept = cell.stratum.get("concept", "")
                public = re.fullmatch(r"[0-9]{1,10}", concept) and int(concept) < FIRST_LOCAL_CONCEPT
                if (cell.analysis, cell.quantity) == (analysis, "listed") and public:
                    found.setdefault(int(concept), dict(absent))[answer.name] = cell.persons
    return found


def _code(one: int, persons: Persons, known: dict[int, Relative], depth: int = 0, widens: str = "") -> Code:
    facts = known.get(one) or Relative(id=one, name="(not in the vocabulary)")
    return Code(one, facts.name, facts.vocabulary, facts.code, persons, depth, widens)


def _ranked(counts: dict[int, Persons], known: dict[int, Relative]) -> list[Code]:
    codes = [_code(one, persons, known) for one, persons in counts.items()]
    return sorted(codes, key=lambda code: (-total(code.persons).low, code.id))


def _tree(counts: dict[int, Persons], known: dict[int, Relative], concepts: ConceptSet) -> Iterator[Code]:
    """The concepts in the order of their hierarchy. One with several parents stands under the most specific."""
    above = {one: [up for up in known[one].ancestors if up in counts] if one in known else [] for one in counts}
    children: dict[int | None, list[int]] = {}
    for one in sorted(counts, key=lambda one: (-total(counts[one]).low, one)):
        higher = [up for up in above[one] if len(above[up]) < len(above[one])]  # so a cycle cannot hide a concept
        children.setdefault(max(higher, key=lambda up: len(above[up]), default=None), []).append(one)
    listed = [item.id for item in concepts.include]
    waiting = [(one, 0) for one in reversed(children.get(None, []))]
    while waiting:
        one, depth = waiting.pop()
        roots = [known[up] for up in above[one] if up in listed] if one not in listed else []
        yield _code(one, counts[one], known, depth, widening(known[one], roots, concepts.name or "") if roots else "")
        waiting += [(child, depth + 1) for child in reversed(children.get(one, []))]


def widening(concept: Relative, roots: Sequence[Relative], term: str) -> str:
    """Why a descendant may mean more than the term, or "". It goes by names, so it is only a hint."""
    name, meant = concept.name.lower(), " ".join([term, *(root.name for root in roots)]).lower()
    if all(root.domain != concept.domain for root in roots):
        return f"it is in the domain {concept.domain}"
    if concept.domain == "Drug":
        return "it has other ingredients too" if " / " in name and " / " not in meant else ""
    if qualifier := next((found for found in _QUALIFIER.finditer(name) if found[1] not in meant), None):
        return f"its name adds '{qualifier[0]}'"
    stems = [{word[:5] for word in search_words(text) if len(word) > 3} for text in (name, meant)]
    return "its name shares no word with the term" if stems[1] and stems[0].isdisjoint(stems[1]) else ""
