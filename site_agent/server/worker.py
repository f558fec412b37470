"""The process that opens the data. It takes pickled tasks on stdin, and ends as soon as that closes."""

import os
import pickle
import sys
import threading
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from specs.errors import FedError

if TYPE_CHECKING:
    from site_agent.study import Site


def main(folder: Path) -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # stray output must not reach the replies
    tasks: SimpleQueue[tuple[Any, ...]] = SimpleQueue()
    threading.Thread(target=_listen, args=(tasks,), daemon=True).start()

    def send(reply: object) -> None:
        pickle.dump(reply, replies)
        replies.flush()

    try:
        site = _open(folder)
    except FedError as error:
        send(error)
    else:
        send(None)
        while True:
            send(_perform(site, *tasks.get()))


def _listen(tasks: "SimpleQueue[tuple[Any, ...]]") -> None:
    """On a thread of its own, so that the server's death is noticed in the middle of a query."""
    try:
        with os.fdopen(os.dup(sys.stdin.fileno()), "rb") as requests:
            while True:
                tasks.put(pickle.load(requests))
    finally:
        os._exit(0)


def _open(folder: Path) -> "Site":
    from site_agent.config import load_config

    load_config(folder)  # a wrong folder is refused before the slow imports
    from site_agent.study import Site

    return Site(folder)


def _perform(site: "Site", task: str, *arguments: Any) -> object:
    from site_agent.warehouse.search import search_concepts

    if task == "describe":
        return site.describe()
    if task == "search":
        return search_concepts(site.warehouse, *arguments)
    answer = site.answer(*arguments)
    return answer.reply, answer.release.arrow if answer.release else None


if __name__ == "__main__":
    main(Path(sys.argv[1]))
