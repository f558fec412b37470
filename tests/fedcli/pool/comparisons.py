"""The cells that sites would release for a comparison."""

import numpy as np

from site_agent.analyses.compare.cox import likelihood_profile
from specs.protocol.cells import Cell
from specs.protocol.counts import Bounds
from tests.fedcli.pool.sites import cell, study

ARMS = ("target", "comparator")


def compare(**more):
    analysis = {"kind": "compare", "target": {"concept": 1}, "comparator": {"concept": 2}, "outcome": "bleed"}
    events = {name: {"table": "condition", "concepts": "gi_bleed"} for name in ("bleed", "c1", "c2", "c3")}
    events["drug"] = {"table": "drug", "concepts": "celecoxib"}
    return study(analysis | {"days": [1, 365], "at": [365]} | more, events=events)


def arms(*cases, persons=(200, 200), years=None, outcome="bleed"):
    cells = []
    for arm, count, n, time in zip(ARMS, cases, persons, years or persons, strict=True):
        cells.append(cell("members", n, time * 1461 / 4, outcome=outcome, arm=arm))
        cells.append(cell("cases", count, outcome=outcome, arm=arm))
    return cells


def followed(day, case, target):
    """An exact site that shares its model."""
    counts = [(int((case & arm).sum()), int(arm.sum()), day[arm].sum() / 365.25) for arm in (target, ~target)]
    cases, persons, years = zip(*counts, strict=True)
    profile = likelihood_profile(np.asarray(day, dtype=float), case, target)
    model = Cell("", "profile", {"outcome": "bleed"}, Bounds(len(day), len(day)), None, profile)
    return [*arms(*cases, persons=persons, years=years), model]


def trait(*pairs, stage="before", name="female"):
    """From (with it, persons) in each arm."""
    cells = []
    for arm, (count, n) in zip(ARMS, pairs, strict=True):
        cells += [
            cell("members", n, arm=arm, stage=stage),
            cell("cases", count, arm=arm, stage=stage, characteristic=name),
        ]
    return cells
