"""The defaults of each analysis."""

import math

from specs.errors import Fault, Place
from specs.language.model import (
    Analysis,
    Baseline,
    Characteristic,
    Compare,
    Distribution,
    Facts,
    Incidence,
    OnDate,
    Own,
    Period,
    Prevalence,
    Study,
    Survival,
)
from specs.language.model.strata import MAX_CUTS
from specs.language.scales import default_cuts, default_limits
from specs.language.structure import is_population

_OPEN_ENDED_DAYS = (30, 60, 90, 180, 365, 548, 730, 1095, 1461, 1826, 2556, 3652)


def with_defaults(study: Study) -> Study:
    if any(isinstance(analysis, Baseline | Compare) for analysis in study.analyses):
        study = study.replace(variables={"age": Own(field="age")} | study.variables)
    filled = (_filled(study, analysis, ("analyses", n)) for n, analysis in enumerate(study.analyses))
    return study.replace(analyses=tuple(one.replace(name=one.name or one.kind) for one in filled))


def _filled(study: Study, analysis: Analysis, place: Place) -> Analysis:
    population = is_population(study.cohort)
    match analysis:
        case Incidence():
            prior = analysis.prior_observation
            return analysis.replace(
                days=analysis.days or (0 if population else 1, None),
                prior_observation=(365 if population else 0) if prior is None else prior,
            )
        case Prevalence() if isinstance(entry := study.cohort.entry, OnDate) and not (analysis.period or study.period):
            return analysis.replace(period=Period.model_validate({"from": entry.date, "to": entry.date}))
        case Survival():
            return analysis.replace(at=analysis.at or _curve_days(*analysis.days))
        case Compare():
            covariates = _characteristics(study, analysis.covariates, place)
            return analysis.replace(at=analysis.at or _curve_days(*analysis.days), covariates=covariates)
        case Distribution():
            cuts = analysis.cuts or default_cuts(study, analysis.variable, place)
            return analysis.replace(
                cuts=cuts, limits=analysis.limits or default_limits(study, analysis.variable, place, cuts)
            )
        case Baseline(top=None):
            return analysis.replace(characteristics=_characteristics(study, analysis.characteristics, place))
    return analysis


def _curve_days(first: int, last: int | None) -> tuple[int, ...]:
    if last is None:
        return tuple(day for day in _OPEN_ENDED_DAYS if day > first) or (first,)
    return tuple(sorted({first - 1 + math.ceil((last - first + 1) * n / MAX_CUTS) for n in range(1, MAX_CUTS + 1)}))


def _characteristics(study: Study, given: tuple[Characteristic, ...], place: Place) -> tuple[Characteristic, ...]:
    usual = [
        Characteristic(name="age", variable="age"),
        Characteristic(name="female", where=Facts(sex=("female",))),
    ]
    lines = [line for line in usual if line.name not in {other.name.lower() for other in given}] + list(given)
    if len({line.name for line in lines}) < len(lines):
        raise Fault(place, "two characteristics have the same name", "Give each its own `name`.")
    return tuple(
        line.replace(limits=line.limits or default_limits(study, line.variable, place)) if line.variable else line
        for line in lines
    )
