"""What a reader must know about the ratios of a comparison."""

from collections.abc import Iterator, Sequence

from fedcli.pool.released import Released
from fedcli.rows import Row
from specs.language.readback.names import Names
from specs.language.readback.words import listed


def comparison_caveats(cells: Released, rows: Sequence[Row], names: Names) -> Iterator[str]:
    """Only what bears on the overall ratios: Table 1, curves and scores nearly always have hidden cells."""
    overall = [row for row in rows if row.pooling == "common" and row.stratum.keys() <= {"outcome"}]
    by_hazard = {row.stratum.get("outcome"): row.sites_used or [] for row in overall if row.measure == "hazard_ratio"}
    by_rate = [row for row in overall if row.measure == "rate_ratio"]
    for site in cells.sites:
        if (lacking := [row for row in by_rate if site not in (row.sites_used or ())]) or not by_rate:
            which = _for_outcomes(lacking, names) * (len(lacking) < len(by_rate))
            yield f"{site} has no counts, or nobody, in one of the arms{which}, so it adds nothing to the ratio."
    for row in by_rate:
        outcome, used = row.stratum.get("outcome"), row.sites_used or []
        if outcome in by_hazard and (others := [site for site in used if site not in by_hazard[outcome]]):
            yield f"the hazard ratio leaves out {', '.join(others)}, which shared no model. The rate ratio does not."
    if unestimated := [row for row in by_rate if row.estimate is None and row.sites_used]:
        why = (
            "an arm has no cases while both are followed, or its numbers are hidden or widely rounded and fewer than "
            "two sites show theirs"
        )
        yield f"there is no pooled estimate of the rate ratio{_for_outcomes(unestimated, names)}: {why}."
    rates = [row for row in rows if row.measure == "rate" and row.stratum.keys() <= {"outcome", "arm"}]
    if hidden := [row.site for row in rates if not row.pooling and row.count_low == 0 and row.count_high]:
        sites = ", ".join(dict.fromkeys(hidden))
        yield f"the cases of an arm are hidden at {sites}. They are pooled as ranges, never as 0."


def _for_outcomes(rows: list[Row], names: Names) -> str:
    """Rows name their outcome only if there are several."""
    outcomes = [names.subject(row.stratum["outcome"]) for row in rows if row.stratum]
    return f" for {listed(outcomes)}" if outcomes else ""
