"""The lines of Table 1, which are also the covariates of a comparison."""

from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from specs.errors import Fault, Place
from specs.language.model import Criterion, Facts, Node, Own, Study, Variable
from specs.language.model.base import Number, Text, VariableName
from specs.language.model.strata import rising
from specs.language.readback.criteria import criterion_text
from specs.language.readback.names import Names
from specs.language.readback.words import number
from specs.language.scales import default_limits

_TINY = 1e-9


def _not_tiny(limits: tuple[float, float]) -> tuple[float, float]:
    """Dividing by less, or squaring it, fails in some engines, and only if somebody has a value."""
    if any(0 < abs(one) < _TINY for one in (*limits, limits[1] - limits[0])):
        raise ValueError(f"each limit must be 0 or at least {_TINY:g} in size, and as far from the other")
    return limits


ValueLimits = Annotated[tuple[Number, Number], AfterValidator(rising), AfterValidator(_not_tiny)]
AGE: dict[str, Variable] = {"age": Own(field="age")}


class Characteristic(Node):
    """A line of Table 1: the share for whom a criterion holds, or the mean of a variable."""

    name: Text
    where: Criterion | None = None
    variable: VariableName | None = None
    limits: ValueLimits | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.where is None) == (self.variable is None) or (self.limits and not self.variable):
            raise ValueError("needs either `where`, or `variable` with optional `limits`")
        return self

    def words(self, names: Names) -> str:
        meaning = criterion_text(names, self.where, names.member) if self.where else names.variable(self.variable or "")
        return self.name if meaning == self.name else f"{self.name} ({meaning})"


def with_age_and_sex(study: Study, given: tuple[Characteristic, ...], place: Place) -> tuple[Characteristic, ...]:
    """The lines that are given, after the two that every table has, and each with its limits."""
    usual = [Characteristic(name="age", variable="age"), Characteristic(name="female", where=Facts(sex=("female",)))]
    lines = [line for line in usual if line.name not in {other.name.lower() for other in given}] + list(given)
    if len({line.name for line in lines}) < len(lines):
        raise Fault(place, "two characteristics have the same name", "Give each its own `name`.")
    return tuple(
        line.replace(limits=line.limits or default_limits(study, line.variable, place)) if line.variable else line
        for line in lines
    )


def limit_rules(study: Study, *lines: Characteristic) -> Iterator[str]:
    for line in lines:
        if line.variable and line.limits:
            yield (
                f"Unless a site is exact, the mean of {Names(study).variable(line.variable)} takes a value outside "
                f"{number(line.limits[0])} to {number(line.limits[1])} as the nearer limit."
            )
