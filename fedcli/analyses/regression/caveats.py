"""What a reader must know about a regression: the sites, coefficients and persons that it lacks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from fedcli.analyses.regression.sites import NOTABLE, SiteModels
from fedcli.pool.caveats import heterogeneous
from fedcli.report import numbers
from fedcli.rows import Row
from fedcli.stats.statistic import total
from specs.analyses.regression import AT_LIMIT
from specs.language.readback.words import listed
from specs.protocol.quantities import CASES, MEMBERS
from specs.support.listing import some

_AMPLE_EVENTS = 10  # for each coefficient


def regression_caveats(models: SiteModels, rows: Sequence[Row]) -> Iterator[str]:
    own = [row for row in rows if row.measure == models.analysis.measure]
    yield from _absent(models, own)
    yield from heterogeneous(own, [models.analysis.measure])
    yield from _left_out(rows)
    for term in models.analysis.terms:
        cut = total(cell.persons for cell in models.cells.cells(AT_LIMIT, {"term": term.label}).values())
        if cut.low:
            yield (
                f"'{term.label}' lies beyond its `limits`, or is only a limit such as “>60”, in "
                f"{numbers.released(cut, in_words=True)} persons. The model takes that limit as their value."
            )
    if models.fits:
        yield "an adjusted association is not a cause: what is not among the terms may explain it."


def _absent(models: SiteModels, rows: list[Row]) -> Iterator[str]:
    cells, fits, reasons = models.cells, models.fits, defaultdict(list)
    for site in cells.sites:
        if why := models.why_none(site):
            reasons[why].append(site)
    for why, sites in reasons.items():
        yield f"there is no model from {listed(sites)}: {'at each, ' * (len(sites) > 1)}{why}."
    none = [row.stratum["term"] for row in rows if row.pooling == "common" and row.estimate is None]
    why = f"has nobody, or too few {models.events}"
    if fits and none:
        yield (
            f"there is no estimate for {some(none, 3, '; ')}: at each site that level or its reference {why}. The "
            "other estimates are still adjusted for it. Merge levels, or choose a larger `reference`."
        )
    lacking = defaultdict(list)
    for row in rows:
        if row.site in fits and row.estimate is None and row.stratum["term"] not in none:
            lacking[row.site].append(row.stratum["term"])
    for site, terms in lacking.items():
        yield (
            f"{site} has no estimate of its own for {some(terms, 3, '; ')}: there that level or its reference {why}. "
            "Its other estimates are still adjusted for it."
        )
    if fits and (reasons or lacking):
        yield (
            "each pooled estimate is of the sites that gave one. Where a site gives none for want of cases, those that "
            "do are the ones where cases were commoner, which can bias that estimate and make its interval miss."
        )
    events = cells.cells(MEMBERS if models.analysis.model == "linear" else CASES, {})
    size = {site: sum(bool(row[n]) for n, row in enumerate(fit.covariance)) for site, fit in fits.items()}
    if thin := [site for site in fits if site in events and events[site].persons.high < _AMPLE_EVENTS * size[site]]:
        yield (
            f"there are under {_AMPLE_EVENTS} {models.events} for each coefficient at {listed(thin)}, so estimates "
            "may be somewhat too far from no effect."
        )


def _left_out(rows: Sequence[Row]) -> Iterator[str]:
    for row in rows:
        if row.pooling != "common" or row.stratum or (row.count_low or 0) <= NOTABLE * (row.denominator_high or 0):
            continue
        if row.measure == "missing":
            yield (
                f"{numbers.point(row)} of persons lack a value and are left out. The estimates hold for all only if, "
                "given the terms, lacking one is unrelated to the outcome."
            )
        elif row.measure == "lost_early":
            yield (
                f"{numbers.point(row)} of those at risk were not followed through the window and are left out, which "
                "biases the odds ratios if the outcome makes persons leave. `model: cox` uses their time."
            )
