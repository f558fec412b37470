"""`risk`: how follow-up has ended by the last day of a window."""

from site_agent.analyses.base import SiteAnalysis
from site_agent.analyses.common.curves import curve_tallies, ends
from site_agent.analyses.common.follow_up import DEATH_UNSEEN, ENDINGS
from site_agent.analyses.common.noisy_curves import noisy_curve_tallies
from site_agent.compile.members import CASE
from site_agent.compile.tally import Tally
from site_agent.privacy.caps import row_share
from site_agent.warehouse.sql import sql
from specs.analyses.risk import Risk
from specs.protocol.quantities import CASES, MEMBERS


class SiteRisk(SiteAnalysis[Risk]):
    without_deaths, has_noisy_lane = DEATH_UNSEEN, True

    def measure_for_noise(self) -> list[Tally]:
        outcome, window = self.analysis.outcome, self.analysis.days
        return noisy_curve_tallies(self, outcome, window, [] if window[1] is None else [window[1]], False, {})

    def measure(self) -> list[Tally]:
        analysis, last = self.analysis, self.analysis.days[1]
        tests = {MEMBERS: None, CASES: sql("ending = :case", case=CASE)}
        if last is not None:
            tests |= {quantity: ends(ending, last) for quantity, ending in ENDINGS.items()}
        counts = [self.count(quantity, test, row_share(analysis.event_cap)) for quantity, test in tests.items()]
        return curve_tallies(self, analysis.outcome, analysis.days, counts, {} if last is None else {last: {}})
