"""Persons with known days, and the cells that the hub fits to a noisy site's draws of them. No query is run."""

import numpy as np

from fedcli.pool.fitting import fitted
from site_agent.analyses.common.noisy_curves import grid
from site_agent.noisy_lane import ONE_STUDY
from site_agent.privacy.noise import Pricing
from site_agent.privacy.sampler import Sampler
from site_agent.privacy.tables import ExactNumber, ExactTable, Table
from specs.protocol.draws import COARSE, FINEST
from specs.protocol.losses import WHOLE_STEP
from tests.fedcli.pool.followed import CASE, DEATH, LOST
from tests.fedcli.pool.sites import RISK, study


class Silent(Sampler):
    """Adds nothing, so that only the grid can make an estimate wrong."""

    def noisy(self, values, sd):
        return values


def risk_by(last):
    return study(RISK | {"days": [1, last]})


def curve_at(at):
    return study(RISK | {"kind": "survival", "days": [1, at[-1]], "at": at})


def exact_tables(spec, site):
    (analysis,), (ending, day) = spec.analyses, site
    is_curve = analysis.kind == "survival"
    at = analysis.at if is_curve else [analysis.days[1]]
    steps, keys = np.array(grid(1, at)), {"day": str(at[-1])} if is_curve else {}
    ended = day + (ending == LOST)
    step, widths = np.searchsorted(steps, ended), np.diff(steps, prepend=0)

    def by_step(how, weights=None):
        own = (ending == how) & (step < len(steps))
        return np.bincount(step[own], None if weights is None else weights[own], len(steps))

    def numbers(name, values, is_sum=False):
        return [
            ExactNumber(analysis.label, name, {"day": str(last)}, int(n), is_sum)
            for last, n in zip(steps, values, strict=True)
        ]

    new = {"cases": by_step(CASE), "deaths": by_step(DEATH), "lost": by_step(LOST)}
    totals = {name: int(counts.sum()) for name, counts in new.items()} | {"followed": int((ended > at[-1]).sum())}
    own = np.minimum(step, len(steps) - 1)
    timing = np.floor((ended - (steps - (widths - 1) / 2)[own]) / widths[own] * WHOLE_STEP + 0.5)
    whole = Table()
    parts = Table(1, FINEST, whole, len(steps)) if is_curve else Table(1, 2 * FINEST, whole, 3)
    times = whole.secondary(finest=COARSE)
    return [
        ExactTable(Table(), 1, len(day), [ExactNumber(analysis.label, "members", {}, len(day))]),
        ExactTable(whole, 1, totals["cases"], [ExactNumber(analysis.label, q, keys, n) for q, n in totals.items()]),
        ExactTable(parts, 1, 0, [one for name, counts in new.items() for one in numbers(f"new_{name}", counts)]),
        ExactTable(times, WHOLE_STEP // 2, 0, numbers("loss_timing", by_step(LOST, timing), is_sum=True)),
    ]


def noisy_cells(spec, site, sampler):
    exact = exact_tables(spec, site)
    return fitted(Pricing([one.table for one in exact], FINEST, 0).draw(exact, ONE_STUDY, sampler)[0], spec)
