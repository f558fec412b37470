"""The unit and the label of a row, which every format shows alike."""

from fedcli.pool.estimates import concept_names
from fedcli.result import Result
from fedcli.rows import Row
from specs.analyses.baseline import Baseline
from specs.analyses.compare import Compare
from specs.analyses.distribution import Distribution
from specs.analyses.feasibility import screening
from specs.language.model import InUnit
from specs.language.readback.names import Names
from specs.language.structure import attrition_steps

RATE_UNIT = "per 1,000 person-years"
RATES = ("rate", "standardised_rate", "leave_one_out_rate")
VALUES = ("mean", "sd", "q1", "median", "q3")
_IN_DAYS = ("days_covered", "days_to_first", "length", "supply", "observed_before", "observed_after", "days_in_cohort")


def step_titles(result: Result) -> list[str]:
    """A trial's criteria go by the team's own words. The reading gives their meanings, under the same numbers."""
    if not screening(result.study):
        return result.reading.steps
    steps = zip(attrition_steps(result.study), result.reading.steps, strict=True)
    return [getattr(step, "name", None) or meaning for step, meaning in steps]


class Labels:
    def __init__(self, result: Result) -> None:
        self._study = result.study
        self._names = Names(result.study)
        self._analyses = {analysis.name: analysis for analysis in result.study.analyses}
        self._steps = {str(number): step for number, step in enumerate(step_titles(result), 1)}
        self.concepts = concept_names(result.answers)

    def label(self, row: Row) -> str | None:
        """What its attrition step, its concept id or else its arm stands for."""
        keys, analysis = row.stratum, self._analyses.get(row.analysis)
        if "concept" in keys:
            return self.concepts.get(keys["concept"])
        if not isinstance(analysis, Compare):
            return self._steps.get(keys.get("step", ""))
        if "step" in keys:
            return analysis.arm_steps(self._names, keys.get("outcome", analysis.outcome[0]))[int(keys["step"]) - 1]
        return analysis.arm_names(self._names)[keys["arm"]] if "arm" in keys else None

    def of_item(self, item: str, row: Row) -> str:
        """A listed concept or characteristic."""
        return self.label(row) or (f"concept {item}" if "concept" in row.stratum else item.replace("_", " "))

    def of_mean(self, name: str, mean: Row | None) -> str:
        """A line of Table 1."""
        unit = mean and self.unit(mean)
        return f"{name}, {unit}: mean (SD)" if unit else f"{name}: mean (SD)"

    def unit(self, row: Row) -> str | None:
        if row.measure in RATES:
            return RATE_UNIT
        if row.measure not in VALUES:
            return None
        match analysis := self._analyses[row.analysis]:
            case Distribution():
                return self._unit_of(analysis.variable)
            case Baseline(characteristics=lines) | Compare(covariates=lines):
                variables = {line.name: line.variable for line in lines}
                return self._unit_of(variables[row.stratum["characteristic"]])
        return None

    def _unit_of(self, name: str | None) -> str | None:
        variable = self._study.variables.get(name or "")
        if not isinstance(variable, InUnit):
            return None
        read = {getattr(variable, "take", None), getattr(variable, "field", None)}
        return variable.unit or ("years" if "age" in read else "days" if read.intersection(_IN_DAYS) else None)
