"""Whether a site answers a study. It declines wherever its number could answer another question than the one asked."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from site_agent.compile.empty import Emptiness
from site_agent.compile.gaps.fields import of_fact, of_field, of_field_sets, of_follow_up
from site_agent.compile.gaps.gap import Gap, filled_tables, no_rows
from site_agent.compile.gaps.tables import of_tables, unknown
from site_agent.compile.membership import tables_of
from site_agent.compile.statement import Statement
from specs.analyses.compare import Compare
from specs.analyses.cooccurrence import Cooccurrence
from specs.analyses.distribution import Distribution
from specs.analyses.feasibility import Feasibility, screening
from specs.analyses.feasibility.criteria import criteria_nodes, is_test, results_needed
from specs.analyses.top import Top
from specs.language import model
from specs.language.model import Analysis, EventSet, Node
from specs.language.structure import leaves, names_used
from specs.support.listing import some

_MOST_REASONS = 3
_CHANGE = "Change the spec to use what the site has, or go on without this site."
_AT_SCREENING = ", so patients count as untested until the trial screens them"
_OPTIONAL = (
    "If the study can do without it, give that set, criterion or cohort `optional: true` "
    "(for a question, in the spec from --plan-only)."
)


class Availability:
    def __init__(self, statement: Statement) -> None:
        self.statement, self.study = statement, statement.study
        self._emptiness = Emptiness(statement)
        self._of_set = cache(lambda name: self._under(self.study.events[name], self.study.events[name]))
        cohort = self.study.cohort
        self._gaps = self._under((cohort, self.study.by, self.study.analyses), cohort)
        self._gaps += self._of_persons(one for one in self.study.by if isinstance(one, str))
        for analysis in self.study.analyses:
            self._gaps += _excused(of_follow_up(self.statement, analysis), cohort.optional)
            self._gaps += self._of_persons(["age", "sex"] if getattr(analysis, "standardise", None) else [])

    def obstacle(self) -> Gap | None:
        """Why the site cannot answer, if so."""
        reasons = [self._emptiness.empty(self._before_tests() if screening(self.study) else self.study.cohort)]
        reasons += [reason for analysis in self.study.analyses for reason in self._nothing_to_measure(analysis)]
        if reason := next(filter(None, reasons), None):
            return Gap(reason, _CHANGE)
        if not (gaps := [gap for gap in dict.fromkeys(self._gaps) if gap.declines][:_MOST_REASONS]):
            return None
        mends = dict.fromkeys([*(gap.mend for gap in gaps if gap.mend), _OPTIONAL])
        return Gap("; ".join(gap.text for gap in gaps), " ".join(mends))

    def _before_tests(self) -> EventSet:
        """A trial's cohort without the lines that rest on results, if the site keeps any results at all."""
        study, where = self.study, self.study.cohort.where
        read = ((lab.line, one) for lab in results_needed(study) for one in leaves(study, study.events[lab.events]))
        tested = {line for line, one in read if filled_tables(self.statement, one)}
        return study.cohort.replace(where=tuple(line for n, line in enumerate(where) if n not in tested))

    def warnings(self) -> list[str]:
        return [sentence(text) for text in dict.fromkeys(gap.text for gap in self._gaps)]

    def left_out(self, name: str) -> str | None:
        """Why a negative control, or a condition of a `cooccurrence`, gets no cells. The rest is answered."""
        lacking = (gap.text for gap in self._of_set(name) if gap.declines)
        return self._emptiness.unavailable(name) or next(lacking, None)

    def pairs(self, analysis: Cooccurrence) -> list[tuple[str, str]]:
        """Those that get cells."""
        return [pair for pair in self._seen_pairs(analysis) if self._is_optional(pair) or not self._overlap(*pair)]

    def _nothing_to_measure(self, analysis: Analysis) -> Iterator[str | None]:
        """Not even an optional part may be all that is measured."""
        cohort, emptiness = self.study.cohort, self._emptiness
        match analysis:
            case Distribution():
                yield emptiness.missing(analysis.variable, cohort)
            case Compare():
                arms = (emptiness.forced(arm, cohort) for arm in (analysis.target, analysis.comparator))
                yield from (arm.reason for arm in arms if arm and not arm.holds)
                treatments = names_used(analysis.on_treatment, self.study) if analysis.on_treatment else ()
                yield from map(emptiness.unavailable, (*analysis.outcome, *(name for _, name in treatments)))
            case Top() if analysis.of in self.study.variables:
                yield emptiness.missing(analysis.of, cohort)
            case Top():
                yield emptiness.unavailable(analysis.of)
                yield of_field(self.statement, analysis.field, self.study.events[analysis.of])
            case Feasibility():
                if analysis.seen_by and (why := emptiness.unavailable(analysis.seen_by)):
                    yield f"{why}, so nobody is known to be seen (`seen_by` can name other records)"
            case Cooccurrence():
                if not self.pairs(analysis):
                    yield next(self._of_pairs(analysis)).text
                if "visit_days" in analysis.adjust and not self.statement.local.has_rows("visit"):
                    yield f"{no_rows(self.statement, 'visit')}, so `adjust` cannot have visit_days"
                for name in (one for one in analysis.adjust if one in ("age", "sex")):
                    yield (why := of_field(self.statement, name, cohort)) and f"{why}, so `adjust` cannot have it"
            case _:
                yield from (emptiness.unavailable(name) for _, name in names_used(analysis, self.study))

    def _under(self, part: object, anchor: EventSet) -> list[Gap]:
        """The gaps of a part of the spec that is about the events of `anchor`, and of all that it names."""
        if isinstance(part, dict | tuple):
            children = part.values() if isinstance(part, dict) else part
            return list(dict.fromkeys(gap for child in children for gap in self._under(child, anchor)))
        if not isinstance(part, Node):
            return []
        found = [*self._of_node(part, anchor), *self._under(part.__dict__, anchor), *self._named(part, anchor)]
        # A ranking names what a site never records, and so does a trial's verdict on it.
        if getattr(part, "top", None) or (part is self.study.cohort and screening(self.study)):
            found = [replace(gap, declines=False) if gap.unheard_of else gap for gap in found]
        if self._is_screening_test(part):
            found = [
                replace(gap, text=gap.text + _AT_SCREENING, declines=False) if gap.declines else gap for gap in found
            ]
        return _excused(found, getattr(part, "optional", False))

    def _is_screening_test(self, node: Node) -> bool:
        """Whether it is the part of a trial's criterion that seeks a test."""
        if not (screening(self.study) and isinstance(node, model.Has | model.Summary)):
            return False
        sought = node.has if isinstance(node, model.Has) else node.of
        return any(node is one for one in criteria_nodes(self.study)) and is_test(self.study, sought)

    def _named(self, node: Node, anchor: EventSet) -> Iterator[Gap]:
        for section, name in names_used(node, self.study):
            if section == "variables":
                yield from self._under(self.study.variables[name], anchor)
            elif section != "events" or self._is_unknown_alternative(node, name):
                continue
            elif isinstance(node, Analysis) and name in node.dispensable and (why := self.left_out(name)):
                verb = "matches nothing" if isinstance(node, Feasibility) else "is left out"
                yield Gap(f"'{name}' {verb} here: {why}", declines=False)
            else:
                yield from self._of_set(name)

    def _is_unknown_alternative(self, node: Node, name: str) -> bool:
        """In a union, such a set is like one more listed concept that the site neither knows nor uses."""
        if not (isinstance(node, EventSet) and name in node.of) or all(map(self._emptiness.unavailable, node.of)):
            return False
        read = leaves(self.study, self.study.events[name])
        return bool(read) and all(unknown(self.statement, one) for one in read)

    def _of_node(self, node: Node, anchor: EventSet) -> Iterator[Gap]:
        if isinstance(node, model.Nearby):
            sets = [self.study.events[name] for section, name in names_used(node, self.study) if section == "events"]
            by_visit = [anchor, *sets] if node.same_visit else sets * (getattr(node, "distinct", None) == "visits")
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
                yield from self._of_persons(["age"])
            case Cooccurrence():
                yield from self._of_pairs(node)

    def _of_persons(self, keys: Iterable[str]) -> list[Gap]:
        return [
            gap for key in keys for gap in self._on(self.study.cohort, of_field(self.statement, key, self.study.cohort))
        ]

    def _on(self, events: EventSet, why: str | None) -> list[Gap]:
        """A field of an optional set is optional too."""
        read = leaves(self.study, events)
        return _excused(
            [Gap(why)] if why else [], events.optional or (bool(read) and all(one.optional for one in read))
        )

    def _seen_pairs(self, analysis: Cooccurrence) -> list[tuple[str, str]]:
        seen = {name for name in analysis.conditions if not self.left_out(name)}
        return [pair for pair in analysis.pairs if seen.issuperset(pair)]

    def _of_pairs(self, analysis: Cooccurrence) -> Iterator[Gap]:
        shared = [pair for pair in self._seen_pairs(analysis) if self._overlap(*pair)]
        for optional, effect in ((False, "is left out"), (True, "has an inflated odds ratio")):
            if pairs := [f"'{pair[0]}' with '{pair[1]}'" for pair in shared if self._is_optional(pair) == optional]:
                why = f"one record can count as both conditions, so each of these pairs {effect}"
                yield Gap(f"{why}: {some(pairs)}. `exclude` can part their concepts", declines=False)
        if not self._seen_pairs(analysis):
            yield from map(Gap, filter(None, map(self.left_out, analysis.conditions)))

    def _is_optional(self, names: tuple[str, ...]) -> bool:
        return any(self.study.events[name].optional for name in names)

    def _overlap(self, first: str, second: str) -> bool:
        def overlap(one: EventSet, other: EventSet) -> bool:
            if set(tables_of(self.statement, one)).isdisjoint(tables_of(self.statement, other)):
                return False
            concepts = self.statement.concepts
            return not (one.concepts and other.concepts) or any(
                not concepts[x].with_mapped.isdisjoint(concepts[y].with_mapped)
                for x in one.concepts
                for y in other.concepts
            )

        ones, others = (leaves(self.study, self.study.events[name]) for name in (first, second))
        return any(overlap(one, other) for one in ones for other in others)


def _excused(gaps: Iterable[Gap], optional: bool) -> list[Gap]:
    waived = "an optional part is lacking: "
    return [replace(gap, text=waived + gap.text, declines=False) if optional and gap.declines else gap for gap in gaps]


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."
