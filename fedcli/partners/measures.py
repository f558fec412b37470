"""The measures that a partner may report, and the scale on which each is taken to be normal."""

from typing import Literal

import numpy as np

from fedcli.rows import RATIOS
from specs.errors import InvalidInput
from specs.support.spelling import squeezed

Link = Literal["log", "logit", "identity"]
LINKS: dict[str, Link] = {
    **dict.fromkeys((*RATIOS, "rate"), "log"),
    **dict.fromkeys(("risk", "prevalence"), "logit"),
    **dict.fromkeys(("mean", "difference", "estimate"), "identity"),
}


SPELLINGS = {squeezed(measure): measure for measure in LINKS} | {
    **{"hr": "hazard_ratio", "rr": "risk_ratio", "relativerisk": "risk_ratio", "or": "odds_ratio"},
    **dict.fromkeys(("irr", "incidencerateratio"), "rate_ratio"),
    **dict.fromkeys(("md", "smd", "rd", "meandifference", "riskdifference"), "difference"),
}


def measure_named(text: str, place: str) -> str:
    if squeezed(text) not in SPELLINGS:
        raise InvalidInput(f"{place}: '{text[:40]}' is not a measure.", f"Use one of {', '.join(LINKS)}.")
    return SPELLINGS[squeezed(text)]


def forward(value: float, measure: str) -> float:
    """Not finite for a value that the measure cannot take. A rate is per 1,000 person-years, and its log is per 1."""
    if LINKS[measure] == "identity":
        return value
    return float(np.log(value / _per(measure)) - (np.log1p(-value) if LINKS[measure] == "logit" else 0))


def back(theta: float, measure: str) -> float:
    if LINKS[measure] == "identity":
        return theta
    return float(_per(measure) * np.exp(-np.logaddexp(0, -theta) if LINKS[measure] == "logit" else theta))


def _per(measure: str) -> int:
    return 1000 if measure == "rate" else 1
