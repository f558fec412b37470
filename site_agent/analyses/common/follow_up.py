"""What the kinds that follow members to an outcome need of a site, and the cells of the ways that follow-up ends."""

from site_agent.compile.gaps.gap import Gap
from site_agent.compile.members import CASE, CENSORED, DEATH
from site_agent.warehouse.mapping_report import INFERRED
from specs.protocol.quantities import CASES, DEATHS, LOST

ENDINGS = {CASES: CASE, DEATHS: DEATH, LOST: CENSORED}
DEATH_UNSEEN = "follow-up does not end at death"
HEALTHY_TIME_UNSEEN = Gap(f"{INFERRED}, which leaves out healthy time and raises rates", "Its staff can map enrolment.")
