"""Which sets, criteria and variables are the same for everyone at a site, because of what it lacks."""

from dataclasses import dataclass
from functools import cache

from site_agent.compile.gaps.fields import of_fact, of_field
from site_agent.compile.gaps.tables import no_records
from site_agent.compile.statement import Statement
from site_agent.compile.values import is_count
from specs.language import model
from specs.language.model import Criterion, EventSet


@dataclass(frozen=True)
class Forced:
    """A criterion that has the same value for everyone here, and why."""

    holds: bool
    reason: str


class Emptiness:
    def __init__(self, statement: Statement) -> None:
        self.statement, self.study = statement, statement.study
        self.unavailable = cache(lambda name: self.empty(self.study.events[name]))

    def empty(self, events: EventSet) -> str | None:
        """Why a set can have no event here."""
        if events.table and (why := no_records(self.statement, events)):
            return why
        if events.sources and all(map(self.unavailable, events.sources)):
            return self.unavailable(events.sources[0])
        never = [one.reason for line in events.where if (one := self.forced(line, events)) and not one.holds]
        return next(filter(None, [*never, *map(self.unavailable, events.intersect)]), None)

    def forced(self, criterion: Criterion, events: EventSet) -> Forced | None:
        match criterion:
            case model.All():
                return self._so_many(criterion.all, len(criterion.all), None, events)
            case model.AnyOf():
                return self._so_many(criterion.any, 1, None, events)
            case model.Not():
                return self._so_many((criterion.not_,), 0, 0, events)
            case model.SoMany():
                return self._so_many(criterion.of, criterion.at_least or 0, criterion.at_most, events)
            case model.Has():
                why = self.unavailable(criterion.has)
                return Forced(criterion.count.holds(0), why) if why else None
            case model.Compared():
                why = self.missing(criterion.variable, events)
                zero = is_count(self.study.variables[criterion.variable])
                return Forced(zero and criterion.holds(0), why) if why else None
        reasons = (of_fact(self.statement, key, wanted, events) for key, wanted in criterion.given())
        return next((Forced(False, why) for why in reasons if why), None)

    def _so_many(
        self, criteria: tuple[Criterion, ...], least: int, most: int | None, events: EventSet
    ) -> Forced | None:
        forced = [one for criterion in criteria if (one := self.forced(criterion, events))]
        low, most = sum(one.holds for one in forced), len(criteria) if most is None else most
        high = low + len(criteria) - len(forced)
        if forced and (high < least or low > most):
            return Forced(False, next(one.reason for one in forced if one.holds == (low > most)))
        return Forced(True, forced[0].reason) if forced and least <= low and high <= most else None

    def missing(self, name: str, events: EventSet) -> str | None:
        """Why a variable can have no value here, or none but 0."""
        match variable := self.study.variables[name]:
            case model.Arithmetic():
                operands = [one for one in variable.operation[1] if isinstance(one, str)]
                nullable = [one for one in operands if not is_count(self.study.variables[one])]
                return next(filter(None, (self.missing(one, events) for one in nullable)), None)
            case model.Sequence():
                return self.unavailable(variable.sequence[0]) if all(map(self.unavailable, variable.sequence)) else None
            case model.Summary() if why := self.unavailable(variable.of):
                return why
            case model.Summary() if variable.reads_field:
                return of_field(self.statement, variable.field, self.study.events[variable.of], variable)
            case model.Own():
                return of_field(self.statement, variable.field, events, variable)
        return None
