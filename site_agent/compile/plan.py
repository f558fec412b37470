"""From a resolved study to its tallies: attrition, diagnostics and each analysis."""

from site_agent.compile import at_index, curves, over_time
from site_agent.compile.cohort import entries, measured_by
from site_agent.compile.feasibility import feasibility
from site_agent.compile.members import members
from site_agent.compile.statement import Statement
from site_agent.compile.tally import Quantity, Tally
from site_agent.compile.value_checks import value_checks
from site_agent.warehouse.sql import sql
from specs.analyses.baseline import Baseline
from specs.analyses.compare import Compare
from specs.analyses.cooccurrence import Cooccurrence
from specs.analyses.count import Count
from specs.analyses.distribution import Distribution
from specs.analyses.feasibility import Feasibility, screening
from specs.analyses.incidence import Incidence
from specs.analyses.prevalence import Prevalence
from specs.analyses.risk import Risk
from specs.analyses.survival import Survival
from specs.analyses.top import Top
from specs.language.model import Analysis
from specs.language.structure import attrition_steps
from specs.protocol.cells import ATTRITION


def tallies_of(statement: Statement) -> list[Tally]:
    study = statement.study
    # A plain count is the last step of the attrition, and needs neither index dates nor exits.
    plain = [one for one in study.analyses if isinstance(one, Count) and one.per == "persons" and not study.by]
    tallies = ([] if screening(study) else _attrition(statement, plain)) + value_checks(statement)
    return tallies + [tally for one in study.analyses if one not in plain for tally in _analysis(statement, one)]


def _analysis(statement: Statement, analysis: Analysis) -> list[Tally]:
    match analysis:
        case Count():
            return at_index.count(statement, analysis)
        case Risk():
            return curves.risk(statement, analysis)
        case Survival():
            return curves.survival(statement, analysis)
        case Distribution():
            return at_index.distribution(statement, analysis)
        case Baseline():
            return at_index.baseline(statement, analysis)
        case Top():
            return at_index.top(statement, analysis)
        case Compare() | Cooccurrence():
            return []  # each has a query of its own, and the agent works out its cells
        case Feasibility():
            return feasibility(statement, analysis)
        case Prevalence():
            return over_time.prevalence(statement, analysis)
        case Incidence():
            return over_time.incidence(statement, analysis)
    raise TypeError(analysis.kind)


def _attrition(statement: Statement, counts: list[Count]) -> list[Tally]:
    furthest = statement.make(
        "furthest",
        """SELECT person_id, MAX(score) AS score FROM :progress
           WHERE person_id IN (SELECT person_id FROM people) GROUP BY person_id""",
        progress=entries(statement, statement.study.cohort).progress,
    )
    quantities: list[Quantity] = []
    tallies = [Tally(furthest, quantities, one_each=True)]
    for n, step in enumerate(attrition_steps(statement.study), start=1):
        keys, remains = {"step": str(n)}, None if step == "kept" else sql("score >= :score", score=2 * n)
        if step == "kept":
            quantities = []
            tallies.append(Tally(members(statement, "all").rows, quantities))
        elif not isinstance(step, str) and measured_by(statement, step):
            quantities.append(Quantity(ATTRITION, "unmeasured", sql("score = :score", score=2 * n - 2), keys=keys))
        quantities.append(Quantity(ATTRITION, "remaining", remains, keys=keys))
    quantities += [Quantity(count.label, "members", quantities[-1].when) for count in counts]
    return tallies
