"""Papers for a question or a run: from the cache if it is fresh, and otherwise from PubMed."""

import datetime
import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass

from fedcli.knowledge.papers import PaperSearch, keep, kept, name_for_run
from fedcli.knowledge.pubmed import PubMed
from specs.errors import FedError, InvalidInput

FRESH_FOR = datetime.timedelta(days=7)


@dataclass(frozen=True)
class Literature:
    found: PaperSearch
    cached: bool
    warnings: list[str]


def names_a_run(text: str) -> bool:
    """Whether a text looks like a run's id, so that a mistyped one is never sent to PubMed. "cad" is a word."""
    return bool(re.fullmatch(r"last|(?=.*\d)[\da-f-]+|[a-f]{7,}|\d{8}-\S*", text.strip(), re.IGNORECASE))


def find_papers(query: str, limit: int = 10, refresh: bool = False, run_id: str | None = None) -> Literature:
    """Searches, or reads the cache. With `run_id`, which is not sent, the papers are kept for that run's report."""
    pubmed = PubMed.configured()
    name = "search-" + hashlib.sha256(f"{pubmed.url}\n{query}".encode()).hexdigest()[:32]
    found, cached, warnings = kept(name), True, []
    if found and len(found.papers) < min(limit, found.total):
        found = None
    if refresh or not found or not datetime.timedelta(0) <= found.age < FRESH_FOR:
        try:
            found, cached = pubmed.search(query, limit), False
        except FedError as error:
            if refresh or not found or isinstance(error, InvalidInput):
                raise
            warnings.append(f"{error.message} These papers are from an older search.")
        else:
            with suppress(FedError):  # it is only a cache
                keep(name, found)
    found = found.model_copy(update={"papers": found.papers[:limit]})
    if run_id:
        try:
            keep(name_for_run(run_id), found)
        except FedError as error:
            warnings.append(f"The run's report will not list these papers. {error.message}")
    return Literature(found, cached, warnings)
