"""Columns of events, as the generator passes them around. Days count from 1970; persons are row numbers."""

from collections.abc import Callable, Iterable
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Events = dict[str, Array]  # columns of equal length, always with "person" and "day"

YEAR = 365.25
NEVER = 60_000  # later than any record, and small enough for `key`


def day_of(year: int, month: int, day: int) -> int:
    return (date(year, month, day) - date(1970, 1, 1)).days


def events(person: Array, day: Array, **columns: Array | float) -> Events:
    filled = {name: np.broadcast_to(column, person.shape) for name, column in columns.items()}
    return {"person": person, "day": day.astype(np.int64), **filled}


def take(rows: Events, which: Array) -> Events:
    return {name: column[which] for name, column in rows.items()}


def concat(parts: Iterable[Events]) -> Events:
    first, *rest = parts
    return {name: np.concatenate([part[name] for part in (first, *rest)]) for name in first}


def key(rows: Events) -> Array:
    """One number that sorts by person, then day."""
    return np.asarray(rows["person"] * 2**16 + rows["day"])


def first_days(rows: Events, persons: int) -> Array:
    days = np.full(persons, NEVER)
    np.minimum.at(days, rows["person"], rows["day"])
    return days


def repeat(counts: Array) -> tuple[Array, Array]:
    """For counts [2, 0, 1], the owners [0, 0, 2] and their turns [0, 1, 0]."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]


def look_up(concepts: Array, other: Callable[[int], int]) -> Array:
    distinct, position = np.unique(concepts, return_inverse=True)
    return np.array([other(concept) for concept in distinct], dtype=np.int64)[position]
