"""Holds a new import against the one that it would replace."""

from collections import Counter
from collections.abc import Iterator

from site_agent.warehouse.catalog import Catalog
from site_agent.warehouse.cdm import TABLES, CdmTable
from site_agent.warehouse.doubts import Doubt, has_shrunk
from site_agent.warehouse.facts import RELEASED, ask, counts
from site_agent.warehouse.findings import findings
from site_agent.warehouse.sql import sql
from site_agent.warehouse.store import Store

_A_FEW = 10  # rows that a correction, or persons that an erasure, can take from a table's end
_NEWEST = "Give the newest export."


def losses(before: Catalog, after: Catalog, grown_to: dict[str, int]) -> Iterator[Doubt]:
    """An export that is half done must not make a site answer as if nobody had died."""
    for name, rows in after.rows.items():
        had, subject = max(before.rows.get(name, 0), grown_to.get(name, 0)), f"{name} has shrunk"
        former, parts = (Counter(one.files.get(name)) for one in (before, after))
        if had and not rows:
            yield Doubt(subject, f"The source no longer has rows of {name}.", "Load what is missing.")
        elif has_shrunk(had, rows):
            yield Doubt(subject, f"{name} had {had:,} rows, and now has {rows:,}.", "Load what is missing.")
        elif rows < had and parts and parts < former:
            fault = f"{name} has lost rows, and its part {min(former - parts)}."
            yield Doubt(subject, fault, "Load what is missing.")
    if not any(one.fatal for one in findings(before)):
        yield from (Doubt("no study can be answered", one.fault, one.mend) for one in findings(after) if one.fatal)


def setbacks(before: Store, after: Store, changed: list[str]) -> Iterator[Doubt]:
    """What shows only in the rows of two stores: an older export, one added to the last, or a mix of two."""
    was, now = (ask(store.fetch, {"day": RELEASED})["day"] for store in (before, after))
    if was and now and now < was:
        yield Doubt("the release is older", f"cdm_source gives the release as {now}, and it was {was}.", _NEWEST)
    for table in TABLES.values():
        if "person_id" not in table.types or {table.name, "person"}.isdisjoint(changed):
            continue
        had, rows = before.catalog.rows.get(table.name, 0), after.catalog.rows[table.name]
        if rows and had and not has_shrunk(had, rows):
            yield from _fewer_usable(before, after, table)
            yield from _ends_earlier(before, after, table)
        if had and rows > 1.5 * had and (distinct := _distinct(after, table)) < 0.75 * rows:
            fault = f"{table.name} had {had:,} rows, and now has {rows:,}, of which {rows - distinct:,} repeat others."
            yield Doubt(f"{table.name} has its rows twice", fault, "Export it into an empty folder.")


def _fewer_usable(before: Store, after: Store, table: CdmTable) -> Iterator[Doubt]:
    dated = "".join(f" AND {name} IS NOT NULL" for name in table.essential if name.endswith("_date"))
    usable = f"{table.name} WHERE person_id IN (SELECT person_id FROM person){dated}"
    facts = {"persons": ("COUNT(DISTINCT person_id)", usable), "rows": ("COUNT(*)", usable)}
    was, now = (ask(store.fetch, facts) for store in (before, after))
    for what in facts:
        if has_shrunk(had := int(was[what] or 0), has := int(now[what] or 0)):
            fault = f"{table.name} had {had:,} {what} that a study can count, and now has {has:,}."
            yield Doubt(f"{table.name} has shrunk", fault, "A row needs its dates, and a person who is in person.")
            return


def _ends_earlier(before: Store, after: Store, table: CdmTable) -> Iterator[Doubt]:
    """Days that are still to come are placeholders, and a few persons who were erased take their rows along."""
    for day in [name for name in table.essential if name.endswith("_date")][-1:]:
        past = f"{table.name} WHERE {day} <= CURRENT_DATE"
        if last := ask(after.fetch, {day: (f"MAX({day})", past)})[day]:
            newer = f"{past} AND {day} > CAST('{last}' AS DATE)"
            later = counts(before.fetch, {day: newer})[day]
            ongoing = counts(after.fetch, {day: f"{table.name} WHERE {day} > CURRENT_DATE"})[day]
            if later > ongoing + _A_FEW and not _are_erased(before, after, newer):
                fault = f"{table.name} now ends on {last}, and it had {later:,} later rows."
                yield Doubt(f"{table.name} ends earlier", fault, _NEWEST)


def _are_erased(before: Store, after: Store, rows: str) -> bool:
    found = before.fetch(sql(f"SELECT DISTINCT person_id FROM {rows} LIMIT {_A_FEW + 1}"))[0].to_pylist()
    left = f"person WHERE person_id IN ({', '.join(str(one if one is not None else 'NULL') for one in found)})"
    return len(found) <= _A_FEW and not counts(after.fetch, {"left": left})["left"]


def _distinct(store: Store, table: CdmTable) -> int:
    """A row that was loaded twice may have got a new id."""
    columns = [f'"{name}"' for name in table.types if name != f"{table.name}_id" or table.name == "person"]
    return int(ask(store.fetch, {"n": (f"COUNT(DISTINCT HASH({', '.join(columns)}))", table.name)})["n"] or 0)
