"""The rows of a result as JSON, CSV, Arrow and Parquet."""

import dataclasses
import io
import json
from typing import Any

import pyarrow as pa

from fedcli.analyses.base import Readiness
from fedcli.analyses.feasibility import not_assessed
from fedcli.answers import SiteAnswer
from fedcli.documents.report import Report
from fedcli.report.caveats import caveats
from specs.errors import NotUnderstood
from specs.support.terminal import csv_text

FORMAT_VERSION = 1
_FIELDS: dict[str, pa.DataType] = {
    **dict.fromkeys(("analysis", "measure", "site", "pooling"), pa.string()),
    "stratum": pa.map_(pa.string(), pa.string()),
    **dict.fromkeys(("count_low", "count_high"), pa.int64()),
    **dict.fromkeys(("denominator_low", "denominator_high", "estimate", "ci_low", "ci_high"), pa.float64()),
    "sites_used": pa.list_(pa.string()),
    **dict.fromkeys(("tau2", "i2", "pi_low", "pi_high"), pa.float64()),
    **dict.fromkeys(("unit", "label"), pa.string()),
}
# In CSV these follow the strata's columns, so that each column of version 0.1.0 keeps its place.
_OF_NOISE = ("count", "count_sd", "denominator", "denominator_sd")
_SCHEMA = pa.schema(_FIELDS | dict.fromkeys(_OF_NOISE, pa.float64()))


def row_data(report: Report) -> list[dict[str, Any]]:
    return [vars(row) | report.unit_and_label(row) for row in report.result.estimates]


def site_data(answer: SiteAnswer, readiness: Readiness | None = None) -> dict[str, Any]:
    return {
        "name": answer.name,
        "status": answer.status,
        "message": answer.message,
        "release": answer.description and answer.description.release,
        "description": answer.description and answer.description.model_dump(mode="json"),
        "feasibility": readiness and dataclasses.asdict(readiness),
        "protection": answer.protection,
        "cost": answer.cost and answer.cost.amount,
        "repeat": answer.cost and answer.cost.repeat,
        "left": answer.standing and answer.standing.left,
    }


def _about(report: Report) -> dict[str, Any]:
    result, judged, origin = report.result, report.readiness, dataclasses.asdict(report.result.origin)
    return {
        "format_version": FORMAT_VERSION,
        "run_id": result.run_id,
        "question": result.question,
        "answer": report.headlines,
        "spec": result.study.as_data(),
        "reading": dataclasses.asdict(report.reading),
        "not_assessed": [one.model_dump() for one in not_assessed(result.study)],
        "warnings": report.warnings,
        "sites": [site_data(answer, judged.get(answer.name)) for answer in result.answers],
        "origin": {key: origin[key] for key in ("started", "as_of", "fed_version", "rerun_of", "precision", "sites")},
    }


def as_data(report: Report) -> dict[str, Any]:
    return _about(report) | {"rows": row_data(report)}


def to_json(report: Report) -> str:
    return json.dumps(as_data(report), indent=2, allow_nan=False)


def unplanned_data(run_id: str, question: str, answers: list[SiteAnswer]) -> dict[str, Any]:
    """For a question that got no spec, because no site was there to look its terms up."""
    return {
        "format_version": FORMAT_VERSION,
        "run_id": run_id,
        "question": question,
        "answer": ["No site answered."],
        "spec": None,
        "reading": None,
        "not_assessed": [],
        "warnings": list(caveats(answers, demo=False)),
        "sites": [site_data(answer) for answer in answers],
        "origin": None,
        "rows": [],
    }


def refusal_data(question: str, error: NotUnderstood) -> dict[str, Any]:
    """For a question that was not understood. No site was asked, so there is no run."""
    refusal = {"error": error.message, "suggestion": error.suggestion, "offers": list(error.offers)}
    return {"format_version": FORMAT_VERSION, "question": question} | refusal


def to_arrow(report: Report) -> pa.Table:
    return pa.Table.from_pylist(row_data(report), _SCHEMA)


def to_parquet(report: Report) -> bytes:
    """The Arrow rows. The file's metadata holds the rest of the JSON result, so that the caveats travel with them."""
    import pyarrow.parquet as pq

    sink = io.BytesIO()
    pq.write_table(to_arrow(report).replace_schema_metadata({"fed.run": json.dumps(_about(report))}), sink)
    return sink.getvalue()


def to_csv(report: Report) -> str:
    return rows_csv(row_data(report))


def rows_csv(rows: list[dict[str, Any]]) -> str:
    """The columns of the JSON rows. `stratum` is a JSON object, and each of its keys also has a column."""
    keys = list(dict.fromkeys(key for row in rows for key in row["stratum"]))
    lines = (
        [*(row[name] for name in _FIELDS), *map(row["stratum"].get, keys), *map(row.get, _OF_NOISE)] for row in rows
    )
    return csv_text([*_FIELDS, *(f"stratum_{key}" for key in keys), *_OF_NOISE], lines)
