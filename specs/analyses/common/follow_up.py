"""A window of days in which members are at risk, and the rules by which follow-up ends."""

import math
from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from specs.errors import Place
from specs.language.ends import ends_at_discharge
from specs.language.model import Analysis, Study
from specs.language.model.base import Days
from specs.language.model.strata import MAX_CUTS, rising
from specs.language.structure import has_deaths, is_death

AALEN_JOHANSEN = "Cumulative incidence is Aalen and Johansen's at each site, with death competing."
EARLIER_CASES = "Persons who had the outcome earlier stay in, unless a step excludes them."
PERSON_TIME = "Person-time counts the first and last day and stops at the outcome; a year is 365.25 days."
_OPEN_ENDED_DAYS = (30, 60, 90, 180, 365, 548, 730, 1095, 1461, 1826, 2556, 3652)


def forward(days: tuple[int, int | None]) -> tuple[int, int | None]:
    if days[1] is not None and days[0] > days[1]:
        raise ValueError(f"follow-up opens on day {days[0]}, after it closes on day {days[1]}")
    return days


FollowUp = Annotated[
    tuple[Days, Days | None],
    AfterValidator(forward),
    Field(description="The first and last day at risk; null follows to the end."),
]


class Curve(Analysis):
    """It reports cumulative incidence by each day in `at`."""

    days: FollowUp
    at: Annotated[tuple[Days, ...], Field(max_length=MAX_CUTS), AfterValidator(rising)] = ()

    has_window = True

    @model_validator(mode="after")
    def _grid_fits(self) -> Self:
        first, last = self.days
        if self.at and (self.at[0] < first or (last is not None and self.at[-1] > last)):
            raise ValueError("every day in `at` must lie within `days`")
        return self

    def with_defaults(self, study: Study, place: Place) -> Self:
        return self.replace(at=self.at or _curve_days(*self.days))


def _curve_days(first: int, last: int | None) -> tuple[int, ...]:
    if last is None:
        return tuple(day for day in _OPEN_ENDED_DAYS if day > first) or (first,)
    return tuple(sorted({first - 1 + math.ceil((last - first + 1) * n / MAX_CUTS) for n in range(1, MAX_CUTS + 1)}))


def death_rules(study: Study, *outcomes: str) -> Iterator[str]:
    if any(is_death(study, outcome) for outcome in outcomes):
        yield (
            "Death counts only during follow-up, since the cohort has an exit."
            if study.cohort.exit
            else "Death is also sought after observation ends; survivors are followed as long as deaths are traced."
        )
    if any(has_deaths(study, study.events[name]) and not is_death(study, name) for name in outcomes):
        yield "In an outcome that has other records too, death counts only during observation, as they do."


def discharge_rule(study: Study) -> Iterator[str]:
    if ends_at_discharge(study):
        yield "The end of the visit competes with the outcome, as death does: those who are discharged are not lost."
