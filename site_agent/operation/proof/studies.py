"""Runs the studies of studies.yaml through the compiler, and names their cells as that file does."""

import datetime
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from site_agent.compile.local import LocalData
from site_agent.plan import StudyPlan
from site_agent.privacy.gate import Exact, Ranking
from specs.language.load import parse
from specs.language.model import Study
from specs.language.resolution import resolve
from specs.protocol.quantities import CASES, VALUES

Entry = dict[str, Any]
_FILE = yaml.safe_load(Path(__file__).with_name("studies.yaml").read_text(encoding="utf-8"))
STUDIES: dict[str, Entry] = _FILE["studies"]


def answers_of(entry: Entry) -> dict[str, Any]:
    lines = entry.get("criteria", {}) | entry.get("variables", {})
    return {name: answer for name, (_, answer) in lines.items()} | dict(entry.get("answers", {}))


def spec_of(entry: Entry) -> Study:
    spec = {"version": 1, **entry["spec"]}
    spec |= {section: shared | spec.get(section, {}) for section, shared in _FILE["shared"].items()}
    variables = {name: variable for name, (variable, _) in entry.get("variables", {}).items()}
    lines = [{"name": f"line {name}", "where": where} for name, (where, _) in entry.get("criteria", {}).items()]
    lines += [{"name": f"line {name}", "variable": name, "limits": [0, 1]} for name in variables]
    if lines:
        spec |= {"variables": variables, "analyses": [{"kind": "baseline", "characteristics": lines}]}
    return resolve(parse(spec), datetime.date(2022, 1, 1))


def run(entry: Entry, local: LocalData) -> dict[str, Any]:
    plan, fetch = StudyPlan(spec_of(entry), local, frozenset(entry.get("withheld", ()))), local.warehouse.fetch
    compiled = plan.compile(entry.get("capped", False))
    if entry.get("columns"):
        label, queries = plan.study.analyses[0].label, reversed(compiled.own[0].queries)
        return {f"{label} / {name}": values for one in queries for name, values in fetch(one).to_pydict().items()}
    return _named(compiled.run(fetch, {}))


def _named(cells: Iterable[Exact | Ranking]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for cell in cells:
        if isinstance(cell, Ranking):
            found |= {f"{cell.analysis} / {label}": persons for label, persons in cell.persons.items()}
        elif line := cell.stratum.get("characteristic"):
            if cell.quantity in (CASES, VALUES):
                found[line.removeprefix("line ")] = cell.sum.total if cell.sum else cell.persons
        else:
            key = " / ".join((cell.analysis, cell.quantity.name, *cell.stratum.values()))
            found[key] = [cell.persons, cell.sum.total] if cell.sum else cell.persons
    return found
