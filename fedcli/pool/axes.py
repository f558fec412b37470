"""Whether a variable takes only whole numbers, which changes what a bin of its histogram holds."""

from collections.abc import Sequence

from fedcli.stats.quantiles import BinEdges
from specs.language.model import Arithmetic, Own, Study, Summary

_LEAST = dict.fromkeys(("age", "observed_before", "observed_after", "refills"), 0)
_LEAST |= dict.fromkeys(("length", "days_in_cohort", "supply", "records"), 1)


def axis_of(study: Study, name: str, cuts: Sequence[float]) -> BinEdges:
    variable = study.variables[name]
    match variable:
        case Summary(take="count" | "days_covered"):
            return BinEdges(cuts, whole=True, least=0)
        case Summary(take="days_to_first"):
            return BinEdges(cuts, whole=True, least=variable.days[0] if isinstance(variable.days[0], int) else None)
        case Summary(take="mean"):
            return BinEdges(cuts)
        case Summary() | Own():
            return BinEdges(cuts, whole=variable.field in _LEAST, least=_LEAST.get(variable.field))
        case Arithmetic(divide=None):
            parts = variable.operation[1]
            return BinEdges(
                cuts, all(axis_of(study, p, cuts).whole if isinstance(p, str) else p % 1 == 0 for p in parts)
            )
    return BinEdges(cuts)
