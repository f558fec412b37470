"""`cooccurrence` at the hub: the pooled odds ratio of each pair of conditions."""

from collections.abc import Iterator

from fedcli.analyses.base import PooledAnalysis, Topics
from fedcli.analyses.cooccurrence.blocks import cooccurrence_answer, cooccurrence_blocks
from fedcli.analyses.cooccurrence.rows import cooccurrence_rows
from fedcli.pool.caveats import STRONG_I2
from fedcli.pool.released import Released
from fedcli.report.blocks import Block
from fedcli.rows import Row
from specs.analyses.cooccurrence import BOTH, CONCORDANT, DISCORDANT, Cooccurrence
from specs.language.readback.words import listed
from specs.protocol.quantities import CASES, MEMBERS

_METHOD = (
    "Odds ratios are Mantel and Haenszel's, over strata of site and the confounders, with Robins, Breslow and "
    "Greenland's intervals, widened for rounding. A hidden sum was taken as a Poisson count known only to lie "
    "within the site's limit. Tests were corrected for the number of pairs by Holm's method."
)


class PooledCooccurrence(PooledAnalysis[Cooccurrence]):
    heading = "Co-occurrence"
    methods = (("odds_ratio", _METHOD), ("holm_p", _METHOD))
    more_counts = (BOTH, CONCORDANT, DISCORDANT)
    followed = ("odds_ratio",)

    def pool(self, cells: Released) -> Iterator[Row]:
        for stratum in cells.strata():
            yield from cooccurrence_rows(self.analysis, cells, stratum)

    def caveats(self, cells: Released) -> Iterator[str]:
        yield from super().caveats(cells)
        for site in cells.sites:
            unseen = [one for one in self.analysis.conditions if site not in cells.cells(CASES, {"condition": one})]
            if unseen and site in cells.cells(MEMBERS, {}):
                names = listed(f"'{name}'" for name in unseen)
                yield f"{site} cannot see {names}, so those pairs are pooled from the other sites."
        overall = list(filter(self.follows, self.rows))
        pooled = [row for row in overall if row.pooling == "common"]
        if unestimated := sum(row.estimate is None for row in pooled):
            yield (
                f"there are at most limits, and no estimate, for {unestimated:,} of {len(pooled):,} pairs: at most "
                "sites too few have both conditions, or would by chance, or have only one."
            )
        if differing := [row for row in overall if (row.i2 or 0) >= STRONG_I2]:
            pairs = "; ".join(f"{row.stratum['first']} + {row.stratum['second']}" for row in differing[:3])
            pairs += f" and {len(differing) - 3:,} more" * (len(differing) > 3)
            yield f"the odds ratio differs strongly between sites for {pairs}, so no single figure describes them."
        yield "a ratio shows that two conditions are recorded together, and not that one causes the other." + (
            " Conditions themselves lead to visits, so adjusting for visit days can pull a ratio down, even below 1."
            * ("visit_days" in self.analysis.adjust)
        )

    def answer(self) -> str:
        return self.among + cooccurrence_answer(self.found, self.analysis)

    def blocks(self) -> Iterator[Block]:
        return cooccurrence_blocks(self.found, self.analysis)

    def follows(self, row: Row) -> bool:
        return row.measure == "odds_ratio" and row.stratum.keys() == {"first", "second"}

    def topics(self) -> Topics:
        conditions = self.analysis.conditions
        return Topics(together=conditions) if len(conditions) == 2 else Topics(conditions)
