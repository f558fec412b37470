"""`top`: the commonest concepts or treatment pathways in the cohort."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from specs.analyses.common.counting import first_entry_rule
from specs.language.model import Analysis, Nearby, Study
from specs.language.model.base import Name, RefersTo
from specs.language.readback.criteria import nearby
from specs.language.readback.names import Names
from specs.language.readback.words import FIELDS
from specs.protocol.quantities import LISTED, MEMBERS, UNLISTED


class Top(Analysis, Nearby):
    """The commonest concepts `of` a set near the index date, or the commonest values of a sequence."""

    kind: Literal["top"]
    of: Annotated[Name, RefersTo(("variables", "events"))]
    field: Literal["concept", "source_concept", "value_concept", "route", "type", "specialty"] = "concept"
    limit: Annotated[int, Field(strict=True, ge=1, le=200)] = 10

    quantities = (MEMBERS, LISTED, UNLISTED)
    groupings = ("concept", "sequence")  # a listed row has one of the two
    takes_sequences = True

    @property
    def field_read(self) -> str:
        return self.field

    def words(self, study: Study) -> str:
        names = Names(study)
        if self.of in study.variables:
            return f"The {self.limit} commonest pathways of {names.variable(self.of)}, by persons."
        counted = f"counting the persons with {names.one(self.of)} {nearby(self, names.member)}"
        return f"The {self.limit} commonest by {FIELDS[self.field]}, {counted}."

    def rules(self, study: Study) -> Iterator[str]:
        return first_entry_rule(study, self)
