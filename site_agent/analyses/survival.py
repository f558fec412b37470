"""`survival`: how follow-up has ended by each day of a curve."""

from site_agent.analyses.base import SiteAnalysis
from site_agent.analyses.common.curves import curve_tallies, ends
from site_agent.analyses.common.follow_up import DEATH_UNSEEN, ENDINGS, HEALTHY_TIME_UNSEEN
from site_agent.analyses.common.noisy_curves import noisy_curve_tallies
from site_agent.compile.availability import excused
from site_agent.compile.gaps.gap import Gap
from site_agent.compile.tally import Tally
from specs.analyses.survival import Survival
from specs.protocol.quantities import MEMBERS

_YEARS_WITH_DEATHS = 100_000  # even schoolchildren have about ten deaths in so many person-years


class SiteSurvival(SiteAnalysis[Survival]):
    without_deaths, has_noisy_lane = DEATH_UNSEEN, True
    with_inferred_periods = HEALTHY_TIME_UNSEEN

    def gaps(self) -> list[Gap]:
        gaps, profile = super().gaps(), self.statement.profile
        if not profile.has_rows("death") and profile.person_years >= _YEARS_WITH_DEATHS:
            competes = Gap(f"{profile.no_deaths}, so death cannot compete with the outcome")
            gaps[:1] = excused([competes], self.study.cohort.optional)
        return gaps

    def measure_for_noise(self) -> list[Tally]:
        analysis, last = self.analysis, {"day": str(self.analysis.at[-1])}
        return noisy_curve_tallies(self, analysis.outcome, analysis.days, analysis.at, True, last)

    def measure(self) -> list[Tally]:
        analysis, counts = self.analysis, [self.count(MEMBERS)]
        for quantity, ending in ENDINGS.items():
            counts += [self.count(quantity, ends(ending, day), day=str(day)) for day in analysis.at]
        days = {day: {"day": str(day)} for day in analysis.at}
        return curve_tallies(self, analysis.outcome, analysis.days, counts, days)
