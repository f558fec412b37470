"""Traps in a regression's outcome and terms."""

from collections.abc import Iterator

from fedcli.lints.timing import timing_traps
from specs.analyses.regression import Regression
from specs.analyses.survival import Survival
from specs.language.model import Study
from specs.language.structure import reachable, sets_named


def regression_traps(study: Study) -> Iterator[str]:
    for analysis in study.analyses:
        if not isinstance(analysis, Regression):
            continue
        if days := analysis.follow_up:  # it has the traps of any other analysis that follows members to an outcome
            curve = Survival.model_construct(name=analysis.label, kind="survival", outcome=analysis.outcome, days=days)
            yield from timing_traps(study.replace(analyses=(curve,)))
        for term in analysis.terms:
            if term.limits and analysis.partners(term) and not term.centre and term.limits[0] >= 0:
                yield (
                    f"'{term.label}' is in an interaction, so the other term's estimate is that where it is 0. "
                    "If few persons are near 0, give it a usual value as its `centre`."
                )
            reads = sets_named(study, *reachable(study, term, sections=("variables",)))
            if analysis.days and not analysis.follow_up and analysis.outcome in reads:
                yield f"The term '{term.label}' reads '{analysis.outcome}', so it may explain the outcome by itself."
        if analysis.days and not analysis.follow_up:
            yield (
                f"'{analysis.label}' seeks its outcome by the index date, so a term may have come after it. "
                "For new cases, open `days` at 1."
            )
