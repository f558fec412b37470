"""What the agent needs of a database server. Each driver's library is an optional extra."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import Any, ClassVar, Literal

import pyarrow as pa

from site_agent.warehouse.address import Address
from site_agent.warehouse.dialects import Dialect
from site_agent.warehouse.doubts import Doubt
from specs.errors import FedError, InvalidInput, Rejected
from specs.support.extras import missing_extra

Schema = tuple[str, ...]  # with its catalog, where the server has those
Paths = Mapping[str, tuple[str, ...]]  # tables, by the agent's name for each: its schema, then its own name
Kind = Literal["whole", "double", "float", "decimal", "fraction", "date", "timestamp", "text"]  # a fraction has a scale
Cause = Literal["warehouse_down", "timed_out", "out_of_memory", "engine_error"]
Rows = Generator[Sequence[Any]]  # the names of the columns, and then each row

# A URL's scheme: the module here, and the extra that it needs.
_DRIVERS = {
    "postgresql": "postgres",
    "postgres": "postgres",
    "sc": "spark",
    "spark": "spark",
    "mssql": "sqlserver",
    "sqlserver": "sqlserver",
    "snowflake": "snowflake",
}


class WarehouseError(FedError):
    """A server's error, without secrets. Its words can quote a patient row, so they stay at the site."""

    def __init__(self, cause: Cause, message: str) -> None:
        mend = "Check its address, the login and the network." if cause == "warehouse_down" else "Check its logs."
        super().__init__(f"The warehouse said: {message}", mend)
        self.cause = cause


class Unconfined(Rejected):
    def __init__(self, power: str) -> None:
        super().__init__(
            "unsafe_login",
            f"The site's login to its warehouse could {power}, so it runs no SQL from the console.",
            "Take that right from the login: it needs only SELECT. The other tools work as they are.",
        )


@dataclass(frozen=True)
class State:
    """What a server tells of a table without reading it."""

    mark: str | None = None  # the rows are the same while this is; None where the server cannot tell
    storage: str = ""  # it changes when the table is emptied or replaced
    deleted: int = 0  # a running count of rows
    doubts: tuple[Doubt, ...] = ()
    filters: bool = False  # whether the doubts are of row-level security


def filtered(name: str, policies: str, mend: str) -> State:
    """Staff accept these policies, and no others."""
    fault = f"Row-level security can hide rows of {name} from the login: {policies}."
    return State(doubts=(Doubt(f"row-level security applies to {name}", fault, mend, policies),), filters=True)


class Driver(ABC):
    """A way to one server. It connects when first used, and again after losing its connection. It never writes."""

    dialect: ClassVar[Dialect]

    def __init__(self, address: Address, seconds: float | None) -> None:
        """The server is to stop a statement that runs for longer than `seconds`."""
        self.address, self.seconds = address, seconds

    @abstractmethod
    def batches(self, statement: str) -> Iterator[pa.Table]:
        """The rows, a bounded number at a time. There is at least one batch, and all have the same types."""

    def rows(self, statement: str) -> Rows:
        """Runs a query that staff wrote. A server without read-only sessions must itself forbid the login to write."""
        if writable := self.writable_tables():
            raise Unconfined(f"change {len(writable):,} tables, such as {writable[0][1]}")
        yield from rows_in(self.batches(statement))

    @abstractmethod
    def tables(self) -> list[tuple[Schema, str]]:
        """The tables and views that the login can see, spelt as the server has them."""

    def writable_tables(self) -> list[tuple[Schema, str]] | None:
        """The tables that the login could change; None if the server cannot tell."""
        return None

    def states(self, paths: Paths) -> dict[str, State]:
        """What the server tells of each table. It is asked before and after every study."""
        return dict.fromkeys(paths, State())

    @abstractmethod
    def columns(self, schema: Schema, table: str) -> dict[str, Kind]:
        """A table's columns and their types; none, if the login may not read the table."""

    @abstractmethod
    def default_schemas(self) -> list[Schema]:
        """Where the server looks for a bare name, in order."""

    @abstractmethod
    def cause_of(self, error: Exception) -> Cause: ...

    @abstractmethod
    def interrupt(self) -> None:
        """Stops, from another thread, the statement that is running."""

    @abstractmethod
    def close(self) -> None: ...

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Wraps every use of a driver, so that no traceback or message carries a password."""
        try:
            yield
        except (FedError, MemoryError):
            raise
        except Exception as error:
            said = self.address.without_secrets(str(error) or type(error).__name__)
            raise WarehouseError(self.cause_of(error), " ".join(said.split())[:500]) from None


def rows_in(batches: Iterable[pa.Table]) -> Rows:
    for number, batch in enumerate(batches):
        if not number:
            yield batch.column_names
        for part in batch.to_batches(max_chunksize=100):
            yield from zip(*(values.to_pylist() for values in part.columns), strict=True)


def driver_for(address: Address, seconds: float | None = None) -> Driver:
    if not (name := _DRIVERS.get(address.scheme.partition("+")[0])):
        raise InvalidInput(
            "The URL is of no warehouse that site-agent knows.",
            "It starts with postgresql://, sc://, spark://, sqlserver:// or snowflake://.",
        )
    try:
        driver: Driver = import_module(f"{__name__}.{name}").DRIVER(address, seconds)
    except ImportError:
        raise missing_extra("This warehouse", name) from None
    return driver
