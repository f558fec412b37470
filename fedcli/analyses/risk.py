"""`risk` at the hub: a plain share or, where many were lost to follow-up, a cumulative incidence."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import ClassVar

from fedcli.analyses.base import Decision
from fedcli.analyses.common.curves import CURVE, courses_by_day, incidence_in_words, note_short_follow_up
from fedcli.analyses.common.decisions import follow_up_lengths
from fedcli.analyses.common.joinable import Joinable, RunSites, one_arm
from fedcli.analyses.common.outdated import ignored_losses
from fedcli.pool.caveats import NOT_FOLLOWED
from fedcli.pool.released import Counts, Released, Stratum
from fedcli.report import numbers
from fedcli.report.blocks import Block, aside
from fedcli.report.findings import Findings
from fedcli.report.forest import by_stratum, cases_and_estimate, overall_and_strata, share_by_site
from fedcli.report.methods import PROPORTIONS
from fedcli.rows import Row
from fedcli.stats.cumulative_incidence import weighted, weighted_rows
from fedcli.stats.follow_up import Course, much_lost
from fedcli.stats.rates import PROPORTION, CountRatio, plain_shares, ratios
from fedcli.stats.statistic import Statistic, with_influence
from specs.analyses.risk import Risk
from specs.language.ends import ends_at_discharge
from specs.language.readback.words import MEMBER, window
from specs.protocol.cells import Cell
from specs.protocol.quantities import CASES, FOLLOWED, LOST, MEMBERS, UNSEEN

_COLUMNS = ["Cases", "At risk", "Risk (95% CI)"]
_CRUDE = "crude_risk"  # the plain share, which is given only beside a risk that allows for loss


class PooledRisk(Joinable[Risk]):
    frequency, design, partner_measures = "risk", "cohort", ("risk",)
    why_no_estimate: ClassVar = {"risk": NOT_FOLLOWED}
    methods = (
        ("risk", PROPORTIONS),
        (
            _CRUDE,
            "Where over 5% may have been lost to follow-up at a site, the risk was each site's Aalen–Johansen "
            "estimate, with death as a competing event.",
        ),
    )
    followed = ("risk",)

    def pool(self, cells: Released) -> Iterator[Row]:
        for stratum in cells.strata():
            yield from self._rows(cells, stratum)

    def _rows(self, cells: Released, stratum: Stratum) -> Iterator[Row]:
        statistic, members = cells.statistic("risk", stratum), cells.bounds(MEMBERS, stratum)
        crude, last = cells.shares(cells.bounds(CASES, stratum), members), self.analysis.days[1]
        if sites := self._losing(cells, stratum, members):
            note_short_follow_up(cells, sites, stratum, last or 0)
            yield from with_influence(statistic, sites, partial(_risks, crude=crude))
            yield from plain_shares(cells.statistic(_CRUDE, stratum), crude)
        else:
            yield from with_influence(statistic, crude, partial(ratios, scale=PROPORTION))
        if last is not None:
            yield from cells.share_rows("lost_early", stratum, cells.bounds(LOST, stratum), members)

    def _losing(self, cells: Released, stratum: Stratum, members: Counts) -> dict[str, Course]:
        """Every site's follow-up, if the risk has to allow for loss at any. A discharge is no loss."""
        (first, last), can_allow = self.analysis.days, cells.cells(UNSEEN, stratum) or cells.cells(FOLLOWED, stratum)
        if last is None or ends_at_discharge(self.study) or not can_allow:
            return {}
        sites = courses_by_day(cells, stratum, {last: {}}, members, first, self.analysis.event_cap or 1)[last]
        return sites if much_lost(sites.values()) else {}

    def parts(self, cells: Released) -> dict[str, CountRatio]:
        """What each site adds to the overall risk."""
        members = cells.bounds(MEMBERS, {})
        crude, sites = cells.shares(cells.bounds(CASES, {}), members), self._losing(cells, {}, members)
        return _clustered(weighted(sites), crude) if sites else crude

    def run_sites(self, cells: Released, measure: str, outcome: str) -> RunSites:
        rows = [row for row in self._rows(cells, {}) if row.measure == measure]
        return one_arm(cells.statistic(measure, {}), rows, self.parts(cells), PROPORTION)

    def answer(self) -> str:
        found, days = self.found, self.analysis.days
        # A cohort's name, such as "new users of warfarin", tells from when the days count.
        brief = self.study.cohort.name and days[0] in (0, 1) and isinstance(days[1], int) and days[1] > 1
        when = f"within {days[1]:,} days" if brief else window(days, MEMBER)
        subject = f"{self.among}the risk of {found.names.subject(self.analysis.outcome)} {when}"
        if found.row(_CRUDE):
            return incidence_in_words(found, f"{subject}, allowing for those lost to follow-up,", found.row("risk"))
        subject += ", for as long as each was followed," * (days[1] is None)
        return numbers.estimate_in_words(subject, found.row("risk"))

    def blocks(self) -> Iterator[Block]:
        for in_strata in (False, True):
            rows = [row for row in self.rows if row.stratum.keys().isdisjoint(self.found.keys) != in_strata]
            lost = any(row.measure == _CRUDE for row in rows)
            part = Findings(self.study, self.answers, map(_as_curve, rows) if lost else rows)
            blocks = by_stratum if in_strata else overall_and_strata
            yield from blocks(part, CURVE if lost else "risk", _COLUMNS, cases_and_estimate)
            if lost:
                which = "A stratum's risk allows" if in_strata else "These risks allow"
                yield aside(f"{which} for loss to follow-up, where that may be over 5% at some site.")
        yield from share_by_site(self.found, _CRUDE, "Cases seen, as a plain share")
        yield from share_by_site(self.found, "lost_early", "Lost before the window closed")

    def trend_text(self, row: Row) -> str:
        if not self.found.row(_CRUDE):
            return super().trend_text(row)
        return numbers.point(_as_curve(row)) + " allowing for loss" * (row.estimate is not None)

    @property
    def outcomes(self) -> tuple[str, ...]:
        return (self.analysis.outcome,)

    def decisions(self) -> Iterator[Decision]:
        return follow_up_lengths(self.study, self.analysis.days)

    def faults_then(self, cells: list[Cell]) -> Iterable[str]:
        return () if ends_at_discharge(self.study) else ignored_losses(cells, curve=False)

    def wording_then(self) -> dict[str, str]:
        return {r"^If over 5% are lost .*": "Those lost before the window closes stay in the risk's denominator."}


def _risks(line: Statistic, sites: dict[str, Course], crude: dict[str, CountRatio]) -> list[Row]:
    return weighted_rows(line, sites, _clustered(weighted(sites), crude))


def _clustered(parts: dict[str, CountRatio], crude: dict[str, CountRatio]) -> dict[str, CountRatio]:
    """With the design effect of the plain share, for a risk in which a person has several entries."""
    return {site: replace(one, dispersion=one.dispersion * crude[site].dispersion) for site, one in parts.items()}


def _as_curve(row: Row) -> Row:
    """A risk that allows for loss is no plain share, so it must not be shown as the range that its counts allow."""
    return replace(row, measure=row.measure.replace("risk", CURVE))
