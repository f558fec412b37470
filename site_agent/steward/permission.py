"""What a requester may ask. Each verdict rests on the spec, the settings and the vocabulary, never on a patient."""

from collections.abc import Iterator

from site_agent.compile.arms import COMMON_TABLES
from site_agent.compile.statement import Statement
from site_agent.compile.vocabulary import kin
from site_agent.config import Access
from site_agent.warehouse.store import Store
from specs.analyses.baseline import Baseline
from specs.analyses.compare import Compare
from specs.analyses.cooccurrence import Cooccurrence
from specs.analyses.risk import Risk
from specs.analyses.survival import Survival
from specs.language.model import CONCEPT_FIELDS, EventSet, Facts
from specs.language.omop import DEMOGRAPHICS
from specs.language.structure import in_use

_LINKED_TABLES = {"visit_type": "visit", "specialty": "provider"}


def withheld(store: Store, access: Access) -> frozenset[int]:
    return kin(store, access.excluded_concepts)


def refusal(statement: Statement, access: Access) -> str | None:
    return next(_reasons(statement, access), None)


def warnings(statement: Statement) -> list[str]:
    """A record can name an excluded concept in any field, so every study that reads records is told."""
    if not statement.withheld or not any(isinstance(one, EventSet) and one.table for one in in_use(statement.study)):
        return []
    return ["The site's steward excludes some concepts, so the study saw none of their records."]


def _reasons(statement: Statement, access: Access) -> Iterator[str]:
    for analysis in statement.study.analyses:
        if access.analyses is not None and analysis.kind not in access.analyses:
            yield f"You may not ask for `{analysis.kind}` here. Allowed: {', '.join(access.analyses) or 'none'}."
    for table, why in _tables_read(statement):
        if access.tables is not None and table not in access.tables:
            yield f"You may not read the {table} table here{why}. Allowed: {', '.join(access.tables) or 'none'}."
    for what in _excluded(statement) if statement.withheld else ():
        yield f"The study asks for {what}, which the site's steward excludes."


def _tables_read(statement: Statement) -> Iterator[tuple[str, str]]:
    study = statement.study
    yield from ((table, "") for node in in_use(study) if isinstance(node, EventSet) for table in node.table)
    yield from ((table, f", which `{key}` needs") for key, table in _LINKED_TABLES.items() if key in statement.fields)
    for analysis in study.analyses:
        if isinstance(analysis, Risk | Survival | Compare):
            yield "death", f", and `{analysis.kind}` tells how many died"
        if isinstance(analysis, Compare) and analysis.match and analysis.match.all_common:
            yield from ((table, ", which `all_common` needs") for table in COMMON_TABLES)
        if isinstance(analysis, Cooccurrence) and "visit_days" in analysis.adjust:
            yield "visit", ", which adjusting for `visit_days` needs"


def _excluded(statement: Statement) -> Iterator[str]:
    """What the study asks for by name. Of a wider set, the site says that it lacks a part."""
    study, hidden = statement.study, statement.withheld
    for name, expansion in statement.concepts.items():
        listed = [item.id for item in study.concepts[name].include if item.id in expansion.ids]
        yield from (f"concept {one} in '{name}'" for one in listed if one in hidden)
        if expansion.with_codes and expansion.with_codes <= hidden:
            yield f"the concepts of '{name}'"
    groups: set[str] = {one for one in study.by if isinstance(one, str)}
    if any(isinstance(one, Baseline | Compare) or getattr(one, "standardise", None) for one in study.analyses):
        groups.add("sex")
    groups.update(name for one in study.analyses if isinstance(one, Cooccurrence) for name in one.adjust)
    for key, wanted in (pair for node in in_use(study) if isinstance(node, Facts) for pair in node.given()):
        groups.add(key)
        if key in (*CONCEPT_FIELDS, *DEMOGRAPHICS):
            yield from (f"concept {one}" for one in wanted if one in hidden)
    for kind, members in DEMOGRAPHICS.items():
        if kind in groups and not all(hidden.isdisjoint(ids) for ids in members.values()):
            yield kind
