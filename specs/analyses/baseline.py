"""`baseline`: Table 1."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from specs.analyses.common.characteristics import AGE, Characteristic, limit_rules, with_age_and_sex
from specs.analyses.common.counting import first_entry_rule
from specs.errors import Place
from specs.language.model import Analysis, Study
from specs.language.model.base import Several
from specs.language.readback.names import Names
from specs.protocol.quantities import CAPPED, CASES, CENTRED, MEMBERS, MOMENTS


class Baseline(Analysis):
    """Table 1: age, sex and the listed characteristics at index. With `top`, the commonest of those listed."""

    kind: Literal["baseline"]
    characteristics: Several[Characteristic] = ()
    top: Annotated[int, Field(strict=True, ge=1, le=200)] | None = None

    quantities = (MEMBERS, CASES, *MOMENTS, *CENTRED, CAPPED)
    groupings = ("characteristic",)  # each has its cases, or else the moments of its variable
    implied_variables = AGE
    follows_members = False

    @model_validator(mode="after")
    def _ranks_shares(self) -> Self:
        if self.top and not (self.characteristics and all(line.where for line in self.characteristics)):
            raise ValueError("`top` needs characteristics, each with `where`")
        if self.top and len({line.name for line in self.characteristics}) < len(self.characteristics):
            raise ValueError("two characteristics have the same name")
        return self

    @property
    def least_cells(self) -> int:
        return 1 + len(self.characteristics)

    def with_defaults(self, study: Study, place: Place) -> Self:
        return self if self.top else self.replace(characteristics=with_age_and_sex(study, self.characteristics, place))

    def words(self, study: Study) -> str:
        names = Names(study)
        lines = "; ".join(("" if one.where else "mean ") + one.words(names) for one in self.characteristics)
        if self.top:
            return f"Up to {self.top} of these, the commonest first, by persons: {lines}."
        return f"Table 1, at index: {lines}."

    def rules(self, study: Study) -> Iterator[str]:
        yield from first_entry_rule(study, self)
        yield from limit_rules(study, *self.characteristics)
