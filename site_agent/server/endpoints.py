"""/healthz, which tells anyone yes or no, and /metrics, for the site's own monitoring alone.

Calls through a relay or a proxy come from this machine too, so only a token can tell who is asking.
"""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, InfoMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from site_agent.database import LedgerUnavailable
from site_agent.health import health, healthy
from site_agent.steward.ledger import Ledger
from site_agent.version import VERSION
from site_agent.warehouse import STORE_FILE

METRICS_TOKEN_FILE = "metrics.token"
_SHORTEST_TOKEN = 16
_NEEDS_TOKEN = f"This needs the token in the site's {METRICS_TOKEN_FILE}, of {_SHORTEST_TOKEN} characters or more.\n"


def routes(folder: Path) -> list[Route]:
    """To be mounted outside the check of requesters' tokens."""
    registry = CollectorRegistry()
    registry.register(_SiteCollector(folder))
    ProcessCollector(registry=registry)

    def healthz(_: Request) -> Response:
        well = healthy(health(folder))
        return JSONResponse({"status": "ok" if well else "unhealthy"}, 200 if well else 503)

    def metrics(request: Request) -> Response:
        if not _is_monitor(folder, request.headers.get("Authorization", "")):
            return PlainTextResponse(_NEEDS_TOKEN, 401, {"WWW-Authenticate": "Bearer"})
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    return [Route("/healthz", healthz), Route("/metrics", metrics)]


def _is_monitor(folder: Path, authorization: str) -> bool:
    try:
        token = (folder / METRICS_TOKEN_FILE).read_bytes().strip()
    except OSError:
        return False
    return len(token) >= _SHORTEST_TOKEN and secrets.compare_digest(authorization.encode(), b"Bearer " + token)


class _SiteCollector(Collector):
    """No label or value comes from a patient, a spec or a requester."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def collect(self) -> Iterator[Metric]:
        folder = self._folder
        yield InfoMetricFamily("site_agent", "The running version.", {"version": VERSION})
        yield GaugeMetricFamily("site_agent_healthy", "1 while /healthz says ok.", healthy(health(folder)))
        with suppress(OSError, LedgerUnavailable):  # the gauge above says so
            free, imported = shutil.disk_usage(folder).free, (folder / STORE_FILE).stat().st_mtime
            yield GaugeMetricFamily("site_agent_disk_free_bytes", "In the site's folder.", free)
            yield GaugeMetricFamily("site_agent_import_timestamp_seconds", "When the store was made.", imported)
            yield from _studies(Ledger(folder))


def _studies(ledger: Ledger) -> Iterator[Metric]:
    present = GaugeMetricFamily("site_agent_studies", "Studies in each state.", labels=["state"])
    for state, count in ledger.counts().items():
        present.add_metric([state], count)
    totals = ledger.totals()
    yield CounterMetricFamily("site_agent_studies_accepted", "Studies ever accepted.", totals.pop("accepted"))
    ended = CounterMetricFamily("site_agent_studies_ended", "Studies that have ended.", labels=["status"])
    for status, count in totals.items():
        ended.add_metric([status], count)
    yield from (present, ended)
