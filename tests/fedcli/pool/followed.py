"""Persons with known days, the cells that a site releases for them, and the hub's rows."""

import numpy as np

from site_agent.analyses.common.aalen_johansen import Endings, unseen_cells
from site_agent.config import Policy
from site_agent.privacy.gate import Exact, release
from specs.language.model import Quantity
from specs.protocol.cells import from_arrow
from specs.protocol.quantities import MEMBERS
from tests.fedcli.pool.sites import RISK, pool, study

LOST, CASE, DEATH = 0, 1, 2
EXACT, ROUNDED = Policy(public_data=True), Policy()


def persons(*groups):
    """From (how many, ending, day)."""
    counts, endings, days = zip(*groups, strict=True)
    return np.repeat(endings, counts), np.repeat(days, counts)


def first_of(lost, case, death):
    """An outcome on the day of a death or a loss is seen."""
    days = np.ceil([case, death, lost])
    return np.array([CASE, DEATH, LOST])[days.argmin(axis=0)], days.min(axis=0)


def cells(site, days, policy):
    ending, day = site
    found = [Exact("", MEMBERS, {}, len(day))]
    for last, keys in days.items():
        for name, how, by in (("cases", CASE, last), ("deaths", DEATH, last), ("lost", LOST, last - 1)):
            found.append(Exact("", Quantity(name), keys, int(((ending == how) & (day <= by)).sum())))
    found += unseen_cells("", days, Endings(ending, day, day, np.ones(len(day))))
    return from_arrow(release(found, policy).arrow)


def curves(at, *sites, policy=EXACT):
    spec = study(RISK | {"kind": "survival", "days": [1, at[-1]], "at": at})
    return pool(spec, *(cells(site, {day: {"day": str(day)} for day in at}, policy) for site in sites))


def risks(last, *sites, policy=EXACT):
    return pool(study(RISK | {"days": [1, last]}), *(cells(site, {last: {}}, policy) for site in sites))
