"""A gap is something that a site lacks for a study. It rests on the vocabulary and whole tables, never on a cohort."""

from dataclasses import dataclass, replace

from site_agent.compile.membership import tables_of
from site_agent.compile.statement import Statement
from specs.language.model import ConceptItem, EventSet
from specs.language.omop import TABLES

_ERAS = {"condition": "condition_era", "drug": "drug_era"}


@dataclass(frozen=True)
class Gap:
    text: str
    mend: str = ""
    declines: bool = True  # if not, the number answers the question all the same, and the text is a caveat
    unheard_of: bool = False  # the table is there, and the vocabulary has none of a set's concepts

    @property
    def sentence(self) -> str:
        return f"{self.text[0].upper()}{self.text[1:]}."


def tolerating_unknown(gaps: list[Gap]) -> list[Gap]:
    """Makes caveats of concepts that the site has never heard of, for an answer that shows those itself."""
    return [replace(gap, declines=False) if gap.unheard_of else gap for gap in gaps]


def no_rows(statement: Statement, table: str) -> str:
    era = _ERAS.get(table)
    mend = f" (it has {era}: write `table: {era}`, or list both)" if era and statement.profile.has_rows(era) else ""
    return statement.profile.lacks(TABLES[table].cdm_name) + mend


def filled_tables(statement: Statement, events: EventSet) -> list[str]:
    return list(filter(statement.profile.has_rows, tables_of(statement, events)))


def concept_ids(statement: Statement, events: EventSet) -> set[int]:
    """All of an event set's concepts, with those that its source codes map to."""
    return set().union(*(statement.concepts[name].with_mapped for name in events.concepts))


def is_in_use(statement: Statement, table: str, events: EventSet) -> bool:
    return any(statement.usage.common(table, statement.concepts[name].with_mapped) for name in events.concepts)


def shown(item: ConceptItem) -> str:
    return f"{item.id} ({item.name})" if item.name else str(item.id)
