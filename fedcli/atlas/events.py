"""The spec's event sets. Steps join the set before them where their order allows, and equal sets share a name."""

from dataclasses import dataclass

from fedcli.atlas.concepts import free_name, slug
from fedcli.atlas.logic import leaves, reads_end
from fedcli.atlas.reader import Data
from specs.language.omop import TABLES

_STEPS = ("where", "pick", "shift", "episodes")
_ERAS = ("condition_era", "drug_era", "dose_era")
_END_REQUIRED = {"visit", "visit_detail", *_ERAS, "observation_period", "payer_plan_period"}


@dataclass(frozen=True)
class Events:
    """A set that has no name yet."""

    label: str
    body: Data
    has_visit: frozenset[bool]  # for each of its sources


def table_events(table: str, concepts: str | None, label: str | None = None) -> Events:
    body = {"table": [table], "concepts": [concepts] if concepts else []}
    label = label or concepts or (table if table == "death" else f"any_{table}")
    return Events(label, body, frozenset(["visit" in TABLES[table].fields]))


def _names_for(events: Events) -> list[str]:
    """Names for a set, best first. The plain label is kept for the set without filters."""
    label, where = events.label, leaves(events.body.get("where", []))
    tests = [test for test in where if not {"observed", "concept", "source_concept"} & set(test)]
    if not tests or label.startswith(("first_", "last_", "entry_")):
        return [label, *(f"{label}_{table}" for table in events.body.get("table", ())[:1])]
    if "has" in tests[0]:
        absent = {"not": tests[0]} in events.body["where"]
        return [f"{label}_{'without' if absent else 'with'}_{slug(tests[0]['has'], 25)}"]
    return [f"{label}_{slug(tests[0].get('name') or f'by {list(tests[0])[-1]}', 25)}"]


class EventSets:
    def __init__(self) -> None:
        self.declared: dict[str, Data] = {}
        self._ended: set[str] = set()

    def name(self, events: Events) -> str:
        if list(events.body) == ["of"] and len(events.body["of"]) == 1:
            return str(events.body["of"][0])
        name = next((name for name, body in self.declared.items() if body == events.body), None)
        if name is None:
            name = free_name(_names_for(events), self.declared)
            self.declared[name] = events.body
            shift = events.body.get("shift", {})
            if reads_end(events.body.get("where", [])) or "episodes" in events.body or "end" in str(shift.get("start")):
                self.need_ends(name)
        return name

    def tables(self, body: Data) -> set[str]:
        return set(body.get("table", ())).union(*(self.tables(self.declared[name]) for name in body.get("of", ())))

    def need_ends(self, name: str) -> None:
        """Marks a set and its sources as having their ends read, so that missing ones are filled in as ATLAS does."""
        self._ended.add(name)
        for source in self.declared[name].get("of", ()):
            self.need_ends(source)

    def then(self, events: Events, label: str | None = None, **steps: object) -> Events:
        steps = {step: how for step, how in steps.items() if how}
        if not steps:
            return events
        body = events.body
        later = _STEPS[max(1, min(map(_STEPS.index, steps))) :]
        if any(step in body for step in later):
            body = {"of": [self.name(events)]}
        if isinstance(more := steps.get("where"), list):
            steps["where"] = body.get("where", []) + more
        has_visit = frozenset([False]) if "episodes" in steps else events.has_visit
        return Events(label or events.label, body | steps, has_visit)

    def union(self, parts: list[Events], label: str) -> Events:
        parts = [part for n, part in enumerate(parts) if all(part.body != other.body for other in parts[:n])]
        if len(parts) == 1:
            return parts[0]
        has_visit = frozenset().union(*(part.has_visit for part in parts))
        if all(list(part.body) == ["table", "concepts"] and part.body["concepts"] for part in parts):
            tables, concepts = (list(dict.fromkeys(p.body[key][0] for p in parts)) for key in ("table", "concepts"))
            if len(tables) * len(concepts) == len(parts):
                label = concepts[0] if len(concepts) == 1 else label
                return Events(label, {"table": tables, "concepts": concepts}, has_visit)
        return Events(label, {"of": [self.name(part) for part in parts]}, has_visit)

    def as_data(self) -> dict[str, Data]:
        return {
            name: body | {"atlas_ends": name in self._ended and not set(body.get("table", ())) <= _END_REQUIRED}
            for name, body in self.declared.items()
        }
