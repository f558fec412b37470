"""What `init`, `refresh` and `map` say about the data that they read."""

import sys
import textwrap
from typing import TYPE_CHECKING, TextIO

from specs.support.listing import some

if TYPE_CHECKING:
    from site_agent.config import Policy
    from site_agent.warehouse.catalog import Catalog
    from site_agent.warehouse.doubts import Doubt

_MOST_FILES_NAMED = 30


def say_site(name: str, catalog: "Catalog", policy: "Policy") -> None:
    from site_agent.warehouse.cdm import VOCABULARY_TABLES

    say(f"\nSite {name} is ready.")
    present = [table for table, rows in catalog.rows.items() if rows or table in catalog.stamps]
    in_place = [table for table in present if catalog.layout is not None and table not in VOCABULARY_TABLES]
    for heading, tables in (
        ("Rows found in the warehouse, where they stay:", in_place),
        ("Rows read into the site's store:", [table for table in present if table not in in_place]),
    ):
        if tables:
            say(f"\n{heading}")
        for table in tables:
            parts = len(catalog.files.get(table, ()))
            say(f"  {table:<22}{catalog.rows[table]:>14,}" + (f"  in {parts} files" if parts > 1 else ""))
    say(
        f"\nCDM {catalog.cdm_version or 'version not stated'}; "
        f"vocabulary {catalog.vocabulary_version or 'version not stated'}; data as of {catalog.release}."
    )
    say_findings(catalog)
    if policy.public_data:
        say("\nPublic data: exact counts leave this site. Never use this with real patients.")
    else:
        say(
            f"\nCounts below {policy.min_cell} are hidden, and others leave as intervals of "
            f"{policy.round_to}. The policy is in site.toml."
        )


def say_findings(catalog: "Catalog") -> None:
    from site_agent.warehouse.findings import findings

    for line in catalog.mapped.lines() if catalog.mapped else ():
        say(line, indent=6)
    if gaps := findings(catalog):
        say("\nMissing or doubtful:")
        for gap in gaps:
            say(f"  - {gap.fault} {gap.mend}", indent=4)
    for heading, files in (
        ("Not imported, as no study reads them", catalog.unused_tables),
        ("Ignored, as they are no CDM table in a form that is read", catalog.ignored_files),
    ):
        if files:
            say(f"\n{heading}: {some(files, _MOST_FILES_NAMED)}.", indent=2)


def say_accepted(doubts: list["Doubt"]) -> None:
    if doubts:
        say("\nAccepted, as the audit log records:")
    for doubt in doubts:
        say(f"  - {doubt.fault}", indent=4)


def say(text: str, indent: int = 0, file: TextIO | None = None) -> None:
    """Wrapped at 80 columns; a leading newline sets the text apart."""
    gap = "\n" if text.startswith("\n") else ""
    lines = textwrap.fill(printable(text.removeprefix(gap)), 79, subsequent_indent=" " * indent, break_on_hyphens=False)
    print(gap + lines, file=file or sys.stderr)


def printable(text: str) -> str:
    return "".join(char if char.isprintable() else "?" for char in text)
