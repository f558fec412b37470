"""How the results are split, in words."""

from specs.language.labels import age_labels, bin_labels
from specs.language.model import AgeBands, Groups, Stratum, VariableBands
from specs.language.readback.criteria import criterion_text
from specs.language.readback.names import Names
from specs.language.readback.words import capital


def stratum_text(names: Names, stratum: Stratum) -> str:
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
