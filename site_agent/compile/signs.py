"""The sign of a result such as ">60": from its operator concept, or else from the text that the laboratory sent."""

from functools import reduce

from site_agent.compile.membership import in_concept_sets, tables_of
from site_agent.compile.statement import Statement
from site_agent.compile.values import CENSORING
from site_agent.warehouse.sql import Sql, all_of, among, any_of, case, column, literal, sql
from specs.language.model import EventSet
from specs.language.omop import OPERATORS, TABLES, Table

_CENSORING = {"<": -2, "<=": -1, ">=": 1, ">": 2}
_LETTERS = {"<": "<", "≤": "<=", "≥": ">=", ">": ">"}


def as_reported(statement: Statement, table: Table, value: Sql | None) -> dict[str, Sql]:
    """The columns of a record `r` that a sign adds or changes. None, unless the study reads a result that has one."""
    if value is None or not statement.once("signed", lambda: _any_signed(statement)):
        return {}
    if "operator" not in table.columns:
        return {CENSORING: literal(0)}
    # Beside "<5", the column for the number may be empty or hold 0, or half the limit. Otherwise it may be converted.
    number = sql(
        """CASE WHEN :value <> 0 THEN CASE WHEN :written = 2 * :value THEN :written ELSE :value END
           WHEN :signed THEN :written ELSE :value END""",
        value=value,
        written=_written_number(table),
        signed=_has_sign(table),
    )
    return {"value": number, CENSORING: _censoring(table)}


def _any_signed(statement: Statement) -> bool:
    for events in (node for node in statement.nodes if isinstance(node, EventSet)):
        for name in (name for name in tables_of(statement, events) if "operator" in TABLES[name].columns):
            tests = [in_concept_sets(statement, name, events)] if events.concepts else []
            table, signs = TABLES[name], [OPERATORS[sign] for sign in _CENSORING]
            signed = any_of([among(column(table.columns["operator"], "r"), signs), _has_sign(table)])
            if statement.local.any_row(table.cdm_name, all_of([*tests, signed])):
                return True
    return False


def _censoring(table: Table) -> Sql:
    operator, first = column(table.columns["operator"], "r"), sql("UNICODE(:x)", x=_text(table))
    coded = [(among(operator, [OPERATORS[sign]]), number) for sign, number in _CENSORING.items()]
    written = sql(
        """CASE WHEN TRANSLATE(SUBSTRING(:rest, 1, 1), '123456789.,-', '000000000000') <> '0' OR :rest = '' THEN 0
           WHEN SUBSTRING(:text, 2, 1) = '=' THEN CASE WHEN :sign < 0 THEN -1 ELSE 1 END ELSE :sign END""",
        rest=_after_sign(table),
        text=_text(table),
        sign=case((among(first, [ord(letter)]), _CENSORING[sign]) for letter, sign in _LETTERS.items()),
    )
    return case([*coded, (_has_sign(table), written)], 0)


def _written_number(table: Table) -> Sql:
    """Checked first, since a failed cast is an error, and without a pattern, since not every warehouse has them."""
    number = sql(
        """CASE WHEN :x NOT IN ('', '.') AND REPLACE(TRANSLATE(:x, '123456789', '000000000'), '0', '') IN ('', '.')
           THEN CAST(:x AS DOUBLE) END""",
        x=_after_sign(table),
    )
    return case([(_has_sign(table), number)])


def _text(table: Table) -> Sql:
    texts = (column(table.columns[name], "r") for name in ("value_text", "value_string") if name in table.columns)
    return sql("LTRIM(:x)", x=reduce(lambda x, y: sql("COALESCE(:x, :y)", x=x, y=y), texts))


def _has_sign(table: Table) -> Sql:
    """A quick test, which spares most records the others. By number, since a server's encoding may lack ≤."""
    return among(sql("UNICODE(:x)", x=_text(table)), [*map(ord, _LETTERS)])


def _after_sign(table: Table) -> Sql:
    """The first word, since a unit may follow."""
    rest = sql("LTRIM(REPLACE(SUBSTRING(:text, 2, 30), '=', ''))", text=_text(table))
    return sql("SUBSTRING(:rest, 1, STR_POSITION(CONCAT(:rest, ' '), ' ') - 1)", rest=rest)
