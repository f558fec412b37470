"""Where a warehouse keeps each CDM table, and how its columns are spelt and typed."""

from pydantic import BaseModel, ConfigDict

from site_agent.warehouse.cdm import TABLES, VOCABULARY_TABLES, check_columns, standard_name
from site_agent.warehouse.drivers import Driver, Kind, Schema
from specs.errors import InvalidInput


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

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
        for schema, name in listed:
            table = TABLES[standard_name(name)]
            if schema == (vocabulary if table.name in VOCABULARY_TABLES else cdm):
                place, found = ".".join((*schema, name)), driver.columns(schema, name)
                if table.name in layout:
                    raise InvalidInput(f"The warehouse has {place} in two spellings.", "Rename one of them.")
                check_columns(table, place, list(map(standard_name, found)))
                own = {standard_name(one): (one, kind) for one, kind in found.items()}
                layout[table.name] = Stored(path=(*schema, name), columns={c: own[c] for c in table.types if c in own})
    return layout


def _schema_with(
    table: str, listed: list[tuple[Schema, str]], wanted: str | None, option: str, defaults: list[Schema]
) -> Schema | None:
    holding = sorted({schema for schema, name in listed if standard_name(name) == table})
    choices = f"Schemas with one: {', '.join(map('.'.join, holding)) or 'none'}."
    if wanted:
        named = [one for one in holding if f".{'.'.join(one)}".lower().endswith(f".{wanted.lower()}")]
        holding = [one for one in named if ".".join(one) == wanted] or named
        if not holding:
            raise InvalidInput(f"{option}: {wanted} has no {table} table that this login can see.", choices)
    holding = [one for one in defaults if one in holding][:1] or holding
    if len(holding) > 1:
        raise InvalidInput(f"Several schemas have a {table} table.", f"Choose one with {option}. {choices}")
    return holding[0] if holding else None
