"""Pooled regression behind the gate, against the truth and against the fit to all rows.

Run: uv run python -m benchmarks.regression_coverage
"""

import argparse

import numpy as np

from specs.protocol.counts import Z
from tests.regression_rows import (
    EXACT,
    MODELS,
    ROUNDED,
    coefficients_of,
    number,
    outcomes,
    pooled,
    reference_of_all,
    spec_of,
    yes_no,
)

TRUTH = np.array([0.5, -0.3, 0.3, 0])
TERMS = [yes_no("a"), yes_no("b"), number("c"), number("d")]
# Persons at each site, the policy, and the standard deviation between sites of the first coefficient.
SETTINGS = [(280, EXACT, 0), (280, ROUNDED, 0), (700, ROUNDED, 0), (700, ROUNDED, 0.3)]


def simulated(random: np.random.Generator, model: str, size: int, tau: float) -> tuple:
    base = random.uniform(-2.2, -1.6)
    shared = random.normal(size=size)
    columns = [shared + random.normal(size=size) > 0.3, random.random(size) < 0.5, shared, random.normal(size=size)]
    return columns, *outcomes(
        random, model, np.column_stack(columns) @ (TRUTH + random.normal() * tau * np.eye(4)[0]), base
    )


def coverage(runs: int, models: list[str]) -> None:
    print("| Model | Persons | Gate | τ | All sites | Within 0.2 SE | Largest gap | Common | Random | Bias |")
    for model in models:
        spec = spec_of(model, TERMS)
        for size, policy, tau in [(40, EXACT, 0)] * (model == "linear") + SETTINGS:
            random, found = np.random.default_rng(1), []
            for _ in range(runs):
                sites = [simulated(random, model, size, tau) for _ in range(3)]
                result = pooled(spec, *sites, policy=policy)
                (estimates, errors), (wanted, unit) = coefficients_of(result), reference_of_all(model, sites)
                whole = np.isfinite([coefficients_of(result, site)[0] for site in "abc"]).all(axis=0)
                mean, spread = coefficients_of(result, "random")
                found.append(
                    [whole, abs(estimates - wanted) / unit, (estimates - TRUTH) / errors, (mean - TRUTH) / spread]
                )
            whole, gaps, common, varied = np.array(found).transpose(1, 0, 2)[:, :, : 1 if tau else None]
            covers = " | ".join(f"{(abs(z[np.isfinite(z)]) < Z).mean():.1%}" for z in (common, varied))
            gaps, bias = gaps[np.isfinite(gaps)], abs(np.nanmean(common, axis=0)).max()
            print(
                f"| {model} | {size} | {'exact' if policy is EXACT else 'default'} | {tau} | {whole.mean():.0%} | "
                f"{(gaps < 0.2).mean():.0%} | {gaps.max():.2f} | {covers} | {bias:.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=150)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    coverage(**vars(parser.parse_args()))
