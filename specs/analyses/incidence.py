"""`incidence`: new cases over the time at risk."""

from collections.abc import Iterator
from typing import Literal, Self

from pydantic import Field

from specs.analyses.common.counting import Cap
from specs.analyses.common.follow_up import PERSON_TIME, FollowUp, death_rules
from specs.analyses.common.over_time import HISTORY, OverTime
from specs.errors import Place
from specs.language.model import Study
from specs.language.model.base import Days
from specs.language.readback.conventions import RECORD_ENDS
from specs.language.readback.names import Names
from specs.language.readback.words import MEMBER, days, during, window
from specs.language.structure import is_population
from specs.protocol.quantities import CAPPED, CASES, CLUSTERING, MEMBERS


class Incidence(OverTime):
    """New cases per 1,000 person-years."""

    kind: Literal["incidence"]
    days: FollowUp | None = Field(None, description="[1, null] after an event, [0, null] in a population.")
    washout: Days | None = Field(None, description="Days not at risk after a record; for ever by default.")
    prior_observation: Days | None = Field(None, description="365 days in a population, 0 after an event.")
    cap: Cap = 50

    quantities = (MEMBERS, CASES, *CLUSTERING, CAPPED)

    @property
    def event_cap(self) -> int | None:
        return None if self.washout is None else self.cap

    @property
    def reads_ends(self) -> bool:
        return self.washout is not None

    def with_defaults(self, study: Study, place: Place) -> Self:
        population, prior = is_population(study.cohort), self.prior_observation
        return self.replace(
            days=self.days or (0 if population else 1, None),
            prior_observation=(365 if population else 0) if prior is None else prior,
        )

    def words(self, study: Study) -> str:
        text = f"Incidence of {Names(study).event(self.outcome)} per 1,000 person-years, at risk "
        text += window(self.days or (0, None), MEMBER)
        if self.period:
            text += f", counting only time {during(self.period)}"
        if self.prior_observation:
            text += f", once observed for {days(self.prior_observation)}"
        if self.washout is None:
            return f"{text}. Only a first-ever record counts: earlier cases are not at risk.{self.standard_words}"
        text += f". It can recur: a person is not at risk for {days(self.washout)} after each record ends."
        return text + self.standard_words

    def rules(self, study: Study) -> Iterator[str]:
        yield from self.entries_rule(study)
        yield from death_rules(study, self.outcome)
        yield PERSON_TIME
        if self.event_cap:
            yield (
                "Nobody is at risk while a record of the outcome lasts, and its washout counts from its end. "
                "A record that starts in that time is no new case, and has a washout of its own."
            )
            yield RECORD_ENDS
        yield HISTORY
        if self.event_cap:
            yield f"Unless a site is exact, one person adds at most {self.cap:,} cases to '{self.name}'."
