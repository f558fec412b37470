"""The caveats that can apply to the estimates of any analysis, in plain words."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping

from fedcli.pool.released import Released
from fedcli.rows import Row
from specs.language.model import Quantity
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
_CAPPED = {MEMBERS.name: "person-time or events", VALUES.name: "values", SQUARES.name: "values"}


def faults(cells: Released) -> Iterator[str]:
    """What went wrong while the rows were made."""
    for site in cells.sites:
        if lacking := cells.lacking.get(site):
            yield f"{site} sent no usable {', '.join(sorted(lacking))} for some rows, and is left out of them."
        if site in cells.contradictory:
            yield f"{site} sent counts that contradict each other, and is left out of those rows."
    yield from cells.notes
    if any(cell.persons.hidden and cells.empty_ends & cell.stratum.items() for _, cell in cells.every(MEMBERS)):
        yield (
            f"the {min(cells.empty_ends)[0]}s at either end in which every count is hidden or 0 are left out. "
            "Give a `period` to list them."
        )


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
    for row in rows:
        if row.pooling == "common" and row.estimate is None and row.measure in reasons:
            why = "there is nobody to count" if row.denominator_high == 0 else reasons[row.measure]
            found[row.measure, why].append(row.stratum)
    for (measure, why), strata in found.items():
        yield f"there is no pooled estimate of the {_words(measure)} for {_some(strata)}: {why}."


def heterogeneous(rows: list[Row], measures: Container[str]) -> Iterator[str]:
    strong = [row for row in rows if row.measure in measures and (row.i2 or 0) >= STRONG_I2]
    for measure in dict.fromkeys(row.measure for row in strong):
        own = [row for row in strong if row.measure == measure]
        i2 = f"{'up to ' * (len(own) > 1)}{max(row.i2 or 0 for row in own):.0%}"
        yield (
            f"the {_words(measure)} differs strongly between sites for {_some([row.stratum for row in own])} "
            f"(I² {i2}), so no single figure describes them all."
        )


def capped_sums(cells: Released) -> Iterator[str]:
    for site, cell in cells.every(CAPPED):
        if (persons := cell.persons).low > 0:
            many = f"{persons.low:,.0f}" if persons.exact else f"{persons.low:,.0f} to {persons.high:,.0f}"
            what = _CAPPED.get(cell.stratum.get("of", ""), "events")
            what += f" ({name})" if (name := cell.stratum.get("characteristic")) else ""
            yield f"{site} capped the {what} of {many} persons, so its sums leave out what lay beyond the cap."


def _words(measure: str) -> str:
    names = {"q1": "lower quartile", "q3": "upper quartile", "sd": "standard deviation"}
    return names.get(measure, measure.replace("_", " "))


def _some(strata: list[dict[str, str]]) -> str:
    names = [", ".join(f"{key} {label}" for key, label in one.items()) or "the whole cohort" for one in strata]
    return some(names, 3, "; ")
