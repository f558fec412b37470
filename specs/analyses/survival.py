"""`survival`: a cumulative incidence curve."""

from collections.abc import Iterator
from typing import Literal, Self

from pydantic import model_validator

from specs.analyses.common.counting import first_entry_rule
from specs.analyses.common.follow_up import AALEN_JOHANSEN, EARLIER_CASES, Curve, death_rules, discharge_rule
from specs.language.model import Study
from specs.language.model.base import EventName
from specs.language.readback.names import Names
from specs.language.readback.words import MEMBER, listed, window
from specs.protocol.quantities import CURVE, MEMBERS, NOISY_CURVE


class Survival(Curve):
    """Cumulative incidence by each day in `at`, with death competing."""

    kind: Literal["survival"]
    outcome: EventName

    quantities = (MEMBERS, *CURVE, *NOISY_CURVE)
    groupings = ("day",)  # each day in `at` has the cells of a curve, counted from the start

    @model_validator(mode="after")
    def _has_a_last_day(self) -> Self:
        if self.days[1] is None and not self.at:
            raise ValueError("needs a last day in `days`, or the days to report in `at`")
        return self

    @property
    def least_cells(self) -> int:
        return 1 + len(self.at)

    def words(self, study: Study) -> str:
        return (
            f"Cumulative incidence of {Names(study).event(self.outcome)} {window(self.days, MEMBER)}, "
            f"by day {listed(map(str, self.at))}."
        )

    def rules(self, study: Study) -> Iterator[str]:
        yield from first_entry_rule(study, self)
        yield from death_rules(study, self.outcome)
        yield from discharge_rule(study)
        yield from (AALEN_JOHANSEN, EARLIER_CASES)
