"""The keys and labels of strata and bins, which both ends must spell alike."""

import datetime
from collections.abc import Sequence
from itertools import pairwise

from specs.language.model import AgeBands, Facts, Groups, Stratum, Study, VariableBands
from specs.language.omop import DEMOGRAPHICS
from specs.language.structure import required

UNKNOWN = "unknown"  # a missing value, or a sex, race or ethnicity outside the listed groups
OTHER = "other"
STANDARD_AGES = (10, 20, 30, 40, 50, 60, 70, 80)  # the bands of direct standardisation
MONTHS_IN = {"year": 12, "quarter": 3, "month": 1}
# No stratum may have these names, nor those of the keys that the study's own analyses declare.
RESERVED_KEYS = frozenset(
    {"step", "day", "bin", "arm", "concept", "sequence", "characteristic", "events", "of", "outcome"}
    | {"standard_age", "standard_sex", "stage", "without", "first", "second", "condition"}
)


def stratum_key(stratum: Stratum) -> str:
    match stratum:
        case AgeBands():
            return "age"
        case VariableBands():
            return stratum.variable
        case Groups():
            return stratum.name
    return stratum


def stratum_labels(stratum: Stratum) -> list[str]:
    """A breakdown's labels in order. Those of the calendar depend on the period: see `calendar_label`."""
    match stratum:
        case AgeBands():
            return [*age_labels(stratum.age), UNKNOWN]
        case VariableBands():
            return [*bin_labels(stratum.cuts), UNKNOWN]
        case Groups():
            return list(dict.fromkeys([*stratum.groups, OTHER]))
    return [*DEMOGRAPHICS[stratum], UNKNOWN]


def leftover_labels(study: Study) -> set[tuple[str, str]]:
    """The (key, label) pairs that are probably empty: `unknown`, `other`, and groups that the cohort rules out."""
    found = {(stratum_key(stratum), label) for stratum in study.by for label in (UNKNOWN, OTHER)}
    for facts in (line for line in required(study.cohort.where) if isinstance(line, Facts)):
        for stratum in study.by:
            if isinstance(stratum, AgeBands) and facts.age:
                bands = zip(age_labels(stratum.age), pairwise([*age_starts(stratum.age), 200]), strict=True)
                found |= {("age", label) for label, ages in bands if not any(map(facts.age.holds, range(*ages)))}
            elif isinstance(stratum, str) and (wanted := getattr(facts, stratum, None)):
                found |= {(stratum, label) for label in DEMOGRAPHICS[stratum] if label not in wanted}
    return found


def age_starts(cuts: Sequence[int]) -> list[int]:
    return sorted({0, *cuts})


def age_labels(cuts: Sequence[int]) -> list[str]:
    starts = age_starts(cuts)
    return [f"{low}-{high - 1}" if high > low + 1 else str(low) for low, high in pairwise(starts)] + [f"{starts[-1]}+"]


def bin_labels(cuts: Sequence[float]) -> list[str]:
    """The labels of a histogram, one more than its cuts. A bin holds its lower cut and not its upper one."""
    shown = [f"{cut:.12g}" for cut in cuts]
    return [f"under {shown[0]}", *(f"{low} to <{high}" for low, high in pairwise(shown)), f"{shown[-1]} or more"]


def calendar_label(unit: str, day: datetime.date) -> str:
    within = {"year": "", "quarter": f"-Q{(day.month + 2) // 3}", "month": f"-{day.month:02}"}
    return f"{day.year}{within[unit]}"
