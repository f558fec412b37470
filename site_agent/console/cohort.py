"""From a study to its members here. The compiler builds them, so they are the persons whom the study counts."""

import datetime
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from site_agent.analyses.base import WHOLE_COHORT
from site_agent.compile.members import members
from site_agent.config import Access
from site_agent.console.calls import PAGE, ListCohort
from site_agent.console.patients import identities
from site_agent.console.replies import Row, page
from site_agent.steward.audit import read_lines
from site_agent.study import Site
from site_agent.warehouse.sql import sql
from specs import resolve
from specs.errors import Rejected
from specs.language.load import loads, parse
from specs.language.model import Study
from specs.language.readback import read_back
from specs.language.resolution import at_data_end

COLUMNS = ("patient_id", "source_id", "name", "index_date", "exit_date")


@dataclass(frozen=True)
class Asked:
    study: Study
    access: Access = Access()  # noqa: RUF009 - it is frozen
    release: str | None = None  # of the data that answered it


def list_cohort(site: Site, call: ListCohort) -> Row:
    if (call.spec is None) == (call.study_id is None):
        raise Rejected("invalid_arguments", "Give either a spec or a study_id.", "`site-agent audit` lists the ids.")
    if call.study_id:
        asked = audited(site, call.study_id, call.requester)
    else:
        asked = from_spec(loads(call.spec) if isinstance(call.spec, str) else parse(call.spec))
    entries, warnings = entries_of(site, asked)
    none = "Nobody here is in this cohort. Check the definition, and try it with fewer criteria."
    return {
        "patient_count": persons_in(entries),
        **page("patients", named(site, entries.slice(call.offset, PAGE)), len(entries), call.offset, none),
        "definition": read_back(asked.study).text(),
        "warnings": warnings,
    }


def from_spec(study: Study) -> Asked:
    return Asked(resolve(study, datetime.date.today()))


def audited(site: Site, study_id: str, requester: str | None) -> Asked:
    """A study from the audit log, with the concepts that were withheld from its requester."""
    found: dict[str, Row] = {}
    newest: dict[str, None] = {}
    for _, _, entry in read_lines(site.folder):
        if entry and "spec" in entry and isinstance(entry.get("study_id"), str):
            newest[entry["study_id"]] = None
            if entry["study_id"] == study_id and requester in (None, entry["requester"]):
                found[entry["requester"]] = entry
    if not found:
        latest = f"The latest: {', '.join(list(newest)[:-6:-1])}." if newest else "It holds none yet; give a spec."
        whose = f" from {requester}" if requester else ""
        raise Rejected("study_not_found", f"The audit log has no study {study_id}{whose}.", latest)
    if len(found) > 1:
        raise Rejected("ambiguous_study", "Several requesters used that id.", f"Name one: {', '.join(found)}.")
    (entry,) = found.values()
    described: Any = entry.get("reply", {}).get("site") or {}
    access = Access(excluded_concepts=entry["policy"]["excluded_concepts"])
    study = parse(entry["spec"], f"study {study_id}")
    if day := described.get("data_end"):  # as it was for that requester, on that day
        study = at_data_end(study, datetime.date.fromisoformat(day))
    return Asked(study, access, described.get("release"))


def entries_of(site: Site, asked: Asked) -> tuple[pa.Table, list[str]]:
    """A row for each entry, in order, and the warnings."""
    plan = site.plan(asked.study, asked.access)
    statement, warnings = plan.statement, plan.warnings()
    if plan.own_cohort:
        rows, template = plan.own_cohort.entries(), "person_id, MIN(start_date) AS index_date"
        order = "GROUP BY person_id ORDER BY 1"
    else:
        rows, template = members(statement, "all").rows, "DISTINCT person_id, start_date AS index_date, end_date"
        order = "ORDER BY 1, 2, 3"
    query = f"SELECT {template} FROM :rows WHERE person_id IN (SELECT person_id FROM people) {order}"
    if asked.release not in (None, site.local.release):
        warnings.append(f"The study ran on the data of {asked.release}; this list is of {site.local.release}.")
    if notes := [one.cohort_note for one in plan.analyses if one.cohort_note]:
        warnings.append(min(notes, key=lambda note: note == WHOLE_COHORT))  # a kind's own note says more
    return site.warehouse.fetch(statement.finish(sql(query, rows=rows.table))), warnings


def persons_in(entries: pa.Table) -> int:
    return len(entries["person_id"].unique())


def named(site: Site, entries: pa.Table) -> list[Row]:
    rows = entries.to_pylist()
    who = identities(site, {row["person_id"] for row in rows})
    return [who[row["person_id"]] | {"index_date": row["index_date"], "exit_date": row.get("end_date")} for row in rows]
