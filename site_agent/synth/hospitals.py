"""The three synthetic hospitals, and how they differ."""

from dataclasses import dataclass

VERSION = 6  # raise it when the generated data change, so that existing demo sites are rebuilt


@dataclass(frozen=True)
class Hospital:
    name: str
    persons: int
    mean_age: float  # at the first visit
    races: tuple[float, float, float, float]  # white, black, Asian, not recorded
    hispanic: float
    smokers: float
    coding_depth: float  # share coded with a child concept or a product, not the parent or ingredient
    si_units: bool
    unknown_units: float
    case_mix: dict[str, float]  # multiplies a condition's rate


HOSPITALS = {
    hospital.name: hospital
    for hospital in (
        Hospital(
            name="north",
            persons=20_000,
            mean_age=50,
            races=(0.66, 0.16, 0.12, 0.06),
            hispanic=0.10,
            smokers=0.14,
            coding_depth=0.85,
            si_units=False,
            unknown_units=0.01,
            case_mix={"Multiple sclerosis": 1.5, "Breast cancer": 1.3, "Rheumatoid arthritis": 1.3},
        ),
        Hospital(
            name="south",
            persons=8_000,
            mean_age=47,
            races=(0.52, 0.32, 0.06, 0.10),
            hispanic=0.28,
            smokers=0.22,
            coding_depth=0.15,
            si_units=True,
            unknown_units=0.03,
            case_mix={"Type 2 diabetes": 1.4, "Obesity": 1.4, "Hypertension": 1.25},
        ),
        Hospital(
            name="lakeside",
            persons=600,
            mean_age=58,
            races=(0.88, 0.04, 0.03, 0.05),
            hispanic=0.04,
            smokers=0.18,
            coding_depth=0.5,
            si_units=False,
            unknown_units=0.12,
            case_mix={"Osteoarthritis": 1.3, "Type 2 diabetes": 0.8},
        ),
    )
}
