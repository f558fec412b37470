"""How a site tells what loss to follow-up hides from a cumulative incidence.

Aalen and Johansen's estimate is (cases + unseen) / members, where `unseen` is the number of cases to be expected among
those who were lost. It depends on the days of the cases and the losses, which stay at the site. The counts alone say
how large it can be, so a site sends a percentage of that, and likewise for the variance that the losses add.

A percentage leaves as the mean share of the fewest of the cases, the lost and the followed. So the gate hides it with
any of the three, and rounds it more widely than one person can move it.
"""

from typing import NamedTuple

WHOLE = 100
WHOLE_STEP = 200  # with noise, one step of a curve in the units of `LOSS_TIMING`. An entry adds under half of it


class Unseen(NamedTuple):
    cases: float
    variance: float  # of cases + unseen, beyond the binomial


def most_unseen(cases: float, lost: float, followed: float) -> Unseen:
    """The `followed` are alive, no case, and followed to the day.

    Were all losses before all cases, the risk of the lost would be cases / (cases + followed). These limits are
    looser, by as much as keeps one person from moving a percentage by a step.
    """
    unseen = lost * cases / max(cases, followed) if cases else 0
    return Unseen(unseen, 2 * unseen * (1 + lost / (followed + 1)))


def as_mean(share: float, persons: float) -> float:
    """Half a step up, since the gate rounds down: a share of 0 comes back in the middle of its bounds."""
    return WHOLE * (share * persons + 0.5) / (persons + 1)


def as_share(mean: float, persons: float) -> float:
    return (mean / WHOLE * (persons + 1) - 0.5) / persons
