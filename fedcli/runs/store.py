"""Keeps a run as it was reported, and gives it back without pooling again."""

import json
import sqlite3
from dataclasses import asdict

from pydantic import TypeAdapter

from fedcli.answers import SiteAnswer
from fedcli.pool.fitting import cells_in
from fedcli.reported import ReportedResult
from fedcli.result import Origin, Result
from fedcli.rows import Row
from fedcli.runs.database import database_file, find_run, transaction
from fedcli.trace import Trace
from specs.errors import FedError
from specs.language.model import Study
from specs.support.terminal import plain


def keep_run(result: Result) -> None:
    """Saves a run, or updates one with the same id. Raises FedError if the store cannot be written."""
    with transaction(write=True) as database:
        write_run(database, result)


def write_run(database: sqlite3.Connection, result: Result) -> None:
    run, asked = result.run_id, result.question or result.study.title
    request = {
        "question": result.question,
        "choices": result.choices,
        "demo": result.demo,
        "origin": asdict(result.origin),
        "trace": result.trace and asdict(result.trace),
    }
    pooled = {
        "estimates": [vars(row) for row in result.estimates],
        "pooling_warnings": result.pooling_warnings,
        "first_release": result.first_release,
    }
    study = (run, json.dumps(request), json.dumps(result.study.as_data()), json.dumps(pooled))
    answers = [(run, n, a.name, a.status, _reply(a), a.arrow) for n, a in enumerate(result.answers)]
    database.execute(
        "INSERT INTO runs VALUES (NULL, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET asked = excluded.asked",
        (run, result.origin.started, asked and plain(asked)),
    )
    database.execute("INSERT OR REPLACE INTO studies VALUES (?, ?, ?, ?)", study)
    database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?)", answers)
    database.execute("DELETE FROM summaries WHERE run = ?", (run,))  # a history makes it again


def load_run(run_id: str) -> ReportedResult:
    """The kept run named by `last`, or by any start or end of an id that only one run has."""
    with transaction() as database:
        return read_run(database, find_run(database, run_id))


def read_run(database: sqlite3.Connection, run: str) -> ReportedResult:
    try:
        return _result(database, run)
    except (ValueError, TypeError, KeyError):
        raise FedError(
            f"Run {run} in {database_file()} is damaged.", "Restore the file from a backup, or run the study again."
        ) from None


def _reply(answer: SiteAnswer) -> str:
    return json.dumps(
        {
            "message": answer.message,
            "warnings": answer.warnings,
            "description": answer.description and answer.description.model_dump(mode="json"),
            "concept_names": answer.concept_names,
            "cost": answer.cost and answer.cost.model_dump(mode="json"),
        }
    )


def _result(database: sqlite3.Connection, run: str) -> ReportedResult:
    texts = database.execute("SELECT request, spec, pooled FROM studies WHERE run = ?", (run,)).fetchone()
    request, spec, pooled = map(json.loads, texts)
    replies = database.execute("SELECT site, status, reply, arrow FROM answers WHERE run = ? ORDER BY position", (run,))
    reader, study = TypeAdapter(SiteAnswer), Study.model_validate(spec)
    answers = []
    for site, status, reply, arrow in replies:
        answer = reader.validate_python({**json.loads(reply), "name": site, "status": status, "arrow": arrow})
        answer.cells.extend(cells_in(arrow or b"", study, answer.description) if status == "ok" else ())
        answers.append(answer)
    if not answers:
        raise ValueError("it has lost its sites")
    return ReportedResult(
        run,
        study,
        answers,
        TypeAdapter(list[Row]).validate_python(pooled["estimates"]),
        pooled["pooling_warnings"],
        request["question"],
        request["choices"],
        request["demo"],
        TypeAdapter(Origin).validate_python({"precision": "precise"} | request["origin"]),  # 0.1.0 asked for no noise
        trace=TypeAdapter(Trace).validate_python(request["trace"]) if request.get("trace") else None,
        first_release=pooled.get("first_release", True),
    )
