"""The process that opens the data. It takes pickled tasks on stdin, and ends as soon as that closes."""

import json
import os
import pickle
import shutil
import sys
import threading
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from site_agent.jobs.current import CurrentSite
from site_agent.warehouse import SPILL
from specs.errors import FedError
from specs.support import logs

if TYPE_CHECKING:
    from site_agent.study import Site

STOPPING_SECONDS = 3


def main(folder: Path) -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # stray output must not reach the replies
    logs.configure()
    tasks: SimpleQueue[tuple[Any, ...]] = SimpleQueue()
    current = CurrentSite(folder)
    threading.Thread(target=_listen, args=(tasks, folder, current), daemon=True).start()

    def send(reply: object) -> None:
        pickle.dump(reply, replies)
        replies.flush()

    _remove_orphaned_spill(folder)
    send(_attempt(current, "open"))
    while True:
        send(_attempt(current, *tasks.get()))


def _listen(tasks: "SimpleQueue[tuple[Any, ...]]", folder: Path, current: CurrentSite) -> None:
    """Reads tasks on a thread of its own, so that the server's death is noticed in the middle of a query."""
    try:
        with os.fdopen(os.dup(sys.stdin.fileno()), "rb") as requests:
            while True:
                tasks.put(pickle.load(requests))
    finally:
        # A warehouse would go on with a query whose client is gone. One that does not answer is not waited for.
        stopping = threading.Thread(target=current.abandon, daemon=True)
        stopping.start()
        stopping.join(STOPPING_SECONDS)
        remove_spill(folder, os.getpid())
        os._exit(0)


def remove_spill(folder: Path, pid: int) -> None:
    """An engine that is stopped leaves behind the patient rows that it had spilled."""
    shutil.rmtree(folder / f"{SPILL}{pid}", ignore_errors=True)


def _remove_orphaned_spill(folder: Path) -> None:
    """Left by a worker that was killed together with its server."""
    for path in folder.glob(f"{SPILL}*"):
        import psutil

        if (pid := path.name.removeprefix(SPILL)).isdecimal() and not psutil.pid_exists(int(pid)):
            remove_spill(folder, int(pid))


def _attempt(current: CurrentSite, task: str, *arguments: Any) -> object:
    try:
        return _perform(current.get(), task, *arguments)
    except FedError as error:
        return error


def _perform(site: "Site", task: str, *arguments: Any) -> object:
    from site_agent.catalogue.tool import read_catalogue
    from site_agent.compile.family import family_of
    from site_agent.warehouse.search import search_concepts

    match task:
        case "open":
            return site.warehouse is not site.store
        case "describe":
            return site.describe(*arguments)
        case "search":
            return search_concepts(site.store, *arguments)
        case "expand":
            return family_of(site.store, *arguments)
        case "catalogue":
            requester, call = arguments
            return read_catalogue(site.store, site.policy, site.config.access_of(requester), call)
        case "check":
            return site.check(json.loads(arguments[0]), *arguments[1:])
        case "answer":  # in plain types, so that the server need not import the engine
            spec, requester, study_id, approved, precision = arguments
            answer = site.answer(json.loads(spec), requester, study_id, approved, precision)
            kept = answer.for_steward or answer
            made_under = json.dumps(site.config.rules_of(requester)) if answer.for_steward else None
            return kept.reply, kept.release.arrow if kept.release else None, made_under
    return None


if __name__ == "__main__":
    main(Path(sys.argv[1]))
