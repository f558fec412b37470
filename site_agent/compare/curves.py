"""One arm's cumulative incidence, in the cells that `survival` has."""

from collections.abc import Iterator

import numpy as np

from site_agent.aalen_johansen import Endings, unseen_cells
from site_agent.compare.matching import Numbers
from site_agent.compile.members import CASE, CENSORED, DEATH
from site_agent.privacy.gate import Exact
from specs.analyses.compare import Compare


def curve_cells(analysis: Compare, keys: dict[str, str], last: Numbers, ending: Numbers) -> Iterator[Exact]:
    """`last` is each person's last day of follow-up."""
    days = {day: {"outcome": keys["outcome"], "day": str(day)} | keys for day in analysis.at}
    endings = Endings(ending, last, last, np.ones(len(last)))
    for day, own in days.items():
        for quantity, how in (("cases", CASE), ("deaths", DEATH), ("lost", CENSORED)):
            yield Exact(analysis.label, quantity, own, int(endings.count(how, day)))
    yield from unseen_cells(analysis.label, days, endings)
