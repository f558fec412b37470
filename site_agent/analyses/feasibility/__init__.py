"""`feasibility`: screens the site's patients for a trial, on one day and through the year before it."""

import datetime
from collections.abc import Iterator
from dataclasses import replace

from site_agent.analyses.base import DEAD_AS_LIVING, SiteCohortAnalysis
from site_agent.analyses.feasibility.noisy import noisy_tallies
from site_agent.analyses.feasibility.screening_day import calendar_of
from site_agent.analyses.feasibility.screens import Screened, is_eligible
from site_agent.analyses.feasibility.tallies import judged_now, screen, trial_tallies
from site_agent.compile.gaps.gap import Gap, filled_tables, tolerating_unknown
from site_agent.compile.statement import Relation
from site_agent.compile.tally import Tally
from specs.analyses.feasibility import Feasibility
from specs.analyses.feasibility.criteria import criteria_nodes, is_test, results_needed
from specs.language.model import EventSet, Has, Node, Summary
from specs.language.structure import leaves

_AT_SCREENING = ", so patients count as untested until the trial screens them"


class SiteFeasibility(SiteCohortAnalysis[Feasibility]):
    without_deaths = DEAD_AS_LIVING
    when_lacking = "matches nothing"
    cohort_note = None
    has_noisy_lane = True

    def measure(self) -> list[Tally]:
        return trial_tallies(screen(self.statement, self.analysis))

    def measure_for_noise(self) -> Iterator[Tally]:
        return noisy_tallies(screen(self.statement, self.analysis))

    def candidates(self) -> Screened:
        return Screened(self.statement, judged_now(self.statement, self.analysis), self.study.cohort)

    def entries(self) -> Relation:
        return self.statement.where(self.candidates().rows, is_eligible(self.statement))

    def span(self) -> tuple[None, datetime.date]:
        return None, calendar_of(self.statement, self.analysis).day

    def last_day(self) -> datetime.date:
        """Records stop here, or a set that looks ahead, or picks the last event, would know the future."""
        return max(self.analysis.date_asked, self.span()[1])

    def needed_cohort(self) -> EventSet:
        """The cohort without the criteria that rest on test results, if the site keeps any results at all."""
        study, where = self.study, self.study.cohort.where
        read = ((lab.line, one) for lab in results_needed(study) for one in leaves(study, study.events[lab.events]))
        tested = {line for line, one in read if filled_tables(self.statement, one)}
        return study.cohort.replace(where=tuple(line for n, line in enumerate(where) if n not in tested))

    def obstacles(self) -> Iterator[str]:
        if self.analysis.seen_by and (why := self.availability.emptiness.unavailable(self.analysis.seen_by)):
            yield f"{why}, so nobody is known to be seen (`seen_by` can name other records)"

    def revise(self, node: Node, gaps: list[Gap]) -> list[Gap]:
        """A site may lack a test that the trial can do at screening."""
        sought = node.has if isinstance(node, Has) else node.of if isinstance(node, Summary) else None
        if sought and any(node is one for one in criteria_nodes(self.study)) and is_test(self.study, sought):
            return [replace(x, text=x.text + _AT_SCREENING, declines=False) if x.declines else x for x in gaps]
        return tolerating_unknown(gaps) if node is self.study.cohort else gaps
