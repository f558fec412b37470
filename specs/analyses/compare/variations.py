"""Sensitivity analyses: named variations of one comparison. Each travels as a comparison of its own."""

from typing import TYPE_CHECKING, Annotated, Any, Self, TypeVar

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from specs.analyses.common.follow_up import FollowUp
from specs.analyses.compare.design import Match, Matching, OnTreatment, Weight, Weighting
from specs.errors import Fault, Place
from specs.language.model import Node
from specs.language.model.base import Days, Name
from specs.language.readback.names import Names
from specs.language.readback.words import MEMBER, days, number, window

if TYPE_CHECKING:
    from specs.analyses.compare import Compare

C = TypeVar("C", bound="Compare")
MAIN = "Main"  # what the comparison itself is called beside its variations
_LONGEST_NAME = 200


class Variation(Node):
    """The comparison again, with these keys in the place of its own. `null` switches one off."""

    name: Annotated[Name, Field(max_length=60)]
    days: FollowUp | None = None
    washout: Days | None = None
    match: Match = None
    weight: Weight = None
    on_treatment: OnTreatment | None = None

    @model_validator(mode="after")
    def _can_hold(self) -> Self:
        if "days" in self.changes and not self.days:
            raise ValueError("`days` cannot be switched off; write [1, null] to follow to the end")
        if self.match and self.weight:
            raise ValueError("takes `match` or `weight`, not both")
        return self

    @model_serializer(mode="wrap")
    def _as_written(self, plain: SerializerFunctionWrapHandler) -> Any:
        """Here a key that is off differs from one that is left out."""
        data = plain(self)
        return {key: data.get(key) for key in ("name", *self.changes)}

    @property
    def changes(self) -> dict[str, Any]:
        return {key: value for key, value in self if key in self.model_fields_set and key != "name"}

    def applied_to(self, main: C) -> C:
        changes = ({"match": None, "weight": None} if self.match or self.weight else {}) | self.changes
        first, last = self.days or main.days
        at = tuple(day for day in main.at if first <= day and (last is None or day <= last))
        return main.replace(**changes, name=f"{main.label}: {self.name}", at=at, variations=())

    def words(self, names: Names, main: "Compare") -> str:
        """What it changes."""
        own, parts = self.applied_to(main), []
        if own.days != main.days:
            parts.append(f"at risk {window(own.days, MEMBER)}")
        if (own.washout or 0) != (main.washout or 0):
            parts.append(f"a washout of {days(own.washout)}" if own.washout else "no washout beyond the cohort's")
        if own.on_treatment != main.on_treatment:
            parts.append(_follow_up(names, own.on_treatment))
        if (own.match, own.weight) != (main.match, main.weight):
            parts.append(_adjustment(own.match or own.weight))
        return "; ".join(parts)


def check_variations(main: "Compare", names: Names, place: Place) -> None:
    for n, one in enumerate(main.variations):
        here = (*place, "variations", n)
        if one.name.lower() == MAIN.lower() or one.name in (other.name for other in main.variations[:n]):
            raise Fault(here, f"the name '{one.name}' is taken", "Give each variation its own `name`.")
        if len(one.applied_to(main).label) > _LONGEST_NAME:
            raise Fault(here, "its name and the analysis's are too long together", "Shorten the analysis's `name`.")
        if not one.words(names, main):
            mend = "Give it other `days`, or another `washout`, `on_treatment`, `match` or `weight`."
            raise Fault(here, f"'{one.name}' is the same as the main comparison", mend)


def variation_words(main: "Compare", names: Names) -> list[str]:
    return [f"The variation '{one.name}' is the same but for: {one.words(names, main)}." for one in main.variations]


def _follow_up(names: Names, treatment: OnTreatment | None) -> str:
    if not treatment:
        return "intention to treat"
    return (
        f"on treatment with {names.event(treatment.target)} (target) or {names.event(treatment.comparator)} "
        f"(comparator), with gaps of at most {days(treatment.gap)}"
        + f" and for {days(treatment.grace)} more"
        * bool(treatment.grace)
    )


def _adjustment(design: Matching | Weighting | None) -> str:
    if not design:
        return "crude, with nothing adjusted for"
    covariates = "on the covariates" + " and every common condition and drug" * design.all_common
    if isinstance(design, Weighting):
        return f"weighted to the {'overlap of the arms' if design.to == 'overlap' else 'target arm'} {covariates}"
    return f"matched {design.ratio}:1 {covariates} (caliper {number(design.caliper)}, seed {design.seed})"
