"""A connection to Neo4j, on which every query is a read transaction with a time limit."""

import logging
import math
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from specs.errors import FedError, InvalidInput
from specs.support.extras import missing_extra
from specs.support.secrets import INDIRECT, secret_at

if TYPE_CHECKING:
    from neo4j import Result

_SCHEMES = [name + tls for name in ("bolt", "neo4j") for tls in ("", "+s", "+ssc")]
_CONNECTING, _GRACE = 10, 3  # seconds
_T = TypeVar("_T")


@dataclass(frozen=True)
class Server:
    url: str
    user: str = "neo4j"
    password: str | None = None  # env:NAME or file:PATH, never the password itself
    database: str | None = None
    seconds: float = 30  # for one query

    def __post_init__(self) -> None:
        if "@" in self.url:
            raise InvalidInput("The address holds a user name or password.", "Give them as --user and --password.")
        if self.password is not None and not self.password.startswith(INDIRECT):
            raise InvalidInput("--password names where the password is.", "Write env:NAME or file:PATH.")
        with suppress(ValueError):
            parts = urlsplit(self.url)
            more = parts.path.strip("/") or parts.query or parts.fragment
            if parts.scheme in _SCHEMES and parts.hostname and parts.port != 0 and not more:
                return
        raise InvalidInput("That is not Neo4j's address.", "Write bolt://HOST:7687, or neo4j+s://HOST for TLS.")


class BoltConnection:
    def __init__(self, server: Server) -> None:
        if not find_spec("neo4j"):
            raise missing_extra("Neo4j", "neo4j")
        from neo4j import GraphDatabase

        logging.getLogger("neo4j").setLevel(logging.CRITICAL)  # it would print each fault and each hint of the server
        self.server = server
        login = (server.user, secret_at(server.password, "--password")) if server.password else None
        self._driver = GraphDatabase.driver(
            server.url, auth=login, connection_timeout=_CONNECTING, telemetry_disabled=True
        )

    def rows(self, cypher: str, **parameters: object) -> list[Any]:
        return self.read(cypher, parameters, lambda result: result.values(), 10_000)

    def read(self, cypher: str, parameters: Mapping[str, Any], take: Callable[["Result"], _T], batch: int) -> _T:
        """Runs a query in a thread that can be abandoned: the server ignores its time limit within an expression."""
        answer: Future[_T] = Future()

        def work() -> None:
            try:
                with self._driver.session(
                    database=self.server.database, default_access_mode="READ", fetch_size=batch
                ) as session:
                    transaction = session.begin_transaction(timeout=self.server.seconds)
                    taken = take(transaction.run(cypher, dict(parameters)))
                    transaction.rollback()
                answer.set_result(taken)
            except Exception as error:
                answer.set_exception(self._explained(error))

        threading.Thread(target=work, daemon=True).start()
        try:
            return answer.result(self.server.seconds + _GRACE)
        except TimeoutError:
            raise self._too_slow() from None

    def close(self) -> None:
        self._driver.close()

    def _too_slow(self) -> FedError:
        return FedError(
            f"Neo4j did not answer within {self.server.seconds:g} s.",
            "Ask for less, starting from a named node or one kind; or raise --timeout in `fed graph connect`.",
        )

    def _explained(self, error: Exception) -> Exception:
        from neo4j.exceptions import AuthError, ClientError, DriverError, Neo4jError

        if isinstance(error, AuthError):
            return FedError(
                f"Neo4j at {self.server.url} did not accept the login.",
                "Check --user and --password env:NAME in `fed graph connect`.",
            )
        if isinstance(error, Neo4jError):
            if "TransactionTimedOut" in (error.code or ""):
                return self._too_slow()
            said = f"Neo4j says: {(error.message or '')[:1000]}"
            if "DatabaseNotFound" in (error.code or ""):
                return InvalidInput(said, "Check --database in `fed graph connect`.")
            return InvalidInput(said) if isinstance(error, ClientError) else FedError(said, "Ask for less, or later.")
        if isinstance(error, DriverError | OSError) or type(error).__name__.startswith("Bolt"):
            return FedError(
                f"Neo4j cannot be reached at {self.server.url}.",
                "Check that it runs, that this is its Bolt port, and whether it needs TLS (bolt+s://).",
            )
        if isinstance(error, ValueError | TypeError | OverflowError | RecursionError):
            return InvalidInput(f"A value cannot pass to or from Neo4j: {str(error)[:200]}.", "Use simpler values.")
        return error


def json_safe(value: object) -> Any:
    from neo4j.graph import Node, Path, Relationship
    from neo4j.spatial import Point

    match value:
        case None | bool() | int() | str():
            return value
        case float():
            return value if math.isfinite(value) else str(value)
        case Node():
            return {"labels": sorted(value.labels), "properties": json_safe(dict(value))}
        case Relationship():
            return {"type": value.type, "properties": json_safe(dict(value))}
        case Path():
            steps = zip(value.relationships, value.nodes[1:], strict=True)
            return json_safe([value.start_node, *chain.from_iterable(steps)])
        case Point():
            return {"srid": value.srid, "coordinates": json_safe(list(value))}
        case dict():
            return {key: json_safe(part) for key, part in sorted(value.items())}
        case list():
            return [json_safe(part) for part in value]
        case bytes() | bytearray():
            return value.hex()
        case _:
            return str(value)  # dates, times and durations, in ISO 8601
