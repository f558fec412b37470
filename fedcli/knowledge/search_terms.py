"""The PubMed query for a question or a study. It holds clinical terms and nothing else, and asks no site or model."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from fedcli.analyses.base import kinds_of
from fedcli.coder.names import library_concepts, library_keys
from fedcli.knowledge.search_words import term_groups
from specs.errors import FedError, InvalidInput, NotUnderstood
from specs.language.definitions import definition_of
from specs.language.model import Criterion, EventSet, Facts, Has, Not, SoMany, Study, walk
from specs.language.structure import leaves, reachable, required, sets_named
from specs.support.listing import some
from specs.support.spelling import name_key

MOST_GROUPS, MOST_ALTERNATIVES, LONGEST_TEXT = 4, 25, 2000
_OWN_QUERY = "Name a disease, drug, test or procedure, or give your own PubMed query with --query."


@dataclass(frozen=True)
class PubMedQuery:
    text: str
    notes: list[str]


def own_query(text: str) -> PubMedQuery:
    text = " ".join(text.split())
    if not text or len(text) > LONGEST_TEXT or not text.isprintable():
        raise InvalidInput(f"--query takes 1 to {LONGEST_TEXT:,} characters of plain text.", "Type it again.")
    return PubMedQuery(text, [])


def question_query(question: str, sites: Sequence[str] = ()) -> PubMedQuery:
    """As for its study, if the grammar can plan one from the library; otherwise from its words."""
    from fedcli.grammar.question import plan

    if len(question) > LONGEST_TEXT:
        raise InvalidInput(f"A question has at most {LONGEST_TEXT:,} characters.", "Shorten it.")
    with suppress(FedError):
        return study_query(plan(question, lambda *_: []).study, sites)
    groups = term_groups(question, sites)
    if len(groups) > MOST_GROUPS:  # those that are surely clinical are kept
        groups.sort(key=lambda group: not any(name_key(term) in library_keys() for term in group))
    return _query(groups, ["The terms were picked from the question's words. If they miss its point, give --query."])


def study_query(study: Study, sites: Sequence[str] = ()) -> PubMedQuery:
    """Its exposures, outcomes and population. Exclusions, covariates and negative controls are not its subject."""
    notes: list[str] = []

    def terms(key: str) -> list[str]:
        concepts = study.concepts[key]
        if whole := definition_of(concepts):
            return [whole.name]
        named = [item.name or library_concepts().get(item.id) for item in concepts.include]
        if any(named):
            return [name for name in named if name]
        label = " ".join(chain.from_iterable(term_groups((concepts.name or key).replace("_", " "), sites)))
        said = "its own name was taken as a term" if label else "it was left out"
        notes.append(f"The concept set '{key}' names none of its concepts, so {said}.")
        return [label] if label else []

    groups = []
    for subject in _subjects(study):
        group = [term for events in subject for key in events.concepts for term in terms(key)]
        tables = {table for events in subject for table in events.table}
        dying = "death" in tables and "observation_period" not in tables  # with it, death only ends observation
        groups.append(group + ["mortality"] * dying)
    return _query(groups, notes)


def _subjects(study: Study) -> Iterator[list[EventSet]]:
    """Each is a list of alternatives, and the most telling come first."""

    def of(*names: str) -> list[EventSet]:
        return [leaf for name in names for leaf in leaves(study, study.events[name])]

    def asked_for(criterion: Criterion) -> list[EventSet]:
        if any(map(_excludes, walk(criterion))):
            return []
        nodes = reachable(study, criterion, sections=("variables",))
        named = [name for node in nodes if isinstance(node, Facts) for name in node.concept or ()]
        own = EventSet.model_construct(concepts=tuple(name for name in named if isinstance(name, str)))
        return [own, *of(*sets_named(study, *nodes))]

    topics = [kind.topics() for kind in kinds_of(study)]
    yield from (asked_for(exposure) for one in topics for exposure in one.exposures)
    yield leaves(study, study.cohort)
    yield from (of(name) for one in topics for name in one.together)
    yield of(*(name for one in topics for name in one.outcomes))
    entered = [study.cohort]
    for events in entered:
        yield from map(asked_for, required(events.where))
        if len(events.sources) == 1:
            entered.append(study.events[events.sources[0]])


def _excludes(node: object) -> bool:
    if isinstance(node, SoMany):
        return node.at_least is None
    return isinstance(node, Not) or (isinstance(node, Has) and node.count.holds(0))


def _query(found: Iterable[list[str]], notes: list[str]) -> PubMedQuery:
    """Terms are not quoted, since PubMed adds MeSH headings and synonyms only to those that are not."""
    cleaned = (tuple(dict.fromkeys(filter(None, map(_without_syntax, group)))) for group in found)
    unique = list({frozenset(group): group for group in cleaned if group}.values())
    groups = [group for group in unique if not any(set(other) < set(group) for other in unique)]
    if not groups:
        raise NotUnderstood("No clinical term was found to search for, and nothing was sent.", _OWN_QUERY)
    spare = [term for n, group in enumerate(groups) for term in group[MOST_ALTERNATIVES * (n < MOST_GROUPS) :]]
    if spare:
        notes.append(f"Left out, to keep the query short: {some(spare, 10)}. Give --query to choose.")
    parts = []
    for group in groups[:MOST_GROUPS]:
        either = " OR ".join(f"({term})" if " " in term else term for term in group[:MOST_ALTERNATIVES])
        parts.append(f"({either})" if len(group) > 1 else either)
    return PubMedQuery(" AND ".join(parts), list(dict.fromkeys(notes)))


def _without_syntax(term: str) -> str:
    """Brackets, quotes, wildcards and operators would change the query."""
    words = re.findall(r"[^\W_]+(?:['-][^\W_]+)*", re.sub(r"\[.*?\]", " ", term.lower().replace("’", "'")))
    return " ".join(word for word in words if word not in ("and", "or", "not"))
