"""A PubMed search through NCBI's E-utilities: ESearch for the ids, then ESummary for the citations."""

import datetime
import html
import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2
from filelock import FileLock, Timeout

from fedcli.knowledge.papers import Paper, PaperSearch, literature_folder
from specs.errors import FedError, InvalidInput
from specs.support.files import make_folder, unwritable
from specs.support.urls import is_loopback, split

NCBI = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
_PER_SECOND, _PER_SECOND_WITH_KEY = 3, 10
_TRIES, _LONGEST_WAIT, _TIMEOUT, _LOCK_TIMEOUT = 4, 30, 20, 120  # a count, then seconds
_MOST_BYTES = 20_000_000
_TYPOGRAPHY = re.compile(r"</?(?:i|b|u|em|sub|sup)>")
_LATER = "Try again later."


@dataclass(frozen=True, repr=False)
class PubMed:
    url: str
    api_key: str = ""
    email: str = ""

    @classmethod
    def configured(cls) -> "PubMed":
        url, key, email = (os.getenv(name, "").strip() for name in ("FED_PUBMED_URL", "NCBI_API_KEY", "NCBI_EMAIL"))
        try:
            parts = split(url or NCBI, "FED_PUBMED_URL", NCBI)
        except InvalidInput:
            mend = f"Write it as {NCBI}: with https unless it is on this machine, and without a password."
            raise InvalidInput("FED_PUBMED_URL is not an address that can be used.", mend) from None
        if not (key + email).isprintable():
            raise InvalidInput("NCBI_API_KEY or NCBI_EMAIL holds a control character.", "Set it again.")
        return cls(f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}", key, email)

    @property
    def host(self) -> str:
        return split(self.url, "FED_PUBMED_URL", NCBI).hostname or ""

    def search(self, query: str, limit: int) -> PaperSearch:
        """The papers for a query, with the best matches first."""
        try:
            with httpx2.Client(timeout=_TIMEOUT, trust_env=not is_loopback(self.host)) as client:
                hits = self._ask(client, "esearch", term=query, retmax=str(limit), sort="relevance")["esearchresult"]
                ids = [str(int(pmid)) for pmid in hits["idlist"]][:limit]
                summaries = self._ask(client, "esummary", id=",".join(ids))["result"] if ids else {}
            return PaperSearch(
                query=query,
                fetched=datetime.datetime.now(datetime.UTC).replace(microsecond=0),
                total=hits["count"],
                translation=hits.get("querytranslation") or "",
                ignored=_ignored(hits),
                papers=[_paper(pmid, summaries.get(pmid) or {}) for pmid in ids],
            )
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ImportError) as error:  # the last: a SOCKS proxy
            raise FedError(
                f"PubMed could not be reached at {self.host}: {str(error) or type(error).__name__}.",
                "Check the connection, HTTPS_PROXY and FED_PUBMED_URL.",
            ) from None
        except (KeyError, TypeError, ValueError, AttributeError):
            raise FedError(
                f"{self.host} did not answer as NCBI's E-utilities do.", f"Check FED_PUBMED_URL and any proxy. {_LATER}"
            ) from None

    def _ask(self, client: httpx2.Client, utility: str, **asked: str) -> dict[str, Any]:
        """Calls a utility, with retries. POST keeps the terms and the key out of the address, and so out of logs."""
        form = {"db": "pubmed", "retmode": "json", "tool": "fed", "email": self.email, "api_key": self.api_key} | asked
        form = {name: value for name, value in form.items() if value}
        for attempt in range(1, _TRIES + 1):
            with self._turn(), client.stream("POST", f"{self.url}/{utility}.fcgi", data=form) as reply:
                body = _body(reply)
            error = str(body.get("error") or body.get("esearchresult", {}).get("ERROR") or "")
            if reply.is_success and not error:
                return body
            limited = reply.status_code == 429 or "rate limit" in error  # the body is documented, its status is not
            asked_for = reply.headers.get("Retry-After", "")
            wait = int(asked_for) if asked_for.isdecimal() else 2 ** (attempt - 1)
            if not (limited or reply.is_server_error) or attempt == _TRIES or wait > _LONGEST_WAIT:
                break
            time.sleep(wait)
        if limited:
            mend = "" if self.api_key else " An NCBI_API_KEY has a higher limit of its own."
            raise FedError("PubMed is turning requests away: its rate limit was exceeded.", _LATER + mend)
        if "API key" in error:
            raise InvalidInput("PubMed does not accept NCBI_API_KEY.", "Copy it again from your account, or unset it.")
        said = (error.replace(self.api_key, "…") if self.api_key else error)[:300] or f"HTTP {reply.status_code}"
        raise FedError(f"PubMed refused the search: {said.rstrip('.')}.", f"Check the query. {_LATER}")

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Holds NCBI's rate limit across processes. The gap runs from the last reply, so no delay bunches requests."""
        make_folder(literature_folder())
        stamp = literature_folder() / "last-request"
        gap = 1 / (_PER_SECOND_WITH_KEY if self.api_key else _PER_SECOND)
        lock = FileLock(stamp.with_suffix(".lock"), timeout=_LOCK_TIMEOUT)
        try:
            lock.acquire()
        except Timeout:
            raise FedError("Other searches of PubMed from this machine are taking too long.", _LATER) from None
        except OSError as error:
            raise unwritable(stamp, error) from None
        try:
            time.sleep(_remaining(stamp, gap))
            yield
        finally:
            with suppress(OSError):
                stamp.write_text(str(time.time()))
            lock.release()


def _remaining(stamp: Path, gap: float) -> float:
    try:
        return max(0, min(gap, float(stamp.read_text()) + gap - time.time()))
    except (OSError, ValueError):
        return gap if stamp.exists() else 0


def _body(reply: httpx2.Response) -> dict[str, Any]:
    """A reply's JSON object, or an empty one if it has none, as with a gateway's error page."""
    content = bytearray()
    for chunk in reply.iter_bytes():
        content += chunk
        if len(content) > _MOST_BYTES:
            return {}
    try:
        body = json.loads(content, strict=False)  # NCBI's messages can hold raw line breaks
    except (ValueError, RecursionError):
        return {}
    return body if isinstance(body, dict) else {}


def _ignored(hits: dict[str, Any]) -> list[str]:
    """The phrases that PubMed could not find. It drops them, and searches for the rest."""
    lists = (hits.get("errorlist") or {}) | (hits.get("warninglist") or {})
    keys = ("phrasesnotfound", "fieldsnotfound", "phrasesignored", "quotedphrasesnotfound")
    return list(dict.fromkeys(_text(phrase) for key in keys for phrase in lists.get(key) or ()))


def _paper(pmid: str, summary: dict[str, Any]) -> Paper:
    """An id whose summary is missing keeps its place, without a title."""
    year = re.search(r"\d{4}", summary.get("pubdate") or "")
    return Paper(
        pmid=pmid,
        title=_text(summary.get("title") or summary.get("booktitle")) or None,
        authors=[_text(author.get("name")) for author in summary.get("authors") or ()],
        journal=_text(summary.get("source") or summary.get("booktitle")) or None,
        year=int(year[0]) if year else None,
        doi=next((_text(one["value"]) for one in summary.get("articleids") or () if one["idtype"] == "doi"), None),
        types=[_text(kind) for kind in summary.get("pubtype") or ()],
    )


def _text(given: str | None) -> str:
    """Plain text, without the entities and the tags for italics and subscripts that titles come with."""
    whole = html.unescape(given or "").encode(errors="replace").decode()
    return " ".join(_TYPOGRAPHY.sub("", whole).split())
