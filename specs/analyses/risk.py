"""`risk`: the share of the cohort with an outcome in a window of days."""

from collections.abc import Iterator
from typing import Literal

from specs.analyses.common.counting import PerUnit, first_entry_rule
from specs.analyses.common.follow_up import EARLIER_CASES, FollowUp, death_rules, discharge_rule
from specs.language.ends import ends_at_discharge
from specs.language.model import Study
from specs.language.model.base import EventName
from specs.language.readback.names import Names
from specs.language.readback.words import MEMBER, window
from specs.protocol.quantities import CAPPED, CLUSTERING, CURVE, MEMBERS, NOISY_CURVE


class Risk(PerUnit):
    """The share with the outcome, of those at risk when the window opens. It allows for loss to follow-up."""

    kind: Literal["risk"]
    outcome: EventName
    days: FollowUp

    # A window without a last day has no deaths or losses.
    quantities = (MEMBERS, *CURVE, *NOISY_CURVE, *CLUSTERING, CAPPED)
    has_window = True

    def words(self, study: Study) -> str:
        return (
            f"Risk: the share of {self.counted} with {Names(study).one(self.outcome)} {window(self.days, MEMBER)}, "
            f"among those still followed on day {self.days[0]:,}."
        )

    def rules(self, study: Study) -> Iterator[str]:
        yield from first_entry_rule(study, self)
        yield from death_rules(study, self.outcome)
        if ends_at_discharge(study):
            yield from discharge_rule(study)
        elif self.days[1] is None:
            yield "The window has no last day, so the risk is a plain share, however long each is followed."
        else:
            yield "If over 5% are lost before the window closes, the risk allows for them, with death competing."
        yield EARLIER_CASES
        yield from self.cap_rule()
