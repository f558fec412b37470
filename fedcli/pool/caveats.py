"""The caveats that can apply to the estimates of any analysis, in plain words."""

import math
import re
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping

from fedcli.pool.released import Released, has_somebody
from fedcli.rows import Row
from fedcli.stats.statistic import total
from specs.language.model import Quantity
from specs.protocol.counts import SURE
from specs.protocol.quantities import BINNED, CAPPED, CASES, MEASURED, MEMBERS, SQUARES, VALUES
from specs.support.listing import some

STRONG_I2 = 0.75  # from here on, sites differ too much for one figure to describe them all
HIDDEN = "numbers are hidden or widely rounded, and fewer than two sites show theirs"
NOT_FOLLOWED = f"{HIDDEN}, or nobody at a site is known to be followed that long"
# Why a measure that several kinds share may have no pooled estimate. A total needs none: its bounds are the answer.
WHY_NO_ESTIMATE = {
    "rate": HIDDEN,
    "share": HIDDEN,
    "mean": "counts are hidden, values are censored, or sums are rounded too widely (narrower `limits` help)",
    "sd": "there are too few exact values, or their sums are rounded too widely (narrower `limits` make them finer)",
    "cumulative_incidence": NOT_FOLLOWED,
}
LOST_IN_NOISE = "the numbers behind it are too small beside their noise (`--precise` asks for them without noise)"
# What else can leave a measure without an estimate where sites add noise. `--precise` would not help with these.
_BESIDES_NOISE = {
    **dict.fromkeys(("mean", "sd"), "values are censored"),
    **dict.fromkeys(("q1", "median", "q3"), "it lies in an open-ended bin, values are censored"),
    "cumulative_incidence": "nobody at a site is followed that long",
}
_CAPPED = {MEMBERS.name: "person-time or events", VALUES.name: "values", SQUARES.name: "values"}


def faults(cells: Released) -> Iterator[str]:
    """What went wrong while the rows were made."""
    for site in cells.sites:
        if lacking := cells.lacking.get(site):
            yield f"{site} sent no usable {', '.join(sorted(lacking))} for some rows, and is left out of them."
        if site in cells.contradictory:
            yield f"{site} sent counts that contradict each other, and is left out of those rows."
    yield from cells.notes
    ends = [cell for _, cell in cells.every(MEMBERS) if cells.empty_ends & cell.stratum.items()]
    hidden = any(cell.persons.hidden for cell in ends)
    none_left = any(cell.persons.sd for cell in ends) and not any(cells.strata())
    if hidden or none_left or has_somebody(ends):
        unit, which = (
            min(cells.empty_ends)[0],
            "every count is hidden or 0" if hidden else "noise could explain every count",
        )
        yield f"the {unit}s at either end in which {which} are left out. Give a `period` to list them."


def absent_strata(cells: Released) -> Iterator[str]:
    strata = cells.strata()
    for site in cells.sites:
        absent = [stratum for stratum in strata if site not in cells.cells(MEMBERS, stratum)]
        if len(absent) == len(strata):
            yield f"{site} sent no counts, and is left out."
        elif absent:
            yield f"{site} has no data for {_some(absent)}; what is pooled there comes from the other sites."


def hidden_counts(cells: Released, *more: Quantity) -> list[str]:
    """Names the sites that hid a count of the usual quantities, or of `more`."""
    most: dict[str, float] = {}
    for quantity in (MEMBERS, CASES, MEASURED, BINNED, *more):
        most |= {site: cell.persons.high for site, cell in cells.every(quantity) if cell.persons.hidden}
    if not most:
        return []
    sites, limit = ", ".join(site for site in cells.sites if site in most), max(most.values())
    return [f"counts of {limit:,.0f} or fewer are hidden at {sites}. They are pooled as ranges, never as 0."]


def unestimated(rows: list[Row], reasons: Mapping[str, str]) -> Iterator[str]:
    found: dict[tuple[str, str], list[dict[str, str]]] = defaultdict(list)
    hidden = [
        (row.measure, row.stratum)
        for row in rows
        if not (row.pooling or row.denominator_sd) and row.denominator_high and row.estimate is None
    ]
    for row in rows:
        if row.pooling == "common" and row.estimate is None and row.measure in reasons:
            why = "there is nobody to count" if row.denominator_high == 0 else reasons[row.measure]
            if row.denominator_sd and re.search("hidden|rounded", why) and (row.measure, row.stratum) not in hidden:
                other = row.denominator_low and _BESIDES_NOISE.get(row.measure)
                why = f"{other}, or {LOST_IN_NOISE}" if other else LOST_IN_NOISE
            found[row.measure, why].append(row.stratum)
    for (measure, why), strata in found.items():
        yield f"there is no pooled estimate of the {_words(measure)} for {_some(strata)}: {why}."


def heterogeneous(rows: list[Row], measures: Container[str]) -> Iterator[str]:
    strong = [row for row in rows if row.measure in measures and _differs_strongly(row)]
    for measure in dict.fromkeys(row.measure for row in strong):
        own = [row for row in strong if row.measure == measure]
        i2 = f"{'up to ' * (len(own) > 1)}{max(row.i2 or 0 for row in own):.0%}"
        yield (
            f"the {_words(measure)} differs strongly between sites for {_some([row.stratum for row in own])} "
            f"(I² {i2}), so no single figure describes them all."
        )


def _differs_strongly(row: Row) -> bool:
    """Whether I² is high, and the sites scatter more than noise alone would make them."""
    if (i2 := row.i2 or 0) < STRONG_I2 or not row.denominator_sd:
        return i2 >= STRONG_I2
    count, among = max(row.count or 0, 0), max(row.denominator or 0, 1)
    noise = math.hypot(row.count_sd or 0, (row.denominator_sd or 0) * count / among) ** 2
    chance, degrees = min(count, abs(among - count)), len(row.sites_used or ()) - 1
    # Cochran's Q is about degrees / (1 − I²). From noise alone it is χ², times the noise's share of the variance.
    most = (math.sqrt(degrees) + SURE - 1) ** 2 * (noise / (noise + chance) if noise else 1)
    return degrees > (1 - i2) * most


def capped_sums(cells: Released) -> Iterator[str]:
    for site, cell in cells.every(CAPPED):
        if (persons := cell.persons).if_sure:
            many = f"{persons.low:,.0f}" if persons.exact else f"{persons.low:,.0f} to {persons.high:,.0f}"
            what = _CAPPED.get(cell.stratum.get("of", ""), "events")
            what += f" ({name})" if (name := cell.stratum.get("characteristic")) else ""
            yield f"{site} capped the {what} of {many} persons, so its sums leave out what lay beyond the cap."


def swamped_entries(cells: Released, cap: int) -> Iterator[str]:
    """Where a person can count up to `cap` times, the noise is that many times as large."""
    entries = total(cells.bounds(MEMBERS, {}).values())
    if cap > 1 and entries.sd and entries.at_least <= 0:
        yield (
            f"the entries are few beside their noise, which grows with the `cap` of {cap:,} entries a person. "
            "A lower `cap` gives less, and `per: persons` the least."
        )


def _words(measure: str) -> str:
    names = {"q1": "lower quartile", "q3": "upper quartile", "sd": "standard deviation"}
    return names.get(measure, measure.replace("_", " "))


def _some(strata: list[dict[str, str]]) -> str:
    names = [", ".join(f"{key} {label}" for key, label in one.items()) or "the whole cohort" for one in strata]
    return some(names, 3, "; ")
