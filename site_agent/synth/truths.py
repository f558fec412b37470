"""The answers planted in every synthetic hospital. They are invented, and say nothing about real drugs."""

from typing import NamedTuple


class TruePrevalence(NamedTuple):
    """The share of all persons who have the condition recorded at some time."""

    condition: str
    share: float


class TrueLink(NamedTuple):
    """`condition` is recorded in `share` of persons without `partner`, and at higher odds in the rest."""

    condition: str
    share: float
    partner: str
    odds_ratio: float


class TrueRisk(NamedTuple):
    """The chance of the outcome on days 1 to `days` after a person's first exposure."""

    drug: str
    outcome: str
    days: int
    risk: float


class Confounder(NamedTuple):
    """A condition recorded before index, or "age" in decades over 60."""

    name: str
    target_odds: float
    hazard_ratio: float


class Effect(NamedTuple):
    """An intention-to-treat hazard ratio, from the first exposure to either arm, given the confounders."""

    target: tuple[str, ...]
    comparator: tuple[str, ...]  # as many drugs as in the target
    outcome: str
    hazard_ratio: float
    rate: float  # per 1,000 person-years, on the comparator, at 60, with none of the conditions
    confounders: tuple[Confounder, ...]


class Reaction(NamedTuple):
    """A rate ratio on days 1 to `days` after each dose. Doses come in autumn, when the outcome peaks anyway."""

    vaccine: str
    outcome: str
    days: int
    rate_ratio: float
    share: float  # of persons, who alone have either: few enough to stay out of the lists of the commonest
    rate: float  # per 1,000 person-years, among them
    peak: float  # multiplies the rate in early November, and divides it in early May


REACTION = Reaction("Seasonal influenza vaccine", "Syncope", days=28, rate_ratio=3.0, share=0.05, rate=50, peak=1.6)

PREVALENCE = TruePrevalence("Asthma", 0.08)

LINK = TrueLink("Crohn's disease", 0.012, partner="Psoriasis", odds_ratio=4.0)

RISKS = (
    TrueRisk("celecoxib", "Gastrointestinal bleeding", days=60, risk=0.08),
    TrueRisk("diclofenac", "Gastrointestinal bleeding", days=60, risk=0.12),
    TrueRisk("lisinopril", "Angioedema", days=90, risk=0.015),
)

EFFECTS = (
    Effect(
        target=("lisinopril",),
        comparator=("hydrochlorothiazide",),
        outcome="Myocardial infarction",
        hazard_ratio=0.7,
        rate=13,
        confounders=(
            Confounder("age", target_odds=1.6, hazard_ratio=1.4),
            Confounder("Type 2 diabetes", target_odds=4.0, hazard_ratio=2.0),
            Confounder("Chronic kidney disease", target_odds=3.0, hazard_ratio=1.7),
            Confounder("Coronary artery disease", target_odds=3.0, hazard_ratio=2.0),
        ),
    ),
    Effect(
        target=("liraglutide", "semaglutide"),
        comparator=("empagliflozin", "dapagliflozin"),
        outcome="Dementia",
        hazard_ratio=1.0,
        rate=12,
        confounders=(
            Confounder("age", target_odds=0.65, hazard_ratio=1.9),
            Confounder("Obesity", target_odds=2.5, hazard_ratio=1.0),
            Confounder("Heart failure", target_odds=0.4, hazard_ratio=1.5),
        ),
    ),
)

# Their rates depend on nothing: no drug, no other condition, not age or sex.
NEGATIVE_CONTROLS = ("Ingrown nail", "Ankle sprain", "Dental caries", "Allergic rhinitis")
