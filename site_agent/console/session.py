"""Carries out one call at a time: checks the switch, keeps to the time limit, and audits before it replies."""

import json
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import duckdb
from mcp.types import CallToolRequestParams

from site_agent.console import access, calls, charts, cohort, notes, patients, tables
from site_agent.console.replies import Row, json_value
from site_agent.jobs.current import CurrentSite
from site_agent.server.calls import parsed
from site_agent.study import Site
from site_agent.warehouse.drivers import WarehouseError
from specs.errors import FedError, InvalidInput, Rejected
from specs.protocol.messages import Problem
from specs.protocol.tools import Call

_LONGEST_AUDITED = 100_000  # characters of a call's arguments
_READERS: dict[type[Call], Callable[..., Row]] = {
    calls.ListTables: tables.list_tables,
    calls.DescribeTable: tables.describe_table,
    calls.Query: tables.query,
    calls.SearchPatients: patients.search_patients,
    calls.GetPatient: charts.get_patient,
    calls.ListEncounters: charts.list_encounters,
    calls.GetNotes: notes.get_notes,
    calls.GetMedications: charts.get_medications,
    calls.ListCohort: cohort.list_cohort,
}
CALLS: list[type[Call]] = [*_READERS, calls.AddNote]
log = logging.getLogger(__name__)


class Console:
    def __init__(self, folder: Path, allow_writes: bool) -> None:
        self._folder, self._allow_writes = folder, allow_writes
        self._current = CurrentSite(folder)
        self._one_at_a_time = threading.Lock()
        self._closed, self._cancelled = False, threading.Event()

    def close(self) -> None:
        """Stops the call that is running, and waits until it is audited."""
        self._closed = True
        self._cancelled.set()
        with self._one_at_a_time:
            self._current.close()

    def perform(self, params: CallToolRequestParams, cancelled: threading.Event) -> Row:
        """Carries out a call, and never raises. Setting `cancelled` stops it."""
        with self._one_at_a_time:
            self._cancelled = cancelled
            if self._closed:
                cancelled.set()
            try:
                with ExitStack() as until_audited:
                    try:
                        reply: Row = json_value(self._reply(params, cancelled, until_audited))
                    except Exception as error:
                        reply = _failure(error)
                    access.record(self._folder, params.name[:100], **_facts(params, reply))
                return reply
            except Rejected as rejected:
                return _failure(rejected)

    def _reply(self, params: CallToolRequestParams, cancelled: threading.Event, until_audited: ExitStack) -> Row:
        try:
            site = self._current.get()
        except FedError as error:
            raise Rejected("not_ready", error.message, error.suggestion) from None
        access.check_switch(self._folder, site.config)
        if params.name == calls.AddNote.tool and not self._allow_writes:
            raise Rejected(
                "write_disabled",
                "This console was started read-only, so no note was added.",
                "Restart it as `site-agent console DIR --allow-writes`: add that flag to the client's configuration.",
            )
        call = parsed(params, CALLS)
        with _limited(site, cancelled):
            if isinstance(call, calls.AddNote):
                return notes.add_note(site, call, access.local_user(), until_audited)
            if isinstance(call, calls.SearchPatients | calls.GetPatient | calls.GetMedications):
                site.local.catch_up()  # ages, deaths and periods rest on where a warehouse's data end
            return _READERS[type(call)](site, call)


@contextmanager
def _limited(site: Site, cancelled: threading.Event) -> Iterator[None]:
    """Stops a call at its time limit, or when it is cancelled. It is several statements, so each is interrupted."""
    seconds, ended, stopped = site.config.limits.console_seconds, threading.Event(), threading.Event()

    def watch() -> None:
        cancelled.wait(seconds)
        while not ended.is_set():
            stopped.set()
            with suppress(WarehouseError):
                site.store.interrupt()
                site.warehouse.interrupt()
            ended.wait(0.05)

    if cancelled.is_set():
        raise Rejected("cancelled", "The call was cancelled before it began.", "Send it again.")
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    except Exception:
        if not stopped.is_set():
            raise
        if cancelled.is_set():
            raise Rejected("cancelled", "The call was cancelled.", "Send it again.") from None
        mend = "Ask for less, or have console_seconds raised in site.toml. `site-agent cohort` has no such limit."
        raise Rejected("timed_out", f"The call was stopped after {seconds:g} seconds.", mend) from None
    finally:
        ended.set()
        cancelled.set()
        watcher.join()


def _failure(error: Exception) -> Row:
    """An error as a reply. Staff may see an engine's own words, which a researcher may not."""
    mend = "Check the query against describe_table."
    match error:
        case Rejected():
            rejected = error
        case InvalidInput():
            rejected = Rejected("invalid_input", error.message, error.suggestion or "Correct it, and call again.")
        case WarehouseError(cause="engine_error"):
            rejected = Rejected("query_failed", error.message, mend)
        case WarehouseError():
            rejected = Rejected(error.cause, error.message, error.suggestion)
        case duckdb.OutOfMemoryException() | MemoryError():
            rejected = Rejected("out_of_memory", "The call needs more memory than the site allows.", "Ask for less.")
        case duckdb.Error() | OSError() | OverflowError():  # the last two from Arrow, as it reads the rows
            rejected = Rejected("query_failed", " ".join(str(error).partition("\n\nLINE")[0].split())[:500], mend)
        case _:
            log.error("A call failed", exc_info=error)
            rejected = Rejected("internal", "The call could not be carried out.", "See the console's log, on stderr.")
    return {"error": Problem.of(rejected).model_dump()}


def _facts(params: CallToolRequestParams, reply: Row) -> Row:
    """What was asked and whose charts were shown, but no note and no row."""
    arguments = dict(params.arguments or {})
    if params.name == calls.AddNote.tool:
        kept = calls.AddNote.model_fields.keys() - {"text"}
        arguments = {key: one if key in kept else f"{len(str(one))} characters" for key, one in arguments.items()}
    text = json.dumps(arguments)
    shown = [one["patient_id"] for one in reply.get("patients", [reply]) if "patient_id" in one]
    return {
        "arguments": arguments if len(text) <= _LONGEST_AUDITED else text[:_LONGEST_AUDITED],
        "outcome": reply["error"]["code"] if "error" in reply else "ok",
        **({"patients": list(dict.fromkeys(shown))} if shown else {}),
        **({"rows": reply["row_count"]} if "rows" in reply else {}),
        **({"note_id": reply["note_id"]} if "note_id" in reply else {}),
    }
