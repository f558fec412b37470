"""`distribution`: the mean, the quartiles and a histogram of a variable."""

from collections.abc import Iterator
from typing import Literal, Self

from specs.analyses.common.characteristics import Characteristic, ValueLimits, limit_rules
from specs.analyses.common.counting import PerUnit, first_entry_rule
from specs.errors import Place
from specs.language.model import Quantity, Study
from specs.language.model.base import VariableName
from specs.language.model.strata import Cuts
from specs.language.readback.names import Names
from specs.language.readback.words import listed, number
from specs.language.scales import default_cuts, default_limits
from specs.protocol.quantities import BINNED, CAPPED, CENTRED, CLUSTERING, MEMBERS, MOMENTS

UNBINNED = Quantity("unbinned")  # those whose value, such as ">60", may lie in either of two bins
CAPPED_IN_BIN = Quantity(CAPPED.name, (*BINNED.keys, *CAPPED.keys))


class Distribution(PerUnit):
    """A histogram with bins that start at `cuts`, with the mean and the quartiles."""

    kind: Literal["distribution"]
    variable: VariableName
    limits: ValueLimits | None = None  # unless a site is exact, a value outside them counts as the nearer one
    cuts: Cuts | None = None

    quantities = (MEMBERS, *MOMENTS, *CENTRED, BINNED, UNBINNED, *CLUSTERING, CAPPED, CAPPED_IN_BIN)

    @property
    def least_cells(self) -> int:
        return 1 + len(self.cuts or ())

    def with_defaults(self, study: Study, place: Place) -> Self:
        cuts = self.cuts or default_cuts(study, self.variable, place)
        return self.replace(cuts=cuts, limits=self.limits or default_limits(study, self.variable, place, cuts))

    def words(self, study: Study) -> str:
        return (
            f"The distribution of {Names(study).variable(self.variable)} over {self.counted}: mean, standard "
            f"deviation, quartiles, and bins that start at {listed(map(number, self.cuts or ()))}."
        )

    def rules(self, study: Study) -> Iterator[str]:
        yield from first_entry_rule(study, self)
        yield from self.cap_rule()
        yield from limit_rules(study, Characteristic(name=self.label, variable=self.variable, limits=self.limits))
