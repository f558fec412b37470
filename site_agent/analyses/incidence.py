"""`incidence`: the days at risk in each stratum, and the new cases in them."""

import math
from collections.abc import Iterator

from site_agent.analyses.common.at_index import with_persons
from site_agent.analyses.common.follow_up import HEALTHY_TIME_UNSEEN
from site_agent.analyses.common.over_time import Breakdown, SiteOverTime
from site_agent.compile.anchors import Anchors
from site_agent.compile.intervals import subtract
from site_agent.compile.members import is_recurrent, longest_follow_up
from site_agent.compile.mortality import without_untraced
from site_agent.compile.statement import Relation
from site_agent.compile.tally import Headcount, Tally
from site_agent.privacy.caps import Cap, Share
from site_agent.warehouse.sql import Sql, add_days, column, earliest, latest, sql
from specs.analyses.incidence import Incidence
from specs.language.labels import MONTHS_IN
from specs.language.structure import is_death, is_population
from specs.protocol.draws import COARSE
from specs.protocol.quantities import CASES, MEMBERS


class SiteIncidence(SiteOverTime[Incidence]):
    with_inferred_periods = HEALTHY_TIME_UNSEEN

    def measure(self) -> Iterator[Tally]:
        for strata in self.breakdowns():
            days, events = self._shares(self._most_days(strata))
            yield self._tally(strata, [self.count(MEMBERS, share=days), self.count(CASES, sql("events > 0"), events)])

    def measure_for_noise(self) -> Iterator[Tally]:
        """A person's days or events in all strata together are limited, so their squares are too."""
        followed = min(self._most_days([]), self.captured_days())
        in_all = self._shares(followed)
        for strata in self.breakdowns():
            at_once, shares = self.at_once(strata), self._shares(min(self._most_days(strata), followed))
            # Deaths that are traced past the capture are in no calendar stratum.
            adds_up = at_once == 1 and not (is_death(self.study, self.analysis.outcome) and _by_calendar(strata))
            days, cases = (
                self.table(
                    strata, at_once * (math.ceil(total.cap.high / one.cap.high) if total and one else 1), adds_up
                )
                for total, one in zip(in_all, shares, strict=True)
            )
            events = self.count(CASES, sql("events > 0"), shares[1], table=cases)
            counts = [self.count(MEMBERS, share=shares[0], table=days)]
            counts += with_persons(events) if events.share and not strata else [events]
            if not self.is_standard(strata):
                counts.append(self.count(MEMBERS, table=days.secondary(self.most_strata(strata, followed), COARSE)))
            yield self._tally(strata, counts)

    def _tally(self, strata: Breakdown, counts: list[Headcount]) -> Tally:
        pieces = self.pieces(strata, self._window, self._at_risk)
        return Tally(self._with_events(pieces), counts, [cut for _, cut in strata])

    def _shares(self, most_days: int) -> tuple[Share, Share | None]:
        """Of the days at risk, and of the events if they recur."""
        days, washout = (
            Share(sql("days_from(start_date, end_date) + 1"), Cap(1, most_days, whole=True)),
            self.analysis.washout,
        )
        if washout is None:
            return days, None
        most_events = min(self.analysis.cap, (most_days - 1) // (washout + 1) + 1)
        return days, Share(sql("events"), Cap(1, most_events, whole=True))

    def _window(self, anchors: Anchors) -> tuple[Sql, Sql | None]:
        assert self.analysis.days and self.analysis.prior_observation is not None
        (first, last), start = self.analysis.days, sql("a.start_date")
        opens = latest(add_days(start, first), add_days(anchors.observation()[0], self.analysis.prior_observation))
        return opens, None if last is None else add_days(start, last)

    def _at_risk(self, spells: Relation) -> Relation:
        if self.bridges_periods():
            spells = without_untraced(self.statement, spells)
        if self.analysis.washout is None:
            until_onset = sql("LEAST(r.end_date, COALESCE(m.start_date, r.end_date))")
            return self.statement.make(
                "at_risk",
                """SELECT :all FROM :spells r LEFT JOIN :onsets m ON m.person_id = r.person_id
                   WHERE m.start_date IS NULL OR m.start_date >= r.start_date""",
                all=spells.select("r", end_date=until_onset, onset=sql("m.start_date")),
                spells=spells,
                onsets=self.onsets(),
            )
        return subtract(self.statement, spells, self._washouts(self.analysis.washout))

    def _washouts(self, days: int) -> Relation:
        """The days on which a record lasts, and so many more. One that starts then is no case, but adds its own."""
        start, history = sql("start_date"), self.history()
        observed = None if is_death(self.study, self.analysis.outcome) else sql("observation_end")
        end = latest(start, earliest(column(history.end), observed))
        return self.statement.changed(history, start_date=add_days(start, 1), end_date=add_days(end, days))

    def _with_events(self, pieces: Relation) -> Relation:
        if self.analysis.washout is None:
            return self.statement.changed(pieces, events=sql("CASE WHEN onset = end_date THEN 1 ELSE 0 END"))
        return self.statement.make(
            "incident",
            """SELECT :all, COUNT(DISTINCT m.start_date) AS events FROM :pieces r LEFT JOIN :history m
               ON m.person_id = r.person_id AND m.start_date BETWEEN r.start_date AND r.end_date GROUP BY :all""",
            all=pieces.select("r"),
            pieces=pieces,
            history=self.history(),
        )

    def _most_days(self, strata: Breakdown) -> int:
        """The most days at risk that one person can add to a cell."""
        assert self.analysis.days
        one_entry = not is_recurrent(self.statement) and not is_population(self.study.cohort)
        limits = [longest_follow_up(self.statement, self.analysis.days if one_entry else (0, None))]
        limits += [MONTHS_IN[cut.key] * 61 // 2 + 1 for _, cut in strata if cut.key in MONTHS_IN]
        first, last = self.span()
        return min(limits + ([(last - first).days + 1] if first and last else []))


def _by_calendar(strata: Breakdown) -> bool:
    return any(cut.key in MONTHS_IN for _, cut in strata)
