"""Whether persons are counted, or their entries into the cohort."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from specs.language.model import Analysis, Study

Cap = Annotated[
    int, Field(strict=True, ge=1, le=100_000, description="Unless a site is exact, the most events of one person.")
]


class PerUnit(Analysis):
    """It counts persons, or `events`: the cohort's entries, of which a person may have many."""

    per: Literal["persons", "events"] = "persons"
    cap: Cap = 50

    @property
    def event_cap(self) -> int | None:
        return self.cap if self.per == "events" else None

    @property
    def counted(self) -> str:
        return "cohort entries (a person may have several)" if self.event_cap else "persons"

    def cap_rule(self) -> Iterator[str]:
        if self.event_cap:
            yield f"Unless a site is exact, one person adds at most {self.cap:,} entries to '{self.name}'."


def first_entry_rule(study: Study, analysis: Analysis) -> Iterator[str]:
    if study.cohort.picked == "all" and not analysis.event_cap:
        yield "Of a person's several entries, an analysis of persons at index uses the first."
