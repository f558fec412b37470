"""A study in plain English, so that a researcher or a site's steward can spot a wrong reading."""

from dataclasses import dataclass

from specs.language.coherence import with_defaults
from specs.language.labels import age_labels, bin_labels
from specs.language.model import AgeBands, Groups, Stratum, Study, VariableBands
from specs.language.readback.conventions import conventions
from specs.language.readback.criteria import criterion_text
from specs.language.readback.definitions import concept_sets, definitions
from specs.language.readback.events import cohort_lines, step_labels
from specs.language.readback.names import Names
from specs.language.readback.words import capital


@dataclass(frozen=True)
class Reading:
    title: str | None
    cohort: list[str]  # who enters, which entries are kept, and when they leave
    steps: list[str]  # the lines of the attrition table
    analyses: dict[str, str]  # by name
    strata: list[str]
    definitions: list[str]  # of the sets and variables that the other parts call by name
    concept_sets: list[str]
    conventions: list[str]

    def sections(self) -> dict[str, list[str]]:
        several = len(self.analyses) > 1
        parts = {
            "Who": self.cohort,
            "Steps": [f"{number}. {step}" for number, step in enumerate(self.steps, 1)],
            "Measured": [f"[{name}] {text}" if several else text for name, text in self.analyses.items()],
            "Split by": self.strata,
            "Terms": self.definitions,
            "Concepts": self.concept_sets,
            "Rules": self.conventions,
        }
        return {heading: lines for heading, lines in parts.items() if lines}

    def text(self) -> str:
        parts = ["\n  ".join([heading, *lines]) for heading, lines in self.sections().items()]
        return "\n\n".join([self.title, *parts] if self.title else parts)


def read_back(study: Study) -> Reading:
    study = with_defaults(study)
    names = Names(study)
    return Reading(
        title=study.title,
        cohort=cohort_lines(names),
        steps=step_labels(names),
        analyses={analysis.label: analysis.words(study) for analysis in study.main_analyses},
        strata=[_stratum_text(names, stratum) for stratum in study.by],
        definitions=definitions(names),
        concept_sets=concept_sets(names),
        conventions=conventions(study),
    )


def _stratum_text(names: Names, stratum: Stratum) -> str:
    match stratum:
        case AgeBands():
            return f"Age: {', '.join(age_labels(stratum.age))}"
        case VariableBands():
            return capital(f"{names.variable(stratum.variable)}: {', '.join(bin_labels(stratum.cuts))}")
        case Groups():
            groups = (
                f"{label} ({criterion_text(names, rule, names.member)})" for label, rule in stratum.groups.items()
            )
            return capital(f"{stratum.name}, the first that holds of: {'; '.join(groups)}; or else other")
        case "year" | "quarter" | "month":
            return f"Calendar {stratum}"
    return capital(stratum)
