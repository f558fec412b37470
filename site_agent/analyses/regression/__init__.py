"""`regression`: fetches a row for each member, and fits the model in the agent. The rows never leave it."""

from collections.abc import Iterator

import pyarrow as pa

from site_agent.analyses.base import UNROUNDED, OwnQueries, SiteAnalysis
from site_agent.analyses.common.follow_up import DEATH_UNSEEN
from site_agent.compile.anchors import Anchors
from site_agent.compile.cohort import dates_of
from site_agent.compile.gaps.gap import Gap
from site_agent.compile.members import CASE, follow_up, followed_to, members, traced_until
from site_agent.compile.strata import at_index
from site_agent.privacy.gate import Exact
from site_agent.warehouse.sql import Sql, add_days, all_of, any_of, earliest, flag, sql
from specs.analyses.regression import Regression
from specs.analyses.regression.terms import coefficients
from specs.language.ends import ends_at_discharge
from specs.language.model import Has
from specs.language.structure import is_death, reads_results


class SiteRegression(SiteAnalysis[Regression]):
    @property
    def without_deaths(self) -> str | None:  # type: ignore[override]
        return DEATH_UNSEEN if self.analysis.follow_up else None

    def demographics(self) -> list[str]:
        return [term.categories for term in self.analysis.terms if isinstance(term.categories, str)]

    def gaps(self) -> list[Gap]:
        return super().gaps() + self.availability.of_persons(self.demographics())

    def listing(self) -> str:
        labels = "; ".join(one.label for one in coefficients(self.analysis.terms))
        return f"in place of “unfitted”, unrounded coefficients with their covariance, for: {labels}. {UNROUNDED}"

    def obstacles(self) -> Iterator[str | None]:
        analysis, emptiness = self.analysis, self.availability.emptiness
        if analysis.model == "linear":
            yield emptiness.missing(analysis.outcome, self.study.cohort)
        else:
            yield emptiness.unavailable(analysis.outcome)
        yield from (emptiness.missing(term.variable, self.study.cohort) for term in analysis.terms if term.variable)

    def measure(self) -> Iterator[OwnQueries]:
        analysis, anchors = self.analysis, members(self.statement, "first")
        at_risk, values = self._outcome(anchors)
        for n, term in enumerate(analysis.plain_terms):
            if term.where:
                values[f"x{n}"] = flag(anchors.holds(term.where))
            elif term.categories:
                values[f"x{n}"] = at_index(anchors, term.categories)
            elif term.variable:
                values |= self._number(anchors, f"x{n}", term.variable)
        numbers = {name: sql("CAST(:x AS DOUBLE)", x=value) for name, value in values.items()}
        rows = anchors.select("persons", at_risk, ["person_id"], **numbers)
        persons = self.statement.finish(sql("SELECT * FROM :rows ORDER BY person_id", rows=rows.table))

        def read(found: list[pa.Table], capped: bool) -> Iterator[Exact]:
            from site_agent.analyses.regression.cells import cells  # scikit-learn is slow to import

            return cells(analysis, found[0], capped, self.statement.local.min_persons)

        yield OwnQueries([persons], 6 + sum(2 + 2 * len(term.levels) for term in analysis.terms), read)

    def _number(self, anchors: Anchors, column: str, variable: str) -> dict[str, Sql]:
        value = anchors.bounds(variable)
        is_open = {f"{column}_open": flag(value.is_open)} if reads_results(self.study, variable) else {}
        return {column: value.typical} | is_open

    def _outcome(self, anchors: Anchors) -> tuple[Sql | None, dict[str, Sql]]:
        """Who is at risk, and the columns: the outcome `y`, with the `days` at risk or whether one was `followed`."""
        analysis, outcome = self.analysis, self.analysis.outcome
        if not analysis.days:
            return None, self._number(anchors, "y", outcome)
        if not (days := analysis.follow_up):
            had = Has(has=outcome, days=analysis.days, anywhere=is_death(self.study, outcome))
            return None, {"y": flag(anchors.holds(had))}
        followed = follow_up(anchors, outcome, days)
        is_case = sql(":ending = :case", ending=followed.ending, case=CASE)
        if analysis.model != "logistic":
            return followed.at_risk, {"y": flag(is_case), "days": sql(":x - :y + 1", x=followed.day, y=days[0])}
        closes, last = add_days(sql("a.start_date"), days[1] or 0), traced_until(anchors, outcome, None)
        # Follow-up may also end early by death, by a discharge that competes, or by the outcome itself.
        ends = [anchors.person("death_date"), *[sql("a.end_date")] * ends_at_discharge(self.study)]
        settled = [sql(":day <= :last", day=day, last=last) for day in ends]
        settled.append(
            all_of([is_case, sql("add_days(a.start_date, :x) >= :y", x=followed.day, y=followed_to(anchors))])
        )
        # Near the end of the data only such persons would remain, so there they are left out too.
        capture = self.statement.profile.capture
        in_time = sql(":x <= :y", x=closes, y=earliest(closes, capture and capture[1], dates_of(self.study.period)[1]))
        whole = any_of([sql(":last >= :closes", last=last, closes=closes), all_of([any_of(settled), in_time])])
        return followed.at_risk, {"y": flag(is_case), "followed": flag(whole)}
