"""What a requester may ask. Each verdict rests on the spec, the settings and the vocabulary, never on a patient.

A study is judged twice: by what it says that it reads, and once compiled by what its SQL does read. So an analysis
that forgets to name a table, or to read it through `records`, is refused all the same.
"""

from collections.abc import Iterable, Iterator

from sqlglot import exp

from site_agent.compile.statement import Statement
from site_agent.compile.withheld import FILTER, VETTED
from site_agent.config import Access
from site_agent.plan import Compiled, CompiledForNoise, StudyPlan
from site_agent.warehouse.observed import SETTLED_TABLES
from specs.language.model import CONCEPT_FIELDS, Facts
from specs.language.omop import DEMOGRAPHICS, TABLES
from specs.protocol.quantities import DEATHS

_LINKED_TABLES = {"visit_type": "visit", "specialty": "provider"}
_ALWAYS_READ = ("people", "periods")  # who the persons are, and when they are observed
_SPEC_NAMES = {SETTLED_TABLES.get(table.cdm_name, table.cdm_name): name for name, table in TABLES.items()}
_EXCLUDED = "The study asks for {}, which the site's steward excludes."
_UNVETTED = "The study would read the {} table without leaving out the concepts that the site's steward excludes."


def refusals(plan: StudyPlan, access: Access) -> Iterator[str]:
    for analysis in plan.study.analyses:
        if access.analyses is not None and analysis.kind not in access.analyses:
            yield f"You may not ask for `{analysis.kind}` here. Allowed: {', '.join(access.analyses) or 'none'}."
    yield from _of_tables(_tables_named(plan), access)
    if plan.statement.withheld:
        yield from map(_EXCLUDED.format, _excluded(plan))


def refusals_of_sql(compiled: Compiled | CompiledForNoise, access: Access) -> Iterator[str]:
    if access.tables is None and not compiled.plan.statement.withheld:
        return
    for query in compiled.queries:
        own = {*_ALWAYS_READ, *(relation.alias for relation in query.find_all(exp.CTE))}
        for table in query.find_all(exp.Table):
            name, marks = _SPEC_NAMES.get(table.name, table.name), table.this.meta
            if table.name not in own and FILTER not in marks:
                yield from _of_tables([(name, "")], access)
                if compiled.plan.statement.withheld and VETTED not in marks:
                    yield _UNVETTED.format(name)
        if excluded := _excluded_groups(compiled.plan.statement):
            read = {one.name for one in query.find_all(exp.Column)}
            yield from (_EXCLUDED.format(one) for one in excluded if one in read)


def _of_tables(read: Iterable[tuple[str, str]], access: Access) -> Iterator[str]:
    for table, why in read:
        if access.tables is not None and table not in access.tables:
            yield f"You may not read the {table} table here{why}. Allowed: {', '.join(access.tables) or 'none'}."


def _tables_named(plan: StudyPlan) -> Iterator[tuple[str, str]]:
    statement = plan.statement
    yield from ((table, "") for table in statement.named_tables)
    yield from ((table, f", which `{key}` needs") for key, table in _LINKED_TABLES.items() if key in statement.fields)
    for one in plan.analyses:
        if DEATHS in one.analysis.quantities:  # any study may end follow-up at death, but not count the deaths
            yield "death", f", and `{one.analysis.kind}` tells how many died"
        yield from ((table, f", which {what} needs") for table, what in one.tables())


def _excluded(plan: StudyPlan) -> Iterator[str]:
    """The excluded concepts that the study asks for by name. A wider set is a gap, and not a refusal."""
    study, statement, hidden = plan.study, plan.statement, plan.statement.withheld
    for name, expansion in statement.concepts.items():
        listed = [item.id for item in study.concepts[name].include if item.id in expansion.ids]
        yield from (f"concept {one} in '{name}'" for one in listed if one in hidden)
        if expansion.with_codes and expansion.with_codes <= hidden:
            yield f"the concepts of '{name}'"
    groups = {name for one in plan.analyses for name in one.demographics()}
    groups.update(one for one in study.by if isinstance(one, str))
    for key, wanted in (pair for node in statement.nodes if isinstance(node, Facts) for pair in node.given()):
        groups.add(key)
        if key in (*CONCEPT_FIELDS, *DEMOGRAPHICS):
            yield from (f"concept {one}" for one in wanted if one in hidden)
    yield from (one for one in _excluded_groups(statement) if one in groups)


def _excluded_groups(statement: Statement) -> list[str]:
    """Which of sex, race and ethnicity have some concept that is excluded."""
    hidden = statement.withheld
    return [name for name, groups in DEMOGRAPHICS.items() if not all(map(hidden.isdisjoint, groups.values()))]
