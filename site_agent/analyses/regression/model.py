"""Decides whether a site's model may be fitted and which of its coefficients may leave, and fits it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.linalg import null_space

from site_agent.analyses.regression.fits import FITS, Flags, Floats
from site_agent.analyses.regression.singling_out import searchable_table, singles_out, smallest_pair, whitening
from site_agent.privacy.gate import ExactFit
from specs.analyses.regression import EVENTS_EACH, Regression, Why
from specs.analyses.regression.terms import Coefficient, Term, coefficients, factors_of
from specs.protocol.cells import Fit

_ROUNDING = 1e-9


@dataclass(frozen=True)
class Persons:
    """Those in the model."""

    values: dict[str, Floats]  # by term: a number, or the number of a level
    outcome: Floats
    days: Floats | None  # at risk

    def only(self, kept: Flags) -> "Persons":
        values = {name: column[kept] for name, column in self.values.items()}
        return Persons(values, self.outcome[kept], None if self.days is None else self.days[kept])

    def levels(self, term: Term) -> dict[int, Flags]:
        """Who is at each level that somebody has."""
        each = (self.values[term.label] == n for n in range(len(term.levels)))
        return {n: who for n, who in enumerate(each) if who.any()}

    def groups(self, term: Term) -> list[Flags]:
        """Its levels. A number that takes two values is like a term with two levels, and this gives those too."""
        return list(self.levels(term).values()) if term.levels else _off_the_ends(self.values[term.label])

    def design(self, columns: list[Coefficient]) -> Floats:
        found = np.ones((len(self.outcome), len(columns)), order="F")
        for n, column in enumerate(columns):
            for term, level in column.factors:
                values = self.values[term.label]
                found[:, n] *= (values - term.centre) / term.per if level is None else values == level
        return found


def fitted(analysis: Regression, persons: Persons, min_cell: int) -> ExactFit | Why:
    """A fit can give away the exact persons and cases of each level, so none of those may be under `min_cell`.

    A level with enough persons and too few cases stays in the model, but its own coefficient does not leave. That is
    no cover in a model so small that a search can find its table, which is therefore held to the rules for a table.
    """
    if not len(persons.outcome):
        return Why.FEW_EVENTS
    sides = [persons.outcome == 1] if persons.days is not None else _off_the_ends(persons.outcome)

    def events(who: Flags) -> int:
        """The cases, or in a logistic model the rarer outcome; in a linear one, those not at one end of its range."""
        return min(_count(who & side) for side in sides)

    total, columns, rank = min(map(_count, sides)), coefficients(analysis.terms), _rank(analysis, persons)
    if total < max(EVENTS_EACH * rank, min_cell):
        return Why.FEW_EVENTS
    levels = [who for term in analysis.plain_terms for who in persons.levels(term).values()]
    sizes = [total, *map(_count, levels), *map(events, _interacting(analysis, persons))]
    if analysis.model == "linear":
        sizes.append(smallest_pair([who for term in analysis.plain_terms for who in persons.groups(term)]))
    table = searchable_table(list(persons.values.values()), rank) if min_cell > 1 else []
    if min(sizes + table) < min_cell:
        return Why.SMALL_LEVEL

    hidden, separated = [], np.zeros(len(persons.outcome), dtype=np.bool_)
    for term in analysis.plain_terms:
        parts = persons.levels(term).items() if term.levels else [(None, who) for who in persons.groups(term)]
        for level, who in parts:
            if (cases := events(who)) >= min_cell:
                sizes.append(cases)
                continue
            if table:
                return Why.SMALL_LEVEL
            hidden.append([_moves(column, term, level) for column in columns])
            # Without a case the level's coefficient is infinite, and the others are those of everyone else.
            if not cases and term.levels and analysis.model != "linear":
                separated |= who
    if separated.all():
        return Why.SEPARATION
    found = _fit(analysis, persons.only(~separated) if separated.any() else persons, hidden, min_cell)
    return found if isinstance(found, Why) else ExactFit(found, min(sizes))


def _fit(analysis: Regression, persons: Persons, hidden: list[list[bool]], min_cell: int) -> Fit | Why:
    design, outcome = persons.design(coefficients(analysis.terms)), persons.outcome
    if not (rank := _rank(analysis, persons)):
        return Why.SMALL_LEVEL
    basis, unknown = whitening(design)
    if basis.shape[1] != rank:
        return Why.OVERLAP
    design = design @ basis
    if singles_out(design, outcome if analysis.model == "linear" else None, min_cell):
        return Why.OVERLAP
    if not (found := FITS[analysis.model](design, outcome, persons.days)):
        return Why.SEPARATION
    shown = _projection(np.vstack([unknown.T, *hidden])) @ basis
    if not shown.any():
        return Why.SMALL_LEVEL
    covariance = shown @ found[1] @ shown.T
    return Fit(tuple((shown @ found[0]).tolist()), tuple(map(tuple, ((covariance + covariance.T) / 2).tolist())))


def _projection(directions: Floats) -> Floats:
    """Takes from a vector of coefficients all that it says along these directions, as `fedcli.stats.joint` expects."""
    rest = null_space(directions, rcond=_ROUNDING) if len(directions) else np.eye(directions.shape[1])
    projection = rest @ rest.T
    return np.where(np.abs(projection) < _ROUNDING, 0, projection)


def _moves(column: Coefficient, term: Term, level: int | None) -> bool:
    """Whether a coefficient would change if that level's risk did. All of a term's do with that of its reference."""
    return len(column.factors) == 1 and column.factors[0][0] is term and level in (column.factors[0][1], term.base)


def _rank(analysis: Regression, persons: Persons) -> int:
    """How many coefficients can be told apart, unless terms are collinear."""
    free = {term.label: len(persons.levels(term)) - 1 if term.levels else 1 for term in analysis.plain_terms}
    return sum(math.prod(free[name] for name in term.interaction or [term.label]) for term in analysis.terms)


def _interacting(analysis: Regression, persons: Persons) -> Iterator[Flags]:
    """The cells of each interaction. An empty one counts too."""
    for term in analysis.terms:
        if term.interaction:
            yield from (a & b for a, b in product(*map(persons.groups, factors_of(term, analysis.terms))))


def _count(who: Flags) -> int:
    return int(np.count_nonzero(who))


def _off_the_ends(values: Floats) -> list[Flags]:
    return [values > values.min(), values < values.max()]
