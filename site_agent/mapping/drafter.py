"""Writes the draft of a mapping file, with comments, from profiles of the source's tables."""

import datetime
import json
import re
import textwrap
from collections.abc import Iterator
from itertools import chain

from site_agent.mapping.codes import vocabularies
from site_agent.mapping.guess import Entry, Said, guess
from site_agent.mapping.model import TODO
from site_agent.mapping.native import Native
from site_agent.mapping.profile import VOCABULARIES, Profile
from site_agent.mapping.rows import FIRST_DAY
from site_agent.warehouse.progress import Progress
from specs.errors import InvalidInput

_HEAD = """How this site's tables present as OMOP. Check every line, and settle each one that is marked. Then run
site-agent map on this file to see what stays unmapped. docs/mapping.md lists every key."""
_INFERRED = """No table of enrolment was found. Each person then counts as observed from their first record to their
last, which leaves out healthy time and so raises rates."""


def draft(native: Native, source: str, schema: str | None, progress: Progress) -> str:
    held, tables, unread = vocabularies(native.engine), [], []
    for name in native.names:
        with progress.step(f"Profiling {name}", native.engine.query_progress):
            try:
                table = Profile(native, name)
            except InvalidInput as error:  # such as a README.txt
                progress.say(f"Left out: {error.message} {error.suggestion}")
                unread += _comment(f"Not used, as it cannot be read: {name}.", "")
                continue
            table.match_codes([one for one in VOCABULARIES if one in held])
            tables.append(table)
    sections = guess(tables)
    top: Entry = {"version": 1, "source": source} | ({"source_schema": schema} if schema else {})
    if any(_ongoing(table, entry) for entry in sections["periods"] for table in tables if table.name == entry["table"]):
        why = "Some spans have not ended. Write the last day that the data cover, as YYYY-MM-DD."
        top["data_through"] = Said(TODO, why)
    lines = [*_comment(_HEAD, ""), *_keys(top, "")]
    for name in ("persons", "deaths", "periods", "visits", "records"):
        if sections[name]:
            lines += ["", f"{name}:", *(line for entry in sections[name] for line in _entry(entry))]
        elif name == "periods":
            lines += ["", *_keys({name: Said("from_records", _INFERRED)}, "")]
    lines.append("")
    for table in tables:
        said = " ".join(str(entry) for entry in chain(*sections.values()) if entry["table"] == table.name)
        if unused := [one.name for one in table.columns if repr(one.name) not in said]:
            lines += _comment(f"Not used, of {table.name} ({table.rows:,} rows): {', '.join(unused)}.", "")
    return "\n".join(lines + unread).rstrip() + "\n"


def _ongoing(table: Profile, entry: Entry) -> bool:
    """Whether some of the entry's spans have not ended."""
    for column in table.dates:
        if repr(column.name) in repr(entry["end"]) and column.date_formats:
            past = f"{table.date_of(column)} BETWEEN {FIRST_DAY} AND DATE '{datetime.date.today()}'"
            ended = f"SELECT count(*) FROM {table.relation} WHERE {past}"
            return bool(table.ask(ended)[0][0] < table.rows)
    return False


def _entry(entry: Entry) -> list[str]:
    lines = list(_keys(entry, "    "))
    first = next(n for n, line in enumerate(lines) if not line.lstrip().startswith("#"))
    lines[first] = "  - " + lines[first].lstrip()
    return lines


def _keys(entry: Entry, indent: str) -> Iterator[str]:
    for name, value in entry.items():
        if isinstance(value, Said):
            yield from _comment(value.comment, indent)
            value = value.value
        line = f"{indent}{_flow(name)}: {_flow(value)}"
        if isinstance(value, dict) and len(line) > 100:
            yield f"{indent}{_flow(name)}:"
            yield from _keys(value, indent + "  ")
        else:
            yield line


def _flow(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(name)}: {_flow(one)}" for name, one in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, str) and re.fullmatch(r"(?!(true|false|null)$)[a-z][\w-]*", value, re.IGNORECASE):
        return value
    return "".join(one if one.isprintable() else f"\\U{ord(one):08x}" for one in json.dumps(value, ensure_ascii=False))


def _comment(text: str, indent: str) -> list[str]:
    printable = "".join(char if char.isprintable() else " " for char in text)
    return textwrap.wrap(printable, 100, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# ")
