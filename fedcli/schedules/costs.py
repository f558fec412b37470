"""What a schedule's runs may cost at each site, and how many of them the allowance buys."""

import math
from datetime import date, timedelta

from fedcli.answers import SiteAnswer, said_once
from fedcli.checked import Checked
from fedcli.schedules.adding import dates_move
from fedcli.schedules.approval import abridged, charges
from fedcli.toolbox import Toolbox
from specs import resolve


def outlook(toolbox: Toolbox, checked: Checked, today: date) -> list[str]:
    """It asks about tomorrow's study, since today's may be a free repeat. No site runs it."""
    study = resolve(checked.unresolved, today + timedelta(days=1))
    first = toolbox.prospects(study)
    brief = abridged(study) if toolbox.precision != "precise" and any(map(charges, first)) else None
    later = toolbox.prospects(brief) if brief else first
    lines = said_once((one.name, _at(one, after)) for one, after in zip(first, later, strict=True))
    if any(charges(one) and one.cost for one in first) and not dates_move(checked, today):
        lines.append("A run is a free repeat until the site's data are refreshed.")
    return lines


def _at(first: SiteAnswer, later: SiteAnswer) -> str:
    if first.status == "held":
        return "each run waits for the steward, who can approve all that come until a date."
    if first.status != "ok":
        return f"it would not answer now. {first.message}"
    if not (first.cost and later.cost and first.standing and first.standing.left is not None):
        return "runs spend no allowance that can run out."
    if not later.cost.amount:
        return "it has answered this study, and names no price until its data change."
    left, each = first.standing.left, later.cost.amount
    runs = 1 + math.floor(max(left - first.cost.amount, 0) / each)
    buys = f"The {left:.3g} left buys about {runs:,} run{'s' * (runs > 1)}, or more if the counts are large."
    if later is first:
        return f"a run costs at most {each:.2g}. {buys}"
    return (
        f"the first run costs at most {first.cost.amount:.2g}, and asks the steward to approve the schedule. Until "
        f"then, later runs repeat only the count, for at most {each:.2g} each. {buys}"
    )
