"""Whether a site could take part in a planned study. These fields are published in the JSON result."""

from dataclasses import dataclass
from typing import Literal

Grade = Literal["pass", "caveat", "fail"]
GRADES: tuple[Grade, ...] = ("pass", "caveat", "fail")


@dataclass(frozen=True)
class Graded:
    """One aspect of a site, such as its patients or the freshness of its data."""

    check: str
    verdict: Grade
    reason: str


@dataclass(frozen=True)
class Readiness:
    verdict: Grade  # the worst of its checks
    checks: list[Graded]
