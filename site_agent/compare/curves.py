"""One arm's cumulative incidence, in the cells that `survival` has."""

from collections.abc import Iterator

from site_agent.compare.matching import Numbers
from site_agent.compile.members import CASE, CENSORED, DEATH
from site_agent.privacy.gate import Exact
from specs.model import Compare


def curve_cells(
    analysis: Compare, keys: dict[str, str], last: Numbers, ending: Numbers, rounds: bool
) -> Iterator[Exact]:
    """`last` is each person's last day of follow-up."""
    for day in analysis.at:
        for quantity, how, by in (("cases", CASE, day), ("deaths", DEATH, day), ("lost", CENSORED, day - 1)):
            yield Exact(
                analysis.label,
                quantity,
                {"outcome": keys["outcome"], "day": str(day)} | keys,
                int(((ending == how) & (last <= by)).sum()),
            )
