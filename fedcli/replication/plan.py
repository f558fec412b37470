"""A protocol that is ready to run: its study, and what is known of it before any site is asked."""

from dataclasses import dataclass

from fedcli.checked import Checked
from fedcli.hub import Hub
from fedcli.lints.timing import immortal_time
from fedcli.planned import Planned
from fedcli.replication.agreement import at_95
from fedcli.replication.departures import Departure
from fedcli.replication.design import design
from fedcli.replication.protocol import Protocol
from fedcli.replication.worksheet import Worksheet
from specs.analyses.compare import Compare
from specs.language.load import parse
from specs.language.model import Study
from specs.language.readback.words import days


@dataclass(frozen=True)
class ReplicationPlan:
    protocol: Protocol
    checked: Checked
    concepts: dict[str, str]
    departures: list[Departure]
    choices: list[str]
    immortal_time: list[str]  # each way in which the original may have it

    @property
    def study(self) -> Study:
        return self.checked.study

    @property
    def analysis(self) -> Compare:
        (analysis,) = self.study.analyses
        assert isinstance(analysis, Compare)
        return analysis

    def planned(self) -> Planned:
        """The plan to run. Its choices list the departures, so that every report of the kept run has them."""
        notes = [f"Immortal time: {text}" for text in self.immortal_time]
        notes += [f"Departure from the original: {one.text}" for one in self.departures]
        return Planned(self.study.title or "", self.checked, [*notes, *self.choices])


def plan_replication(protocol: Protocol, hub: Hub) -> ReplicationPlan:
    with hub.terms() as search:
        spec = design(sheet := Worksheet(protocol, search, hub.as_of))
    checked = Checked.of(parse(spec, "the protocol's study"), hub.as_of)
    departures = [*(Departure("protocol", text, "declared") for text in protocol.departures), *sheet.departures]
    for outcome in protocol.outcomes:
        name = outcome.name or outcome.outcome[0]
        if (level := outcome.published.confidence) != 95:
            text = f"The published {level:g}% interval for {name} is rescaled to 95%."
            departures.append(Departure("measure", text, "design"))
        if at_95(outcome.published).lopsided:
            text = f"The published interval for {name} is lopsided, so its standard error is rough. Check its figures."
            departures.append(Departure("measure", text, "design"))
    plan = ReplicationPlan(protocol, checked, sheet.concepts(), departures, sheet.draft.choices, [])
    plan.immortal_time.extend([*_late_assignment(protocol, plan.analysis), *immortal_time(plan.study, plan.analysis)])
    plan.immortal_time.extend(
        f"The criterion '{line}' may look past time zero. It was left out, so only the original may have that bias."
        for line in sheet.looks_ahead
    )
    return plan


def _late_assignment(protocol: Protocol, analysis: Compare) -> list[str]:
    within, opens = protocol.time_zero.assigned_within_days or 0, analysis.days[0]
    if within != "ever" and within <= opens:
        return []
    when = "at any time" if within == "ever" else f"up to {days(within)}"
    landmark = "" if within == "ever" else f", or start follow-up on day {within} (a landmark)"
    return [
        f"Treatment is assigned {when} after time zero, but follow-up starts on day {opens}, so the wait for "
        f"treatment counts as time on it. Put time zero at the start of treatment{landmark}."
    ]
