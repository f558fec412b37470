"""What studies cost and what is left of the researcher's allowances, in words."""

import math
from collections.abc import Sequence

from fedcli.answers import SiteAnswer, said_once
from fedcli.report.numbers import NOTHING
from specs.protocol.messages import Cost, Standing


def _cost(amount: float) -> str:
    return f"{amount:.2g}" if 0.0001 <= amount < 10 else f"{amount:,.0f}" if amount >= 10 else "under 0.0001"


def _left(amount: float) -> str:
    """Rounded down, so that it never promises more than there is."""
    return f"{math.floor(round(min(amount, 1e12) * 1000, 6)) / 1000:g}"


def standing_cell(standing: Standing | None) -> str:
    if standing is None:
        return NOTHING
    if standing.trusted or standing.suspended:
        return "trusted" if standing.trusted else "suspended"
    if standing.left is None or standing.allowance is None:
        return "unlimited"
    return f"{_left(standing.left)} of {standing.allowance:g}"


def quote(cost: Cost, standing: Standing | None) -> str:
    """What a checked study would cost at one site."""
    if cost.repeat:
        return "It was asked before, so it is free and the answer is the same."
    left = "an unlimited allowance" if not standing or standing.left is None else f"the {_left(standing.left)} left"
    return f"With noise, for {'at most ' * (cost.amount >= 0.0001)}{_cost(cost.amount)} of {left}."


def bill(answers: Sequence[SiteAnswer]) -> str | None:
    """One line on what a run cost, if any site answered with noise. Each site has an allowance of its own."""
    if not (costs := [one.cost for one in answers if one.cost]):
        return None
    most = max(cost.amount for cost in costs)
    text = f"Cost: {'up to ' * (len(costs) > 1 and most >= 0.0001)}{_cost(most)}{' a site' * (len(costs) > 1)}."
    if all(cost.repeat for cost in costs):
        text = "Cost: nothing, as it is a repeat."
    left = {one.name: one.standing.left for one in answers if one.standing and one.standing.left is not None}
    if not left:
        return f"{text} Your allowance is unlimited."
    lowest = min(left, key=left.__getitem__)
    return f"{text} {'Lowest allowance' if len(left) > 1 else 'Allowance'} left: {_left(left[lowest])}, at {lowest}."


def sparse_tables(prospects: Sequence[SiteAnswer]) -> list[str]:
    return said_once((one.name, sentence) for one in prospects if one.cost for sentence in one.cost.sparse)


def spends(prospects: Sequence[SiteAnswer]) -> bool:
    """Whether a checked study would draw on an allowance that can run out."""
    return any(one.cost and one.cost.amount and one.standing and one.standing.left is not None for one in prospects)
