"""Persons' rows, taken through a site's regression, its gate and the hub; and statsmodels' fit of the same rows."""

import numpy as np
import pyarrow as pa
import statsmodels.api as sm

from site_agent.analyses.regression.cells import cells
from site_agent.config import Policy
from site_agent.privacy.gate import release
from specs.protocol.cells import from_arrow
from tests.fedcli.pool.sites import pool, study

MODELS = ("logistic", "poisson", "cox", "linear")
ROUNDED, EXACT = Policy(), Policy(public_data=True)
_WIDE = [-1000, 1000]


def yes_no(name):
    return {"name": name, "where": {"has": "drug", "days": [None, -1]}}


def number(name, **more):
    return {"name": name, "variable": "age", "limits": _WIDE} | more


def spec_of(model, terms, **more):
    own = {"outcome": "length", "limits": _WIDE} if model == "linear" else {"outcome": "bleed", "days": [1, 90]}
    return study({"kind": "regression", "model": model, "terms": terms} | own | more)


def table_of(model, columns, outcome, days=None):
    """What a site's query gives. A category's column has the number of each person's level."""
    rows = {"person_id": np.arange(len(outcome)), "y": outcome} | {f"x{n}": one for n, one in enumerate(columns)}
    rows |= {"days": days} if model in ("poisson", "cox") else {}
    return pa.table({name: np.asarray(one, dtype=float) for name, one in rows.items()})


def sent(spec, site, policy=ROUNDED):
    """The cells that leave a site, which is its columns, its outcomes and its days at risk."""
    analysis, exact = spec.analyses[0], policy.public_data
    found = cells(analysis, table_of(analysis.model, *site), not exact, 1 if exact else policy.min_cell)
    return from_arrow(release(found, policy).arrow)


def pooled(spec, *sites, policy=ROUNDED):
    return pool(spec, *(sent(spec, site, policy) for site in sites))


def coefficients_of(result, where="common"):
    """Estimates and standard errors on the model's scale, and NaN where there is none."""
    rows = [r for r in result.rows if r.measure.endswith(("_ratio", "difference")) and (r.pooling or r.site) == where]
    ends = np.array([[row.estimate, row.ci_low, row.ci_high] for row in rows], dtype=float)
    estimate, low, high = (ends if rows[0].measure == "difference" else np.log(ends)).T
    return estimate, (high - low) / 2 / 1.959963984540054


def outcomes(random, model, effect, base=-1.5):
    """The outcome and the days at risk of persons with these linear predictors."""
    size = len(effect)
    if model == "linear":
        return base + effect + random.normal(size=size), np.ones(size)
    if model == "logistic":
        return random.logistic(size=size) < base + effect, np.ones(size)
    day, last = np.ceil(random.exponential(size=size) * 300 / np.exp(base + effect)), random.integers(200, 400, size)
    return day <= last, np.minimum(day, last)


def reference(model, design, outcome, days, site=None):
    """Estimates and standard errors, with a term for site or, in a Cox model, strata."""
    design, outcome = np.asarray(design, dtype=float), np.asarray(outcome, dtype=float)
    if model == "cox":
        fit = sm.PHReg(days, design, outcome, strata=site, ties="efron").fit()
    else:
        whole = np.column_stack([design, np.ones(len(design)) if site is None else np.eye(max(site) + 1)[site]])
        if model == "linear":
            fit = sm.OLS(outcome, whole).fit()
        else:
            fit = (sm.Logit(outcome, whole) if model == "logistic" else sm.Poisson(outcome, whole, exposure=days)).fit(
                disp=0
            )
    return fit.params[: design.shape[1]], fit.bse[: design.shape[1]]


def reference_of_all(model, sites, design=np.column_stack):
    site = np.repeat(range(len(sites)), [len(one[1]) for one in sites])
    stacked = (np.concatenate(parts) for parts in zip(*((design(x), y, days) for x, y, days in sites), strict=True))
    return reference(model, *stacked, site)
