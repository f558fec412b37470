"""Results that more often come from the data or the definition than from the patients."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from fedcli.rows import Row
from specs.protocol.counts import Bounds

NEARLY_ALL = 0.98
FAR = 4  # times above or below the median of the other sites
ENOUGH = 20  # persons or cases, for chance to be no explanation

_CODES = "`fed codes` shows which codes each site uses"


@dataclass(frozen=True)
class _Frequency:
    site: str
    low: int
    high: int
    among: float

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2 / self.among


def implausible(rows: Sequence[Row], measure: str, persons: Mapping[str, float]) -> Iterator[str]:
    """Checks the sites' overall rows of a total of persons, a share or a rate. `persons` is each site's size."""
    overall = [row for row in rows if row.measure == measure and not row.stratum and not row.pooling]
    found = [one for row in overall if (one := _frequency(row, persons if measure == "persons" else None))]
    if found and not any(one.high for one in found) and sum(one.among for one in found) >= 50 * ENOUGH:
        nobody = "nobody is in the cohort" if measure == "persons" else "there is no case"
        yield f"{nobody} at any site. Check the concepts, the dates and the attrition before reading that as 0."
    full = [one.site for one in found if one.low >= max(NEARLY_ALL * one.among, ENOUGH)]
    if full and measure not in ("persons", "rate"):
        yield (
            f"nearly everyone has the outcome at {', '.join(full)}. "
            "Check that it is not part of the cohort's definition, or a routine record."
        )
    for one in found:
        if others := [other for other in found if other is not one]:
            yield from _apart(one, others, "cohort's share of its persons" if measure == "persons" else measure)


def _frequency(row: Row, persons: Mapping[str, float] | None) -> _Frequency | None:
    """With noise, the range holds all that it could have made of the count and of the denominator."""
    among = row.denominator_low if persons is None else persons.get(row.site)
    if not among or row.count_low is None or row.count_high is None:
        return None
    if not row.count_sd:
        return _Frequency(row.site, row.count_low, row.count_high, among)
    size = Bounds.noisy(row.denominator or among, row.denominator_sd or 0)
    cases = max(row.count or 0, 0)
    count = Bounds.noisy(cases, math.hypot(row.count_sd, size.sd * cases / size.middle))
    low, high = max(math.floor(count.at_least), 0), math.ceil(count.at_most)
    return _Frequency(row.site, low, high, size.middle) if size.if_sure else None


def _apart(one: _Frequency, others: list[_Frequency], words: str) -> Iterator[str]:
    """Names a site that is far from the others. A hidden count is taken at the end of its range nearest to them."""
    expected = one.among * median(other.low / other.among for other in others)
    if one.low == 0 and expected >= max(ENOUGH, FAR * one.high):
        yield (
            f"{one.site} has {f'at most {one.high}' if one.high else 'none'}, where the others would predict about "
            f"{expected:,.0f}. It may code this differently, or not record it: {_CODES}."
        )
    elif len(others) > 1:
        most = one.among * median(other.high / other.among for other in others)
        above = one.low >= max(ENOUGH, FAR * most) and all(one.middle > 2 * other.middle for other in others)
        below = expected >= max(ENOUGH, FAR * one.high) and all(2 * one.middle < other.middle for other in others)
        if above or below:
            yield (
                f"the {words} at {one.site} is {f'over {FAR} times' if above else f'under 1/{FAR} of'} that of the "
                f"other sites. Its patients or its coding may differ: {_CODES}."
            )
