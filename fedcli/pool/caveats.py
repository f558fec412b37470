"""What a reader must know about the estimates of one analysis, in plain words."""

from collections import defaultdict
from collections.abc import Iterator

from fedcli.pool.diagnostics import STRONG_I2
from fedcli.pool.released import Released
from fedcli.rows import Row
from specs.analyses.cooccurrence import Cooccurrence
from specs.analyses.survival import Survival
from specs.language.model import Analysis
from specs.language.readback.words import listed
from specs.support.listing import some

_HIDDEN = "numbers are hidden or widely rounded, and fewer than two sites show theirs"
_OPEN_BIN = "it lies in an open-ended bin, or hidden, rounded or censored values leave its bin in doubt"
_BANDS = "too many counts are hidden, or rounded too widely, in the age and sex bands, or some of them are empty"
# Totals are left out, since their bounds are the answer, and so are shares that only describe the data.
_WHY_NO_ESTIMATE = {
    **dict.fromkeys(("prevalence", "rate", "share"), _HIDDEN),
    "mean": "counts are hidden, values are censored, or sums are rounded too widely (narrower `limits` help)",
    **dict.fromkeys(("q1", "median", "q3"), _OPEN_BIN),
    **dict.fromkeys(("standardised_prevalence", "standardised_rate"), _BANDS),
    "sd": "there are too few exact values, or their sums are rounded too widely (narrower `limits` make them finer)",
    **dict.fromkeys(
        ("risk", "cumulative_incidence"), f"{_HIDDEN}, or nobody at a site is known to be followed that long"
    ),
}
_COUNTED = ("members", "cases", "measured", "binned", "both", "concordant", "discordant")
_CAPPED = {"members": "person-time or events", "cases": "events", "values": "values", "squares": "values"}


def caveats(analysis: Analysis, cells: Released, rows: list[Row]) -> Iterator[str]:
    yield from _absent(cells)
    yield from _hidden(analysis, cells)
    headline = [row for row in rows if "bin" not in row.stratum]  # the tails of a histogram are nearly always hidden
    yield from _unestimated(headline)
    yield from _heterogeneous(headline)
    yield from _capped(cells)
    if isinstance(analysis, Cooccurrence):
        yield from _of_pairs(analysis, cells, rows)


def _of_pairs(analysis: Cooccurrence, cells: Released, rows: list[Row]) -> Iterator[str]:
    for site in cells.sites:
        unseen = [f"'{name}'" for name in analysis.conditions if site not in cells.cells("cases", {"condition": name})]
        if unseen and site in cells.cells("members", {}):
            yield f"{site} cannot see {listed(unseen)}, so those pairs are pooled from the other sites."
    overall = [row for row in rows if row.measure == "odds_ratio" and row.stratum.keys() == {"first", "second"}]
    pooled = [row for row in overall if row.pooling == "common"]
    if unestimated := sum(row.estimate is None for row in pooled):
        yield (
            f"there are at most limits, and no estimate, for {unestimated:,} of {len(pooled):,} pairs: at most sites "
            "too few have both conditions, or would by chance, or have only one."
        )
    if differing := [row for row in overall if (row.i2 or 0) >= STRONG_I2]:
        pairs = "; ".join(f"{row.stratum['first']} + {row.stratum['second']}" for row in differing[:3])
        others = f" and {len(differing) - 3:,} more" * (len(differing) > 3)
        yield f"the odds ratio differs strongly between sites for {pairs}{others}, so no single figure describes them."
    yield "a ratio shows that two conditions are recorded together, and not that one causes the other." + (
        " Conditions themselves lead to visits, so adjusting for visit days can pull a ratio down, even below 1."
        * ("visit_days" in analysis.adjust)
    )


def faults(cells: Released) -> Iterator[str]:
    for site in cells.sites:
        if lacking := cells.lacking.get(site):
            yield f"{site} sent no usable {', '.join(sorted(lacking))} for some rows, and is left out of them."
        if site in cells.contradictory:
            yield f"{site} sent counts that contradict each other, and is left out of those rows."
    yield from cells.notes
    if any(cell.persons.hidden and cells.empty_ends & cell.stratum.items() for _, cell in cells.every("members")):
        yield (
            f"the {min(cells.empty_ends)[0]}s at either end in which every count is hidden or 0 are left out. "
            "Give a `period` to list them."
        )


def _absent(cells: Released) -> Iterator[str]:
    strata = cells.strata()
    for site in cells.sites:
        absent = [stratum for stratum in strata if site not in cells.cells("members", stratum)]
        if len(absent) == len(strata):
            yield f"{site} sent no counts, and is left out."
        elif absent:
            yield f"{site} has no data for {_some(absent)}; what is pooled there comes from the other sites."


def _hidden(analysis: Analysis, cells: Released) -> Iterator[str]:
    most: dict[str, float] = {}
    for quantity in (*_COUNTED, *(("deaths", "lost") * isinstance(analysis, Survival))):
        most |= {site: cell.persons.high for site, cell in cells.every(quantity) if cell.persons.hidden}
    if not most:
        return
    sites = ", ".join(site for site in cells.sites if site in most)
    yield f"counts of {max(most.values()):,.0f} or fewer are hidden at {sites}. They are pooled as ranges, never as 0."
    if getattr(analysis, "standardise", None):
        yield (
            "a standardised figure places hidden counts by a curve over age and by each site's total. Its confidence "
            "interval allows for the doubt that remains."
        )


def _unestimated(rows: list[Row]) -> Iterator[str]:
    found: dict[tuple[str, str], list[dict[str, str]]] = defaultdict(list)
    for row in rows:
        if row.pooling == "common" and row.estimate is None and row.measure in _WHY_NO_ESTIMATE:
            why = "there is nobody to count" if row.denominator_high == 0 else _WHY_NO_ESTIMATE[row.measure]
            found[row.measure, why].append(row.stratum)
    for (measure, why), strata in found.items():
        yield f"there is no pooled estimate of the {_words(measure)} for {_some(strata)}: {why}."


def _heterogeneous(rows: list[Row]) -> Iterator[str]:
    strong = [row for row in rows if row.measure in _WHY_NO_ESTIMATE and (row.i2 or 0) >= STRONG_I2]
    for measure in dict.fromkeys(row.measure for row in strong):
        own = [row for row in strong if row.measure == measure]
        i2 = f"{'up to ' * (len(own) > 1)}{max(row.i2 or 0 for row in own):.0%}"
        yield (
            f"the {_words(measure)} differs strongly between sites for {_some([row.stratum for row in own])} "
            f"(I² {i2}), so no single figure describes them all."
        )


def _capped(cells: Released) -> Iterator[str]:
    for site, cell in cells.every("capped"):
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
