"""Whether researchers can reach the site as it last served: its certificate, its relay and their tokens."""

import asyncio
import datetime
from collections.abc import Iterator
from pathlib import Path

from site_agent.health import Check, attempt
from site_agent.server.identity import certificate_of, last_address
from site_agent.server.tokens import tokens_of
from site_agent.server.tunnel import Tunnel
from specs.protocol.wire.addresses import Relay
from specs.protocol.wire.keys import pin_of, read_certificate

_SOON = datetime.timedelta(days=30)


def reach(folder: Path) -> Iterator[Check]:
    yield from attempt("certificate", _certificate(folder))
    yield from attempt("relay", _relay(folder))
    yield from attempt("tokens", _tokens(folder))


def _certificate(folder: Path) -> Iterator[Check]:
    address = last_address(folder)
    certificate = read_certificate(certificate_of(folder, address))
    ends = certificate.not_valid_after_utc
    left = ends - datetime.datetime.now(datetime.UTC)
    mend = "Renew it, and restart the agent. With the same key, its pin stays."
    if left < datetime.timedelta(0):
        yield Check("certificate", "failure", f"It expired on {ends:%Y-%m-%d}.", mend)
    elif left < _SOON:
        yield Check("certificate", "warning", f"It expires on {ends:%Y-%m-%d}.", mend)
    else:
        kind = f"Valid to {ends:%Y-%m-%d}" if address.certificate else "The site's own key"
        yield Check("certificate", "ok", f"{kind}; pin {pin_of(certificate)}")


def _relay(folder: Path) -> Iterator[Check]:
    if url := last_address(folder).relay:
        relay = Relay.parse(url)
        yield Check("relay", "ok", f"{relay.origin} knows this site as {asyncio.run(Tunnel(folder, relay).name())}.")
    else:
        yield Check("relay", "ok", "None is used.")


def _tokens(folder: Path) -> Iterator[Check]:
    valid = [grant for grant in tokens_of(folder).grants() if grant.state == "valid"]
    soon = datetime.datetime.now(datetime.UTC) + _SOON
    if ending := {one.holder for one in valid} - {one.holder for one in valid if one.expires > soon}:
        finding = f"Those of {', '.join(sorted(ending))} expire within {_SOON.days} days."
        yield Check("tokens", "warning", finding, "Give out new ones with site-agent invite.")
    else:
        yield Check("tokens", "ok", f"{len(valid):,} valid.")
