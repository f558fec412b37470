"""Sorts each case's days by window, age and month, and makes the terms of the model from those three."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse
from scipy.interpolate import CubicSpline

from specs.analyses.self_controlled import AgeCuts, SelfControlled, Span

Array = NDArray[Any]
_AGE_STEP = 0.02  # of the logarithm of age: 8 days at the first birthday, and 14 months at the sixtieth
_AGE_STEPS = 512  # more than any life needs
_OUTCOMES_PER_KNOT, _MOST_KNOTS = 20, 9
_OUTCOMES_PER_WAVE, _MOST_WAVES = 50, 3
# Penalties, as 1 over the variance of a prior. The first only keeps a term without outcomes finite, and changes no
# printed figure. The second steadies a curve that rests on few outcomes.
_FREE, _STEADIED = 1e-8, 0.04


@dataclass(frozen=True)
class Case:
    spells: Array  # a row for each: its first day, its last, and the last of its observation period
    outcomes: Array
    exposures: Array  # in order
    born: int | None
    strata: dict[str, int] = field(default_factory=dict)  # at the first entry

    @property
    def days(self) -> Array:
        days = np.concatenate([np.arange(first, last + 1) for first, last, _ in self.spells])
        return np.unique(days) if len(self.spells) > 1 else days


def cases_of(spells: pa.Table, outcomes: pa.Table, exposures: pa.Table) -> list[Case]:
    """From the results of `case_queries`."""
    persons, firsts = np.unique(spells["person_id"].to_numpy(), return_index=True)

    def by_person(rows: pa.Table, *names: str) -> list[Array]:
        days = np.column_stack([rows[name].to_numpy() for name in names]).astype(np.int64)
        return np.split(days, np.searchsorted(rows["person_id"].to_numpy(), persons[1:]))

    times = by_person(spells, "first_day", "last_day", "observed_to")
    had, took = by_person(outcomes, "outcome_day"), by_person(exposures, "exposure_day")
    entries = spells.take(firsts).to_pylist()
    return [Case(times[n], had[n][:, 0], took[n][:, 0], entry["born"], entry) for n, entry in enumerate(entries)]


class Series(NamedTuple):
    """A row for each case, and a column for each kind of day: a window, a step of age and a month."""

    days: sparse.csr_array
    outcomes: sparse.csr_array
    window: Array  # of each column: a place in the analysis's windows, then control time, then any other
    terms: Array  # a row for each column. The first terms are the windows'
    penalties: Array


def series_of(analysis: SelfControlled, cases: Sequence[Case]) -> Series:
    control = len(analysis.windows)
    counted: list[list[tuple[Array, Array]]] = [[], []]
    for case in cases:
        days = case.days
        window = _windows(analysis, case.exposures, days)
        month = _months(days) % 12 if analysis.season else 0
        kinds = (window * _AGE_STEPS + _ages(analysis, case.born, days)) * 12 + month
        for found, which in zip(counted, (np.arange(len(days)), np.searchsorted(days, case.outcomes)), strict=True):
            # In a risk-interval design, other days serve only to learn the effects of age and season.
            used = kinds[which] if analysis.adjusted_for else kinds[which][window[which] <= control]
            found.append(np.unique(used, return_counts=True))
    columns = np.unique(np.concatenate([kinds for kinds, _ in counted[0]]))
    time, outcomes = (_matrix(found, columns) for found in counted)
    window, age, month = np.unravel_index(columns, (control + 2, _AGE_STEPS, 12))
    free = [window == n for n in range(control + 2) if n != control]
    if isinstance(analysis.age, AgeCuts):
        free += [age == band for band in np.unique(age)[1:]]
    per_column = outcomes.sum(axis=0).astype(int)
    smooth = _age_curve(age, per_column) if analysis.age is True else []
    smooth += _waves(month, per_column.sum()) if analysis.season else []
    penalties = np.array([_FREE] * len(free) + [_STEADIED] * len(smooth))
    return Series(time, outcomes, window, np.column_stack(free + smooth).astype(float), penalties)


def _matrix(rows: list[tuple[Array, Array]], columns: Array) -> sparse.csr_array:
    kinds, counts = map(np.concatenate, zip(*rows, strict=True))
    starts = np.cumsum([0, *(len(own) for own, _ in rows)])
    return sparse.csr_array((counts * 1.0, np.searchsorted(columns, kinds), starts), shape=(len(rows), len(columns)))


def _windows(analysis: SelfControlled, exposures: Array, days: Array) -> Array:
    """Each day's window. What is written later prevails."""
    spans, risks = list(enumerate(analysis.windows)), len(analysis.risk_windows)
    control = [(len(spans), Span(*analysis.control))] if analysis.control else []
    window = np.full(len(days), len(spans) + len(control))
    for group in (control, *([one] for one in reversed(spans[risks:])), spans[:risks]):
        ends = np.searchsorted(days, np.add.outer(exposures, [(span.first, span.last + 1) for _, span in group]))
        for own in ends.tolist():
            for (n, _), (first, after) in zip(group, own, strict=True):
                window[first:after] = n
    return window


def _months(days: Array) -> Array:
    return days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)


def _ages(analysis: SelfControlled, born: int | None, days: Array) -> Array | int:
    """Each day's band or step of age. A case of unknown age stays in one, and so is not adjusted for it."""
    if born is None or not analysis.age:
        return 0
    if not isinstance(analysis.age, AgeCuts):
        steps = np.log1p(np.maximum(days - born, 0) / 30) / _AGE_STEP
        return np.asarray(np.minimum(steps.astype(np.int64), _AGE_STEPS - 1))
    month = _months(np.array([born, born]))[0] + 12 * np.array([0, *analysis.age.years])
    firsts = month.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)
    birthdays = firsts[1:] + born - firsts[0]
    return np.searchsorted(birthdays if analysis.age.years else born + np.array(analysis.age.days), days, side="right")


def _age_curve(step: Array, outcomes: Array) -> list[Array]:
    """A natural cubic spline, with as many outcomes between each two knots."""
    if not outcomes.any() or step.min() == step.max():
        return []
    shares = np.linspace(0, 1, np.clip(1 + outcomes.sum() // _OUTCOMES_PER_KNOT, 2, _MOST_KNOTS))[1:-1]
    knots = np.unique([step.min(), *np.quantile(np.repeat(step, outcomes), shares).round(), step.max()])
    return list(CubicSpline(knots, np.eye(len(knots)), bc_type="natural")(step).T)


def _waves(month: Array, outcomes: int) -> list[Array]:
    """Sines and cosines that go round once a year, and with more outcomes also twice and three times."""
    turns = range(1, 1 + int(np.clip(outcomes // _OUTCOMES_PER_WAVE, 1, _MOST_WAVES)))
    return [wave(2 * np.pi * turn * month / 12) for turn in turns for wave in (np.sin, np.cos)]
