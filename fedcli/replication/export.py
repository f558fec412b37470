"""A replication as JSON, and as CSV."""

import json
from dataclasses import asdict
from typing import Any

from fedcli.analyses.compare.rows import ARMS
from fedcli.documents import export
from fedcli.replication.agreement import Power
from fedcli.replication.report import answers
from fedcli.replication.verdict import ComparedOutcome, Replication
from specs.protocol.counts import Bounds
from specs.support.terminal import csv_text

FORMAT_VERSION = 1
_RATIO = ("estimate", "ci_low", "ci_high")
_AGREEMENT = ("direction", "significance", "estimate", "within_chance")


def to_json(replication: Replication) -> str:
    """The run's own object, with the verdicts as its `answer`, and one more key."""
    plan = replication.plan
    own = {
        "format_version": FORMAT_VERSION,
        "protocol": plan.protocol.as_data(),
        "concepts": plan.concepts,
        "outcomes": [_flat(one, replication) for one in replication.outcomes],
        "departures": list(map(asdict, replication.departures)),
        "immortal_time": plan.immortal_time,
        "feasibility": list(map(asdict, replication.feasibility)),
        "diagnostics": list(map(asdict, replication.diagnostics)),
    }
    run = export.as_data(replication.report)
    return json.dumps(run | {"answer": answers(replication), "replication": own}, indent=2, allow_nan=False)


def to_csv(replication: Replication) -> str:
    """A row for each outcome, as in JSON, with the departures in its last column."""
    departures = [one.text for one in replication.departures]
    rows = [_flat(one, replication) | {"departures": departures} for one in replication.outcomes]
    return csv_text(rows[0], (row.values() for row in rows))


def _flat(one: ComparedOutcome, replication: Replication) -> dict[str, Any]:
    stated, met = one.stated.published, one.agreement
    row: dict[str, Any] = {"outcome": one.name, "verdict": one.verdict, "reservations": one.reservations}
    row["published_measure"] = replication.plan.protocol.estimand.measure
    row |= {f"published_{key}": getattr(one.published, key) for key in _RATIO}
    row["replicated_measure"] = one.measure if any(one.limits) else None
    ours = (one.replicated.estimate if one.replicated else None, *one.limits)
    row |= {f"replicated_{key}": value for key, value in zip(_RATIO, ours, strict=True)}
    row |= {f"agrees_{key}": getattr(met, key, None) for key in _AGREEMENT}
    row["standardised_difference"] = met and met.standardised_difference
    row["ratio_of_ratios"] = met and met.ratio_of_ratios.estimate
    asked = replication.result.exit_code != 1
    row |= _ends("power", one.power if asked else None)
    row |= {"ratio_to_detect": one.needed_power.ratio} | _ends("power_to_detect", one.needed_power if asked else None)
    for what, theirs, counts in (("persons", stated.persons, one.persons), ("events", stated.events, one.events)):
        for arm in ARMS:
            row |= {f"published_{arm}_{what}": getattr(theirs, arm, None)} | _ends(f"{arm}_{what}", counts[arm])
    return row


def _ends(name: str, ends: Bounds | Power | None) -> dict[str, float | None]:
    return {f"{name}_{end}": getattr(ends, end, None) for end in ("low", "high")}
