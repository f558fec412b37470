"""Strata of rows that were fetched, for the kinds that work out their cells in the agent."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from site_agent.compile.tally import Dimension, strata_of


def subgroups(
    by: Sequence[Dimension], column: Mapping[str, NDArray[Any]]
) -> Iterator[tuple[dict[str, str], NDArray[np.bool_]]]:
    """Each stratum, with the rows that are in it. A study without `by` has none."""
    for stratum, numbers in strata_of(by) if by else ():
        yield stratum, np.logical_and.reduce([column[one.column] == n for one, n in zip(by, numbers, strict=True)])
