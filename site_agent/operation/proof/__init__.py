"""Proves a warehouse on the spot: SQL and studies with known answers, run on a few inline rows."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import duckdb

from site_agent.compile.local import LocalData
from site_agent.operation.proof import noisy
from site_agent.operation.proof.basics import BASICS
from site_agent.operation.proof.inline import Inline, vocabulary
from site_agent.operation.proof.studies import STUDIES, answers_of, run
from site_agent.warehouse.drivers import WarehouseError
from site_agent.warehouse.remote import Warehouse
from site_agent.warehouse.sql import Sql, named, sql

Answers = dict[str, Any]


class ProofResult(NamedTuple):
    subject: str
    answers: int
    faults: list[str]


def prove(warehouse: Warehouse) -> Iterator[ProofResult]:
    inline = Inline(warehouse)
    yield from _basics(inline)
    with vocabulary() as store:
        local = LocalData(store, inline, min_persons=2)
        for name, study in STUDIES.items():
            yield _verdict(name, answers_of(study), partial(run, study, local))
        yield _verdict("noisy tables", noisy.ANSWERS, partial(noisy.run, local))


def _basics(inline: Inline) -> Iterator[ProofResult]:
    """Tries the basic SQL in one statement, and one by one if that fails, so that the fault has a name."""

    def ask(questions: dict[str, Sql]) -> Answers:
        values = named(**{f"v{n}": one for n, one in enumerate(questions.values())})
        (row,) = inline.fetch(sql("SELECT :values", values=values)).to_pylist()
        return dict(zip(questions, row.values(), strict=True))

    def verdict(*names: str) -> ProofResult:
        return _verdict("SQL", {n: BASICS[n][1] for n in names}, lambda: ask({n: BASICS[n][0] for n in names}))

    together = verdict(*BASICS)
    yield from map(verdict, BASICS) if together.faults else [together]


def _verdict(subject: str, known: Answers, ask: Callable[[], Answers]) -> ProofResult:
    try:
        found = ask()
    except (WarehouseError, duckdb.Error, ValueError, TypeError, OverflowError) as error:  # also unreadable results
        if isinstance(error, WarehouseError) and error.cause == "warehouse_down":
            raise
        operators = ", ".join(dict.fromkeys(key.split(" / ")[0] for key in known))
        said = error.message if isinstance(error, WarehouseError) else str(error).partition("\n")[0]
        return ProofResult(subject, len(known), [f"{operators} could not run. {said}"])
    wrong = [key for key in known if not _same(found.get(key), known[key])]
    return ProofResult(subject, len(known), [f"{key} gave {found.get(key)}, not {known[key]}." for key in wrong])


def _same(found: Any, known: Any) -> bool:
    if isinstance(known, list):
        return isinstance(found, list) and len(found) == len(known) and all(map(_same, found, known))
    if isinstance(known, float) and isinstance(found, float):
        return math.isclose(found, known, rel_tol=1e-12)
    return bool(found == known)
