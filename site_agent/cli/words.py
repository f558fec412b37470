"""What leaves a site, and what that gives away, as its steward reads it."""

import math
from collections.abc import Mapping
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from site_agent.config import Access, Policy
    from specs.protocol.cells import Cell
    from specs.protocol.counts import Bounds
    from specs.protocol.draws import Draw


def lane_in_words(policy: "Policy", access: "Access") -> list[str]:
    """How a requester is answered, a sentence or two to a line."""
    rounded = f"under {policy.min_cell} are hidden, and others leave as intervals of {policy.round_to}"
    if policy.public_data:
        return ["Public data: exact counts leave. Never use this with real patients."]
    if access.trusted:
        return [f"Trusted: no noise, and no allowance. Counts {rounded}. Crafted studies can give a patient away."]
    if math.isinf(access.allowance):
        allowance = "The allowance is unlimited, so enough studies can give a patient away."
    else:
        allowance = (
            f"A requester's allowance is {access.allowance:g}, until site-agent allowance renews it. If all of it "
            f"went on an even-odds guess about one patient, that would be right {best_guess(access.allowance)}."
        )
    waits = "are approved at once, as the data are synthetic" if policy.synthetic else "wait for the steward"
    return [
        "Counts leave with noise, paid for from an allowance, unless a requester is marked as trusted.",
        allowance,
        f"Models, and studies that ask for no noise, {waits}. Their counts {rounded}.",
    ]


def best_guess(spent: float) -> str:
    """For someone who knows every other patient. Gaussian noise that cost ρ is beaten at most Φ(√(ρ/2)) of the time."""
    percent = round(100 * NormalDist().cdf(math.sqrt(spent / 2)))
    return f"at most {percent}% of the time" if percent < 100 else "nearly every time"


def cost_in_words(cost: Mapping[str, Any]) -> str:
    """From a `Cost` as the audit log holds it."""
    return "a repeat, at no cost" if cost.get("repeat") else f"cost {cost['amount']:.3g}"


def numbers_in_words(arrow: bytes) -> list[str]:
    """Each draw or cell of a release. Raises ValueError if it cannot be read."""
    from specs.protocol import cells, draws

    if draws.holds_draws(arrow):
        return list(map(_draw, draws.from_arrow(arrow)))
    return list(map(_cell, cells.from_arrow(arrow)))


def name_of(analysis: str, quantity: str, stratum: Mapping[str, str]) -> str:
    return ", ".join([analysis, quantity, *(f"{key} {label}" for key, label in stratum.items())])


def _draw(draw: "Draw") -> str:
    value = f"sum {draw.value:,}" if draw.is_sum else f"{draw.value:,} persons"
    return f"{name_of(draw.analysis, draw.quantity, draw.stratum)}: {value}, with noise of SD {draw.sd:,.1f}"


def _cell(cell: "Cell") -> str:
    parts = [f"{_range(cell.persons)} persons"]
    if cell.sum:
        parts.append(f"sum {_range(cell.sum)}")
    if cell.profile:
        parts.append(f"likelihood profile, which gives exact event counts away: {' '.join(map(repr, cell.profile))}")
    if cell.fit:
        parts.append(f"coefficients {' '.join(f'{one:.4g}' for one in cell.fit.estimates)}, with their covariance")
    return f"{name_of(cell.analysis, cell.quantity, cell.stratum)}: {'; '.join(parts)}"


def _range(bounds: "Bounds") -> str:
    return f"{bounds.low:,.15g}" if bounds.exact else f"{bounds.low:,.15g} to {bounds.high:,.15g}"
