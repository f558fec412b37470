"""Admits one query that only reads the listed tables. What runs is written anew from the tree that was checked."""

import re
from collections.abc import Callable, Iterator

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, ParseError, SqlglotError

from site_agent.warehouse.sql import Sql
from specs.errors import Rejected

_MOST_NODES = 10_000  # also those that the parser tries and drops, which some nestings make exponential

_ACTS = (exp.DML, exp.DDL, exp.Command, exp.Into, exp.Lock, exp.NextValueFor, exp.Describe, exp.Summarize, exp.Show)
# Each names a function, a file or a server in a way that the other rules would not see.
_OPAQUE = (
    exp.Dot, exp.Operator, exp.ScopeResolution, exp.QueryTransform, exp.Hint, exp.WithTableHint, exp.QueryOption,
    exp.Parameter, exp.SessionParameter, exp.Placeholder, exp.DynamicIdentifier, exp.TableFromRows, exp.DirectoryStage,
    exp.SemanticView, exp.ByteString, exp.UnicodeString, exp.Heredoc,
)  # fmt: skip
_REACHING = re.compile(r"Read\w+|AI[A-Z]\w+|ML[A-Z]\w+|Generate(Text|Embedding)|Predict|ToFile|Secret|VectorSearch")
_ROW_SOURCES = (exp.Unnest, exp.Explode, exp.GenerateSeries)
# The functions that sqlglot knows compute values, but for those above. Of those that it does not know, only these run.
_ALSO_HARMLESS = frozenset(
    """age array_length array_to_json bar btrim century date_format date_part date_sub datename datepart daterange
    datesub decade entropy epoch epoch_ms format gcd geomean hash histogram int4range isdate isfinite isnumeric
    isodow isoyear jaccard json_agg json_build_object jsonb_agg jsonb_build_object jsonb_pretty lcm list_avg
    list_sum list_unique mad make_date make_interval make_timestamp mean now num_nonnulls num_nulls numrange
    octet_length patindex pg_typeof printf quote_literal regexp_match regexp_matches regexp_split_to_array row
    row_to_json stdevp strip_accents timezone to_hours to_json to_jsonb to_months to_weeks to_years try_strptime
    try_to_date tsrange typeof var varp weekday yearweek
    """.split()  # noqa: SIM905
)
_ONLY_READ = "Send one SELECT, or WITH ... SELECT. describe_table gives a table's columns, and add_note keeps a note."


def admitted(text: str, dialect: str, source_of: Callable[[exp.Table], Sql], most_rows: int) -> str:
    """The SQL to run for a query. `source_of` gives what takes the place of a table, or refuses it."""
    try:
        query = _settled(text, dialect)
        _drop_schemas(query)
        for table, cte in [(table, _cte_named_by(table)) for table in query.find_all(exp.Table)]:
            if isinstance(table.this, exp.Identifier):
                _point(table, exp.to_identifier(_own_name(cte, query)) if cte else source_of(table))
        for cte in query.find_all(exp.CTE):
            cte.args["alias"].set("this", exp.to_identifier(_own_name(cte, query)))
        return _limited(query, most_rows).sql(dialect, copy=False)
    except (SqlglotError, RecursionError) as error:
        raise _unreadable(error, dialect) from None


def _limited(query: exp.Query, most_rows: int) -> exp.Query:
    """Adds or lowers a LIMIT, since some engines compute every row before they send the first."""
    limit = query.args.get("limit")
    if isinstance(limit, exp.Limit) and limit.expression.is_int and not limit.args.get("limit_options"):
        limit.set("expression", exp.Literal.number(min(limit.expression.to_py(), most_rows)))
    return query if limit or isinstance(query, exp.Subquery) else query.limit(most_rows, copy=False)


def _unreadable(error: Exception, dialect: str) -> Rejected:
    fault = error.errors[0] if isinstance(error, ParseError) and error.errors else None
    if isinstance(error, RecursionError) or (fault and fault["description"].startswith("Maximum")):
        return Rejected("too_large", "The query nests too deeply, or has too many parts.", "Simplify it, using WITH.")
    said = f"line {fault['line']}, at '{fault['highlight'][:60]}'" if fault else str(error)[:200]
    return Rejected("invalid_sql", f"The query cannot be read: {said}.", f"Check its quotes. The dialect is {dialect}.")


def _settled(text: str, dialect: str) -> exp.Query:
    """A tree that is written as the very text that it was read from, so that writing it can add nothing."""
    for _ in range(4):
        trees = sqlglot.parse(text, dialect, max_nodes=_MOST_NODES)
        found = [one for one in trees if one and not isinstance(one, exp.Semicolon)]
        if len(found) != 1:
            raise Rejected("not_one_statement", f"This is {len(found)} statements.", _ONLY_READ)
        if not isinstance(query := found[0], exp.Query) or query.find(*_ACTS):
            raise Rejected("not_read_only", "Only a query that reads can be run.", _ONLY_READ)
        if refused := next(_unsafe_parts(query, dialect), None):
            raise Rejected(
                "not_allowed",
                f"The console does not run {refused.sql(dialect, comments=False)[:80]}.",
                "Use plain strings (chr(10) is a line break), standard functions called as f(x), and the tables of "
                "list_clinical_tables.",
            )
        if text == (text := query.sql(dialect, comments=False, unsupported_level=ErrorLevel.RAISE)):
            return query
    raise Rejected("invalid_sql", "The query has more than one reading.", "Write it more simply.")


def _unsafe_parts(query: Sql, dialect: str) -> Iterator[Sql]:
    made: list[tuple[str, set[str]]] = []  # each source that a function makes: its name, and those of its columns
    for node in query.walk():
        unknown = isinstance(node, exp.Anonymous | exp.AnonymousAggFunc) and node.name.lower() not in _ALSO_HARMLESS
        if unknown or isinstance(node, _OPAQUE) or _REACHING.fullmatch(type(node).__name__):
            yield node
        elif isinstance(node, exp.Table | exp.Lateral) and not isinstance(node.this, exp.Identifier | exp.Subquery):
            if not isinstance(node.this, _ROW_SOURCES):
                yield node
            made.append((node.alias.lower(), {name.lower() for name in node.alias_column_names}))
        elif isinstance(node, exp.Unnest):
            made.append((node.alias.lower(), {name.lower() for name in node.alias_column_names}))
    # To PostgreSQL, t.f is f(t) where t has no column f; and a function's t can be text, such as a path.
    for column in query.find_all(exp.Column):
        if column.name.lower() == "nextval":  # Snowflake's way to advance a sequence
            yield column
        for source, names in made if dialect == "postgres" else ():
            own = column.name.lower() in (*names, source, "*")
            if column.table.lower() in ([source] if source else ["unnest", "generate_series"]) and not own:
                yield column


def _drop_schemas(query: Sql) -> None:
    """cdm.person.person_id becomes person.person_id, as each table gets a bare name."""
    placed = {(table.db.lower(), table.name.lower()) for table in query.find_all(exp.Table) if table.db}
    for column in query.find_all(exp.Column):
        if (column.db.lower(), column.table.lower()) in placed:
            column.set("db", None)
            column.set("catalog", None)


def _cte_named_by(table: exp.Table) -> exp.CTE | None:
    inner: Sql = table
    while not table.db and (outer := inner.parent):
        if isinstance(outer, exp.With):  # a CTE sees those before it, and itself if it recurs
            visible = outer.expressions if outer.recursive else outer.expressions[: inner.index]
        else:
            clause = outer.args.get("with_")
            visible = clause.expressions if clause and clause is not inner else []
        for cte in visible:
            if isinstance(cte, exp.CTE) and cte.alias.lower() == table.name.lower():
                return cte
        inner = outer
    return None


def _own_name(cte: exp.CTE, query: Sql) -> str:
    """A new name for a CTE. No table or file has it, in case the server scopes names otherwise than this guard."""
    if "own_name" not in cte.meta:
        query.meta["named"] = query.meta.get("named", 0) + 1
        cte.meta["own_name"] = f"console_{query.meta['named']}_{re.sub('[^a-z]', '', cte.alias.lower())[:20]}"
    return str(cte.meta["own_name"])


def _point(table: exp.Table, source: Sql) -> None:
    if not table.alias:
        table.set("alias", exp.TableAlias(this=table.this.copy()))
    for part, value in (("this", source), ("db", None), ("catalog", None)):
        table.set(part, value)
