"""Ways in which a replication is not the original."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from fedcli.answers import SiteAnswer, site_warnings
from fedcli.report.caveats import STATUS_WORDS
from specs.language.readback.words import listed

Topic = Literal[
    "protocol",
    "estimand",
    "time zero",
    "eligibility",
    "concepts",
    "follow-up",
    "censoring",
    "competing risks",
    "adjustment",
    "measure",
    "sites",
    "diagnostics",
]
_WHEN_ALIKE = {
    "hazard_ratio": "the ratio is steady over time",
    "rate_ratio": "the rates are steady over time, or the arms are followed about equally long",
    "subdistribution_hazard_ratio": "competing events are rare",
    "risk_ratio": "the outcome is rare and the arms are followed about equally long",
    "odds_ratio": "the outcome is rare and the arms are followed about equally long",
}


@dataclass(frozen=True)
class Departure:
    topic: Topic
    text: str
    origin: Literal["declared", "assumed", "design", "run"]
    serious: bool = False  # with one of these, no outcome reads as agreeing


def of_measure(published: str, replicated: str, outcomes: list[str], unshared: list[str]) -> Iterator[Departure]:
    """Departures from using another measure than the paper's. `unshared` names the sites that share no models."""
    if published == replicated:
        return
    theirs, ours = published.replace("_", " "), replicated.replace("_", " ")
    why = ""
    if unshared and replicated == "rate_ratio" and published.endswith("hazard_ratio"):
        why = f", because {listed(unshared)} share{'s' * (len(unshared) == 1)} no models"
    when = _WHEN_ALIKE[published]
    if (published, replicated) == ("subdistribution_hazard_ratio", "rate_ratio"):
        when += f", and if {_WHEN_ALIKE['hazard_ratio']}"
    text = f"For {listed(outcomes)}, a {ours} stands in for the published {theirs}{why}."
    yield Departure("measure", f"{text} They are alike only if {when}.", "run")


def of_sites(answers: list[SiteAnswer]) -> Iterator[Departure]:
    for answer in answers:
        if answer.status != "ok":
            text = f"{answer.name} is left out ({STATUS_WORDS[answer.status]}). {answer.message or ''}"
            yield Departure("sites", text.strip(), "run")
    for warning in site_warnings(answers):
        yield Departure("sites", warning, "run")
