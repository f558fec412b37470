"""The measures that a partner may report, and the scale on which each is taken to be normal."""

from typing import Literal

import numpy as np
from scipy.special import expit, logit

from fedcli.rows import RATIOS
from specs.errors import InvalidInput
from specs.support.spelling import squeezed

Link = Literal["log", "logit", "identity"]
LINKS: dict[str, Link] = {
    **dict.fromkeys((*RATIOS, "rate"), "log"),
    **dict.fromkeys(("risk", "prevalence"), "logit"),
    **dict.fromkeys(("mean", "difference", "estimate"), "identity"),
}
_PER = {"rate": 1000}  # a rate is written per 1,000 person-years, and modelled per 1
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
    """A value on the scale of the model. It is not finite for one that the measure cannot take."""
    link = LINKS[measure]
    return float(np.log(value / _PER.get(measure, 1)) if link == "log" else logit(value) if link == "logit" else value)


def back(theta: float, measure: str) -> float:
    link = LINKS[measure]
    return float(_PER.get(measure, 1) * np.exp(theta) if link == "log" else expit(theta) if link == "logit" else theta)
