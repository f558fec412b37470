"""`count` at the hub: the sites' totals, added up."""

import re
from collections.abc import Iterator

from fedcli.analyses.base import PooledAnalysis
from fedcli.analyses.common.counts import size_answer
from fedcli.analyses.common.yearly_change import METHOD, YearlyChange
from fedcli.pool.released import Released, Stratum
from fedcli.report import numbers
from fedcli.report.blocks import Block
from fedcli.report.forest import by_site, by_stratum
from fedcli.rows import Row
from fedcli.stats.rates import CountRatio
from specs.analyses.count import Count
from specs.language.labels import MONTHS_IN
from specs.protocol.counts import Bounds
from specs.protocol.quantities import MEMBERS

_PERSONS = re.compile(r"\b(persons|people|patients|users|women|men|adults|children|girls|boys)\b", re.IGNORECASE)
_NO_DENOMINATOR = (
    "the yearly change is that of a count, which also follows how many persons the sites observe, and how much of "
    "their history is known. An incidence allows for that."
)


class PooledCount(PooledAnalysis[Count]):
    methods = (METHOD,)

    def pool(self, cells: Released) -> Iterator[Row]:
        for stratum in cells.strata():
            yield from cells.total_rows(self.analysis.per, stratum, MEMBERS)
        yield from self.yearly_rows(cells)

    def yearly_rows(self, cells: Released) -> Iterator[Row]:
        if not self.is_capped(MEMBERS):
            again = self.study.cohort.picked == "all"
            yield from YearlyChange(self, cells, _alone).rows(
                binomial=False, same_persons=again, caveat=_NO_DENOMINATOR
            )

    def answer(self) -> str:
        row, members = self.found.row(self.analysis.per), self.found.names.members()
        cohort, noun = self.study.cohort, "entries" if self.analysis.per == "events" else "persons"
        # A name may be of persons or of records, so where the two differ it is said which are counted.
        if members and noun == "entries":
            members = f"{members} (a person can count more than once)" if cohort.name else f"entries of {members}"
        elif members and cohort.picked == "all" and not _PERSONS.search(members):
            members += " (each person counts once)"
        if row and self.is_capped(MEMBERS):
            cut = f"sites count no more than {self.analysis.cap:,} of one person, and a higher `cap` counts the rest"
            return f"there are at least {row.count_low:,} {members or noun}: {cut}"
        return size_answer(row, members, noun) + YearlyChange(self, self.released(), _alone).words()

    def blocks(self) -> Iterator[Block]:
        per = self.analysis.per
        yield from by_site(self.found, per, [per.title()], lambda row: [numbers.count(row)])
        cells = self.released()
        has_shares = per == "persons" and len(self.found.keys) == 1 and self.found.keys[0] not in MONTHS_IN

        def line(row: Row) -> list[str]:
            if not has_shares:
                return [numbers.count(row)]
            shares = cells.share_rows("share", row.stratum, *(cells.bounds(MEMBERS, s) for s in (row.stratum, {})))
            return [numbers.count(row), numbers.point(next((one for one in shares if one.pooling == "common"), None))]

        yield from by_stratum(self.found, per, [per.title(), *["Share"] * has_shares], line)

    @property
    def followed(self) -> tuple[str, ...]:
        return (self.analysis.per,)


def _alone(cells: Released, stratum: Stratum) -> dict[str, CountRatio]:
    return {site: CountRatio(count, Bounds(1, 1)) for site, count in cells.bounds(MEMBERS, stratum).items()}
