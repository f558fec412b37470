"""Where a warehouse keeps each CDM table, and how its columns are spelt and typed."""

from pydantic import BaseModel
from sqlglot import exp

from site_agent.warehouse.cdm import TABLES, VOCABULARY_TABLES, check_columns, standard_name
from site_agent.warehouse.drivers import Driver, Kind, Schema
from site_agent.warehouse.sql import Sql, any_of, sql
from specs.errors import InvalidInput
from specs.language.omop import STUDIED

# Any other table may be kept from the login, and then counts as missing.
_NEEDED = {*STUDIED, *VOCABULARY_TABLES} - {"note"}


class Stored(BaseModel, frozen=True, extra="forbid"):
    path: tuple[str, ...]  # its schema, then its name
    columns: dict[str, tuple[str, Kind]]  # by the CDM's name: the warehouse's, and its type


Layout = dict[str, Stored]


def discover(driver: Driver, cdm_schema: str | None, vocabulary_schema: str | None, with_vocabulary: bool) -> Layout:
    """A schema that is not named is the first default one that has the table, or else the only one."""
    with driver.guarded():
        listed = [(schema, name) for schema, name in driver.tables() if standard_name(name) in TABLES]
        defaults = driver.default_schemas()
        if not (cdm := _schema_with("person", listed, cdm_schema, "--schema", defaults)):
            raise InvalidInput(
                "The warehouse has no person table that this login can see.",
                "Check the database in the URL, and grant the login the use of the CDM's schema.",
            )
        vocabulary = None
        if with_vocabulary:
            vocabulary = _schema_with("concept", listed, vocabulary_schema, "--vocabulary-schema", [cdm, *defaults])
        layout: Layout = {}
        denied = []
        for schema, name in listed:
            table = TABLES[standard_name(name)]
            if schema == (vocabulary if table.name in VOCABULARY_TABLES else cdm):
                place, found = ".".join((*schema, name)), driver.columns(schema, name)
                if not found:
                    denied += [place] * (table.name in _NEEDED)
                    continue
                if table.name in layout:
                    raise InvalidInput(f"The warehouse has {place} in two spellings.", "Rename one of them.")
                check_columns(table, place, list(map(standard_name, found)))
                own = {standard_name(one): (one, kind) for one, kind in found.items()}
                layout[table.name] = Stored(path=(*schema, name), columns={c: own[c] for c in table.types if c in own})
        for name in layout.keys() & STUDIED:
            _check_text_dates(driver, name, layout[name])
    if denied:
        raise InvalidInput(
            f"The login may not read {', '.join(sorted(denied))}.",
            "Grant it SELECT on them, or give a schema of views with only the tables that may be studied.",
        )
    return layout


def qualified(stored: Stored) -> Sql:
    names = (exp.to_identifier(part, quoted=True) for part in reversed(stored.path))
    return exp.Table(**dict(zip(("this", "db", "catalog"), names, strict=False)))


def _check_text_dates(driver: Driver, table: str, stored: Stored) -> None:
    """A server would read 03/04/05 in the order of its own country."""
    for name, (spelt, kind) in stored.columns.items():
        if kind == "text" and TABLES[table].types[name] in ("DATE", "TIMESTAMP"):
            text = sql("TRIM(CAST(:x AS TEXT))", x=exp.column(spelt, quoted=True))
            starts = (exp.Literal.string(f"{digits}{mark}%") for digits in ("_", "__") for mark in "/-.")
            test = any_of(sql(":text LIKE :start", text=text, start=start) for start in starts)
            query = sql("SELECT 1 AS found FROM :table WHERE :test LIMIT 1", table=qualified(stored), test=test)
            if sum(map(len, driver.batches(driver.dialect.render(query)))):
                raise InvalidInput(
                    f"{'.'.join(stored.path)}.{spelt} holds dates as text that does not start with the year.",
                    "Give a view that makes a date of it.",
                )


def is_named(schema: Schema, wanted: str) -> bool:
    """Whether the schema has this name, in any case, and with or without its catalog."""
    return f".{'.'.join(schema)}".lower().endswith(f".{wanted.lower()}")


def _schema_with(
    table: str, listed: list[tuple[Schema, str]], wanted: str | None, option: str, defaults: list[Schema]
) -> Schema | None:
    holding = sorted({schema for schema, name in listed if standard_name(name) == table})
    choices = f"Schemas with one: {', '.join(map('.'.join, holding)) or 'none'}."
    if wanted:
        named = [one for one in holding if is_named(one, wanted)]
        holding = [one for one in named if ".".join(one) == wanted] or named
        if not holding:
            raise InvalidInput(f"{option}: {wanted} has no {table} table that this login can see.", choices)
    holding = [one for one in defaults if one in holding][:1] or holding
    if len(holding) > 1:
        raise InvalidInput(f"Several schemas have a {table} table.", f"Choose one with {option}. {choices}")
    return holding[0] if holding else None
