"""Checks that every name means an earlier one, and that every field exists where it is read."""

import difflib
from collections.abc import Iterable

from specs.errors import Fault, Place
from specs.language.model import EVERYONE, Arithmetic, EventSet, Facts, Node, OnDate, Own, Sequence, Study, walk
from specs.language.model.base import Section
from specs.language.structure import anchor_fields, fields, match_fields, names_used, source_fields
from specs.support.limits import MAX_CHAIN, MAX_PARTS, MAX_SETS

_NOUN = {"concepts": "concept set", "events": "event set", "variables": "variable"}


def check_references(study: Study) -> None:
    if len(study.events) + len(study.variables) > MAX_SETS:
        raise Fault((), f"it has more than {MAX_SETS} event sets and variables", "Split the study.")
    if EVERYONE in study.events:
        raise Fault(("events", EVERYONE), f"the name '{EVERYONE}' is reserved", "Choose another name.")
    if clash := study.events.keys() & study.variables.keys():
        raise Fault(("variables", min(clash)), "an event set has the same name", "Rename one of the two.")
    if not study.cohort.entry:
        raise Fault(("cohort",), "'entry' is missing", "Name an event set, or write `entry: everyone`.")
    names = _Names(study)
    for name in study.events:
        names.size("events", name)
    for name in study.variables:
        names.size("variables", name)
    parts: list[tuple[Place, object]] = [(("cohort",), study.cohort), (("by",), study.by)]
    parts += [(("analyses", n), analysis) for n, analysis in enumerate(study.analyses)]
    if sum(names.size_of(part, place) for place, part in parts) > MAX_PARTS:
        raise _too_large(())
    for name, events in study.events.items():
        _check_set(study, events, ("events", name))
    _check_set(study, study.cohort, ("cohort",))
    for place, part in parts[1:]:
        _check_fields(study, part, fields(study, study.cohort), place, in_where=False)


def _too_large(place: Place) -> Fault:
    limits = f"{MAX_PARTS:,} parts, or {MAX_CHAIN} names in a chain"
    return Fault(place, f"with its names written out, it is past the limit of {limits}", "Split the study.")


class _Names:
    """Checks each reference, and counts the nodes that a name stands for, so that a spec cannot explode in size."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.known: dict[tuple[Section, str], int] = {}
        self.chains: dict[str, int] = {}
        self.open: list[str] = []

    def size(self, section: Section, name: str) -> int:
        if (section, name) not in self.known:
            self.open.append(name)
            self.chains[name] = 1
            if len(self.open) > MAX_CHAIN:
                raise _too_large((section, name))
            self.known[section, name] = self.size_of(getattr(self.study, section)[name], (section, name))
            self.open.pop()
        return self.known[section, name]

    def size_of(self, part: object, place: Place) -> int:
        if isinstance(part, EventSet) and part.where:
            lines = sum(self.size_of(line, (*place, "where", n)) for n, line in enumerate(part.where))
            return lines + self.size_of(part.replace(where=()), place)
        total = 0
        for node in walk(part):
            total += 1
            for section, name in names_used(node, self.study):
                self._check_name(node, section, name, place)
                if section != "concepts":
                    divides = isinstance(node, Arithmetic) and name in (node.divide or ())[1:]
                    total += self.size(section, name) * (2 if divides else 1)  # it is tested, then used
                    if self.open:
                        self.chains[self.open[-1]] = max(self.chains[self.open[-1]], self.chains[name] + 1)
                    if total > MAX_PARTS or self.chains[name] >= MAX_CHAIN:
                        raise _too_large(place)
        return total

    def _check_name(self, node: Node, section: Section, name: str, place: Place) -> None:
        declared = list(getattr(self.study, section))
        if name not in declared:
            raise Fault(place, f"there is no {_NOUN[section]} named '{name}'", self._hint(section, name, declared))
        if section == "concepts":
            return
        users = [declared.index(user) for user in self.open if user in declared]
        if users and declared.index(name) >= min(users):
            mend = "Names refer only to earlier names: move it up, or name a second set."
            raise Fault(place, f"'{name}' is used before it is complete", mend)
        if section == "variables" and isinstance(self.study.variables[name], Sequence) != node.takes_sequences:
            mend = "`top` lists event sets and sequences; everything else takes a number."
            raise Fault(place, f"the variable '{name}' does not fit here", mend)

    def _hint(self, section: Section, name: str, declared: list[str]) -> str:
        if section == "events" and name in self.study.concepts:
            return f"'{name}' is a concept set. Under `events`, add {name}: {{table: …, concepts: {name}}}."
        near = difflib.get_close_matches(name, declared, 1)
        return f"Did you mean '{near[0]}'?" if near else f"Declare it under `{section}`."


def _check_set(study: Study, events: EventSet, place: Place) -> None:
    if isinstance(events.entry, OnDate) and events is study.cohort and study.period and study.period.from_:
        raise Fault(("period", "from"), "the entry date already starts the study", "Give `period` only a `to`.")
    for n, line in enumerate(events.where):
        _check_fields(study, line, source_fields(study, events), (*place, "where", n), in_where=True)


def _check_fields(study: Study, part: object, offered: frozenset[str], place: Place, in_where: bool) -> None:
    for node in walk(part):
        if isinstance(node, Facts) and (node.gap or node.change) and not in_where:
            raise Fault(place, "`gap` and `change` belong in the `where` of an event set or cohort")
        if in_where and isinstance(node, Own) and node.field == "days_in_cohort":
            mend = "Use it in `by` or an analysis. In `where`, write `length` or `observed: {after: DAYS}`."
            raise Fault(place, "`days_in_cohort` is known only once a member has entered", mend)
        _require(anchor_fields(node), offered, "these events", place)
        for section, name in names_used(node, study):
            if section == "events":
                _require(match_fields(node), fields(study, study.events[name]), f"the events of '{name}'", place)
            elif section == "variables":
                _check_fields(study, study.variables[name], offered, place, in_where)


def _require(needed: Iterable[str], offered: frozenset[str], whose: str, place: Place) -> None:
    if lost := set(needed) - offered:
        raise Fault(
            place,
            f"{whose} have no field '{'value' if 'value' in lost else min(lost)}'",
            f"They have: {', '.join(sorted(offered - {'provider'})) or 'only a start and an end'}. "
            "A union keeps the fields that its parts share, and episodes keep none.",
        )
