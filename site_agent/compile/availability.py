"""Walks the parts of a study, and finds what the site lacks for each. It rests on whole tables, never on a cohort."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache

from site_agent.compile.empty import Emptiness
from site_agent.compile.gaps.fields import of_fact, of_field, of_field_sets
from site_agent.compile.gaps.gap import Gap
from site_agent.compile.gaps.tables import of_tables, unknown
from site_agent.compile.statement import Statement
from specs.language import model
from specs.language.model import Analysis, EventSet, Node
from specs.language.structure import leaves, names_used, sets_named

_MAY_BE_OPTIONAL = (EventSet, model.All, model.AnyOf, model.Not, model.SoMany, model.Has, model.Compared, model.Facts)


class Availability:
    def __init__(
        self, statement: Statement, revise: Callable[[Node, list[Gap]], list[Gap]], when_lacking: Mapping[str, str]
    ) -> None:
        """The analyses may `revise` the gaps of any node. `when_lacking` has the words of each, by its label."""
        self.statement, self.study, self._revise, self._when_lacking = statement, statement.study, revise, when_lacking
        self.emptiness = Emptiness(statement)
        self._of_set = cache(lambda name: self._under(self.study.events[name], self.study.events[name]))

    def gaps(self) -> list[Gap]:
        """What the site lacks for the cohort, for the strata, and for all that the analyses name."""
        study = self.study
        found = self._under((study.cohort, study.by, study.analyses), study.cohort)
        return found + self.of_persons(one for one in study.by if isinstance(one, str))

    def left_out(self, name: str) -> str | None:
        """Why an event set that an analysis can do without gets no cells, if so."""
        lacking = (gap.text for gap in self._of_set(name) if gap.declines)
        return self.emptiness.unavailable(name) or next(lacking, None)

    def of_persons(self, keys: Iterable[str]) -> list[Gap]:
        """A gap for each of age, sex, race and ethnicity that is asked for, and that the site does not record."""
        cohort = self.study.cohort
        return [gap for key in keys for gap in self._on(cohort, of_field(self.statement, key, cohort))]

    def _under(self, part: object, anchor: EventSet) -> list[Gap]:
        """The gaps of a part of the spec that is about the events of `anchor`, and of all that it names."""
        if isinstance(part, dict | tuple):
            children = part.values() if isinstance(part, dict) else part
            return list(dict.fromkeys(gap for child in children for gap in self._under(child, anchor)))
        if not isinstance(part, Node):
            return []
        found = [*self._of_node(part, anchor), *self._under(part.__dict__, anchor), *self._named(part, anchor)]
        optional = isinstance(part, _MAY_BE_OPTIONAL) and part.optional
        return excused(self._revise(part, found), optional)

    def _named(self, node: Node, anchor: EventSet) -> Iterator[Gap]:
        for section, name in names_used(node, self.study):
            if section == "variables":
                yield from self._under(self.study.variables[name], anchor)
            elif section != "events" or self._is_unknown_alternative(node, name):
                continue
            elif isinstance(node, Analysis) and name in node.dispensable and (why := self.left_out(name)):
                yield Gap(f"'{name}' {self._when_lacking[node.label]} here: {why}", declines=False)
            else:
                yield from self._of_set(name)

    def _is_unknown_alternative(self, node: Node, name: str) -> bool:
        """Whether the node is a union, and this one of its sets has only concepts that the site does not know."""
        if not (isinstance(node, EventSet) and name in node.of) or all(map(self.emptiness.unavailable, node.of)):
            return False
        read = leaves(self.study, self.study.events[name])
        return bool(read) and all(unknown(self.statement, one) for one in read)

    def _of_node(self, node: Node, anchor: EventSet) -> Iterator[Gap]:
        if isinstance(node, model.Nearby):
            sets = [self.study.events[name] for name in sets_named(self.study, node)]
            by_visit = [anchor, *sets] if node.same_visit else sets * (node.field_read == "visits")
            yield from (gap for one in by_visit for gap in self._on(one, of_field(self.statement, "visits", one)))
        match node:
            case EventSet() if node.table:
                yield from of_tables(self.statement, node)
            case model.Facts():
                for key, wanted in node.given():
                    yield from self._on(anchor, of_fact(self.statement, key, wanted, anchor))
                    yield from of_field_sets(self.statement, key, wanted)
            case model.Own():
                yield from self._on(anchor, of_field(self.statement, node.field, anchor, node))
            case model.Summary() if node.reads_field:
                events = self.study.events[node.of]
                yield from self._on(events, of_field(self.statement, node.field, events, node))
            case model.AgeBands():
                yield from self.of_persons(["age"])

    def _on(self, events: EventSet, why: str | None) -> list[Gap]:
        """A field of an optional set is optional too."""
        read = leaves(self.study, events)
        return excused([Gap(why)] if why else [], events.optional or (bool(read) and all(one.optional for one in read)))


def excused(gaps: Iterable[Gap], optional: bool) -> list[Gap]:
    """The gaps of an `optional` part are only caveats."""
    waived = "an optional part is lacking: "
    return [replace(gap, text=waived + gap.text, declines=False) if optional and gap.declines else gap for gap in gaps]
