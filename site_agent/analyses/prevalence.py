"""`prevalence`: the persons followed in each stratum, and those of them with a record of the outcome."""

from collections.abc import Iterator

from site_agent.analyses.common.over_time import Breakdown, SiteOverTime
from site_agent.compile.members import is_recurrent
from site_agent.compile.statement import Relation
from site_agent.compile.tally import Dimension, Tally
from site_agent.privacy.caps import row_share
from site_agent.privacy.tables import Table
from site_agent.warehouse.sql import add_days, column, columns, sql
from specs.analyses.prevalence import BANDED_CASES, Prevalence
from specs.language.model import CALENDAR, AgeBands
from specs.protocol.quantities import CASES, MEMBERS


class SitePrevalence(SiteOverTime[Prevalence]):
    def measure_for_noise(self) -> Iterator[Tally]:
        """Nothing is hidden among noisy bands, so their own sum serves in place of `BANDED_CASES`."""
        return (tally for tally in self.measure() if tally.counts[0].quantity != BANDED_CASES)

    def measure(self) -> Iterator[Tally]:
        analysis, records, recent = self.analysis, self.onsets(), sql("1 = 1")
        if analysis.lookback is not None:
            records, since = self.history(), add_days(sql("r.start_date"), -analysis.lookback)
            recent = sql(":end >= :since", end=column(records.end, "m"), since=since)
        for strata in self.breakdowns():
            pieces = self.pieces(strata, lambda _: (sql("a.start_date"), None), point=analysis.point)
            rows = self.statement.make(
                "prevalent",
                """SELECT :all, m.person_id AS found FROM :pieces r LEFT JOIN :records m
                   ON m.person_id = r.person_id AND m.start_date <= r.end_date AND :recent""",
                all=pieces.select("r"),
                pieces=pieces,
                records=records,
                recent=recent,
            )
            cuts, cases = [cut for _, cut in strata], self._table(strata)
            counts = [
                self.count(MEMBERS, table=self._table(strata)),
                self.count(CASES, sql("found IS NOT NULL"), table=cases),
            ]
            yield Tally(rows, counts, cuts)
            if cuts and cuts[-1].key == "standard_sex" and not analysis.point:
                yield self._banded_cases(rows, cuts)

    def _table(self, strata: Breakdown) -> Table:
        """For a point prevalence, a person is counted on one day of each interval."""
        if self.analysis.is_at_entry(self.study) and not is_recurrent(self.statement):
            return self.table(strata, 1, adds_up=True)
        intervals = [pair for pair in strata if pair[0] in CALENDAR]
        others = [pair for pair in strata if not isinstance(pair[0], AgeBands)]
        spread = self.most_strata(others if self.analysis.point else strata, self.captured_days())
        return self.table(strata, spread, spread == 1 and not intervals)

    def _banded_cases(self, rows: Relation, cuts: list[Dimension]) -> Tally:
        """The sum of the standard bands' cases. It is more than the cases, since some age through several bands."""
        *others, age, sex = cuts
        banded = self.statement.make(
            "banded_cases",
            """SELECT DISTINCT :keys FROM :rows
               WHERE found IS NOT NULL AND standard_age < :ages AND standard_sex < :sexes""",
            keys=columns(["person_id", *(cut.column for cut in cuts)]),
            rows=rows,
            ages=len(age.labels),
            sexes=len(sex.labels),
        )
        return Tally(banded, [self.count(BANDED_CASES, share=row_share(len(age.labels)))], others)
