"""`count`: how many are in the cohort."""

from collections.abc import Iterator
from typing import Literal

from specs.analyses.common.counting import PerUnit
from specs.language.model import Study
from specs.protocol.quantities import CAPPED, MEMBERS


class Count(PerUnit):
    kind: Literal["count"]

    quantities = (MEMBERS, CAPPED)
    follows_members = False

    def words(self, study: Study) -> str:
        return f"The number of {self.counted}."

    def rules(self, study: Study) -> Iterator[str]:
        if study.cohort.picked == "all" and self.per == "persons":
            yield "A person with several entries counts once in each stratum in which they enter."
        yield from self.cap_rule()
