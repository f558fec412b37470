"""Coded native rows as OMOP records, each in the table of its standard concept's domain."""

from typing import get_args

from site_agent.mapping.codes import EITHER, resolve, unit_concepts, vocabularies
from site_agent.mapping.model import Domain, Records
from site_agent.mapping.native import WORK
from site_agent.mapping.rows import Rows, cases, day, nearest, text
from site_agent.warehouse.mapping_report import Account, Missed
from site_agent.warehouse.values import Spelling, identifier, parsed, quoted
from specs.language.model.base import MAX_DAYS
from specs.language.omop import OPERATORS, TABLES

RECORDS = f"{WORK}.main.records"
DOMAINS: tuple[str, ...] = get_args(Domain)
CREATE = f"""CREATE TABLE {RECORDS} (
    entry INTEGER, nth BIGINT, slot INTEGER, domain VARCHAR, person_id BIGINT, opens DATE, closes DATE, written VARCHAR,
    concept BIGINT, source_concept BIGINT, visit BIGINT, supply INTEGER, quantity DOUBLE, value DOUBLE,
    operator BIGINT, value_concept BIGINT, value_text VARCHAR, unit_concept BIGINT, unit_text VARCHAR,
    range_low DOUBLE, range_high DOUBLE
)"""
_FIELDS: tuple[str, ...] = ("concept", "source_concept", "visit", "supply", "quantity", "value")
_FIELDS += ("value_concept", "unit_concept", "operator", "range_low", "range_high")
_CODED = f"{WORK}.main.coded"
_SIGN = r"'^([<>]?=|[<>≤≥])\s*'"
_THOUSANDS = r"'[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?'"


def add_records(rows: Rows, entry: Records, visit: str) -> Account:
    engine, number = rows.engine, rows.place[1]
    value, unit = (text(one) for one in (entry.value, entry.unit))
    supply, quantity, low, high = (
        identifier(one) if one else "NULL" for one in (entry.supply, entry.quantity, entry.range_low, entry.range_high)
    )
    written = [one for (one,) in rows.ask(f"SELECT DISTINCT {unit} FROM {rows.relation} WHERE {unit} IS NOT NULL")]
    units = cases(unit, {name: str(one) for name, one in unit_concepts(engine, written, entry.local_units).items()})
    amount, choice = _amount(rows, entry, f"regexp_replace({value}, {_SIGN}, '')"), _vocabulary(rows, entry)
    slots = " UNION ALL ".join(
        f"""SELECT "Row Number" AS nth, {slot} AS slot, {rows.person} AS person_id, {day(entry.start)} AS opens,
                   {day(entry.end)} AS closes, trim({identifier(column)}) AS written, {_code(column, entry)} AS code,
                   CAST({choice} AS VARCHAR) AS choice, {visit} AS visit, {supply} AS supply, {quantity} AS quantity,
                   {amount} AS value, CASE WHEN {amount} IS NOT NULL THEN {_operator(rows, value)} END AS operator,
                   {value} AS value_text,
                   {units} AS unit_concept, {unit} AS unit_text, {low} AS range_low, {high} AS range_high
            FROM {rows.relation} WHERE {_code(column, entry)} IS NOT NULL"""
        for slot, column in enumerate(entry.codes)
    )
    engine.execute(f"CREATE OR REPLACE TABLE {_CODED} AS {slots}")
    codes = rows.ask(f"SELECT DISTINCT choice, code FROM {_CODED} WHERE choice IS NOT NULL")
    _check_vocabularies(rows, {name for choice, _ in codes for name in choice.split(EITHER)})
    _check_icd_is_text(rows, entry)
    engine.register("resolved_codes", resolve(engine, codes))
    # OMOP keeps a concept of any other domain in observation.
    domain = cases("r.domain", {one: quoted(one) for one in DOMAINS}, "'observation'")
    engine.execute(
        f"""INSERT INTO {RECORDS} BY NAME
            SELECT c.* EXCLUDE (code, choice), {number} AS entry, coalesce(r.target, 0) AS concept,
                   coalesce(r.source, 0) AS source_concept, r.answer AS value_concept,
                   CASE WHEN r.domain IS NULL THEN {quoted(entry.domain)} ELSE {domain} END AS domain
            FROM {_CODED} c LEFT JOIN resolved_codes r USING (choice, code)"""
    )
    judged = f"""(SELECT concat_ws(' ', choice, code) AS named, r.code IS NULL AS missed FROM {_CODED} c
                  LEFT JOIN (SELECT DISTINCT choice, code FROM resolved_codes WHERE target <> 0) r
                  USING (choice, code))"""
    by_row, by_code = (rows.share(one, "named", "missed") for one in (judged, f"(SELECT DISTINCT * FROM {judged})"))
    engine.unregister("resolved_codes")
    counts = rows.ask(f"SELECT domain, count(*) FROM {RECORDS} WHERE entry = {number} GROUP BY 1 ORDER BY 2 DESC, 1")
    return rows.account(
        {TABLES[domain].cdm_name: n for domain, n in counts},
        of=f" of {entry.codes[0]}" + (f" to {entry.codes[-1]}" if entry.codes[1:] else ""),
        empty=rows.kept - rows.count(f"(SELECT DISTINCT nth FROM {_CODED})"),
        unmapped_rows=by_row,
        unmapped_codes=Missed(missed=by_code.missed, of=by_code.of),
        unknown_units=rows.share(_CODED, "unit_text", "unit_concept = 0") if entry.unit else None,
        wordy_values=rows.share(_CODED, "value_text", "value IS NULL") if entry.value else None,
    )


def view_of(domain: str) -> str:
    """The query of a domain's OMOP table. Record ids follow the order of the source, since they break ties."""
    table = TABLES[domain]
    columns = {table.columns[one]: one for one in _FIELDS if one in table.columns}
    columns |= {
        table.record_id: "row_number() OVER (ORDER BY entry, nth, slot, concept, value_concept)",
        "person_id": "person_id",
        table.start: "opens",
        f"{domain}_source_value": "written",
    }
    if table.end:
        supplied = f"CASE WHEN supply BETWEEN 1 AND {MAX_DAYS} THEN opens + supply - 1 END"
        columns[table.end] = f"coalesce(closes, {supplied})" if domain == "drug" else "closes"
    if "value" in table.columns:
        columns |= {"value_source_value": "value_text", "unit_source_value": "unit_text"}
    chosen = ", ".join(f"{meaning} AS {name}" for name, meaning in columns.items())
    return f"SELECT {chosen} FROM {RECORDS} WHERE domain = {quoted(domain)}"


def _code(column: str, entry: Records) -> str:
    """SQL for a cell's code. The site's own list comes before the words for null: its NA may be sodium."""
    local = {code: quoted(meaning) for code, meaning in entry.local_codes.items()}
    return cases(f"upper(trim({identifier(column)}))", local, f"upper({text(column)})")


def _vocabulary(rows: Rows, entry: Records) -> str:
    def choice(names: tuple[str, ...]) -> str:
        return quoted(EITHER.join(names))

    one = entry.vocabulary
    if one.before and one.after:
        early = f"{day(entry.start)} < DATE '{one.switch}'"
        return f"CASE WHEN {early} THEN {choice(one.before)} ELSE {choice(one.after)} END"
    return rows.meaning("vocabulary", choice)


def _check_vocabularies(rows: Rows, used: set[str]) -> None:
    known = vocabularies(rows.engine)
    if lacking := sorted(name for name in used if name.upper() not in map(str.upper, known)):
        mend = f"Download it from Athena, which adds CPT4 only after its cpt.sh has run. {nearest(lacking[0], known)}"
        raise rows.fault(f"the vocabulary tables have no {lacking[0]}", mend, "vocabulary")


def _check_icd_is_text(rows: Rows, entry: Records) -> None:
    """Refuses ICD codes that are stored as numbers: 0389 (sepsis) would be 389 (hearing loss), and 250.00 be 250."""
    icd = "regexp_matches(upper(choice), '(^|[|])ICD') AND upper(written) = code"  # and so no local code
    columns = {entry.codes[slot] for (slot,) in rows.ask(f"SELECT DISTINCT slot FROM {_CODED} WHERE {icd}")}
    if numbers := columns and columns & rows.numbers():
        problem = f"{min(numbers)} holds ICD codes as numbers, which lose their zeros and become other codes"
        raise rows.fault(problem, "Export the column as text, from a source that still has the zeros.", "codes")


def _operator(rows: Rows, value: str) -> str:
    """A result's operator concept, from the sign before the value, or else from a column of its own."""
    concepts = OPERATORS | {"≤": OPERATORS["<="], "≥": OPERATORS[">="]}
    stated = rows.meaning("operator", lambda meaning: str(OPERATORS[meaning[0]]))
    return cases(f"regexp_extract({value}, {_SIGN}, 1)", {sign: str(one) for sign, one in concepts.items()}, stated)


def _amount(rows: Rows, entry: Records, value: str) -> str:
    """SQL for a result as a number. Such a column also holds words, which are counted and not refused."""
    if not entry.decimal_mark:
        commas = rows.share(rows.relation, value, rf"regexp_full_match({value}, '[-+]?[\d.]+,[\d,.]+')").commonest
        if commas:
            problem = f"{entry.value} has {commas[0][0][:30]!r}, whose comma could mark decimals or thousands"
            raise rows.fault(problem, 'Add decimal_mark: "," or decimal_mark: "." to the entry.', "value")
    if entry.decimal_mark == ".":
        value = f"CASE WHEN regexp_full_match({value}, {_THOUSANDS}) THEN replace({value}, ',', '') ELSE {value} END"
    return parsed(value, "VARCHAR", "DOUBLE", Spelling(decimal_comma=entry.decimal_mark == ","))
