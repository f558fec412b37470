"""Analyses of calendar time, whose results can be standardised by age and sex."""

from collections.abc import Iterator
from typing import Literal

from specs.language.model import Analysis, Period, Study
from specs.language.model.base import EventName

STANDARDS = {
    "who2000": "WHO 2000–2025 world standard population",
    "europe2013": "2013 European standard population",
    "us2000": "2000 US standard population",
}
HISTORY = "A person's history is every record in any of their observation periods."


class OverTime(Analysis):
    """It splits follow-up at calendar and age-band boundaries. Its `period` limits time, and not entry."""

    outcome: EventName
    period: Period | None = None
    standardise: Literal["who2000", "europe2013", "us2000"] | None = None

    splits_time = True
    groupings = ("standard_age", "standard_sex")  # when it is standardised, its cells come again with these

    @property
    def own_period(self) -> Period | None:
        return self.period

    @property
    def standard_words(self) -> str:
        return f" Also standardised by age and sex to the {STANDARDS[self.standardise]}." if self.standardise else ""

    def entries_rule(self, study: Study) -> Iterator[str]:
        if study.cohort.picked == "all":
            yield "Prevalence and incidence use the time of all of a person's entries, each day once."
