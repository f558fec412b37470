"""`fed codes`: which codes a term stands for, and how the sites use them."""

import sys
from typing import TYPE_CHECKING, Annotated, Literal, get_args

import typer

from fedcli.cli.options import Demo, Note, Replace, SitesFile, TableOrJson
from specs.errors import InvalidInput, NotUnderstood
from specs.support.terminal import print_json, remark

if TYPE_CHECKING:
    from fedcli.coder.coding import Coding

TermKind = Literal["condition", "drug", "procedure", "measurement", "observation", "device", "visit", "specimen"]
_DOMAINS = ", ".join(get_args(TermKind))
_SHOWN = 25


def codes(
    term: Annotated[str, typer.Argument(help="A name, abbreviation, brand, drug class, saved name, or source codes.")],
    sites: SitesFile = None,
    demo: Demo = False,
    domain: Annotated[
        TermKind | None,
        typer.Option(metavar="KIND", case_sensitive=False, help=f"If a name has several meanings: {_DOMAINS}."),
    ] = None,
    add: Annotated[list[str] | None, typer.Option(metavar="TERM", help="Take in a concept id or another term.")] = None,
    drop: Annotated[list[str] | None, typer.Option(metavar="TERM", help="Leave one out, with its descendants.")] = None,
    save: Annotated[str | None, typer.Option(metavar="NAME", help="Keep the list, for questions and specs.")] = None,
    note: Note = None,
    replace: Replace = False,
    no_counts: Annotated[bool, typer.Option("--no-counts", help="Leave out the sites' counts.")] = False,
    everything: Annotated[bool, typer.Option("--all", help=f"List every code, not {_SHOWN} of each kind.")] = False,
    output: TableOrJson = "table",
) -> None:
    """Show a term's codes, with each site's counts. It runs no study, and is free.

    It also lists used codes that the term misses, and descendants that widen it.

    \b
    Examples:
      fed codes "ischemic stroke" --demo
      fed codes "ICD-10 I60-I64" --no-counts
      fed codes diabetes --drop "type 1 diabetes" --save my_diabetes
    """
    from fedcli.coder import report
    from fedcli.coder.saved import Saved, SavedProvenance, free_name, keep
    from fedcli.report.terminal import draw
    from fedcli.result import exit_code
    from fedcli.toolbox import Toolbox

    if (note or replace) and save is None:
        raise InvalidInput("--note and --replace go with --save.", "Add --save NAME.")
    name = None if save is None else free_name(save, replace)
    with Toolbox(sites, demo=demo) as toolbox:
        coding = toolbox.edit(toolbox.code(term, [domain.title()] if domain else ()), add or (), drop or ())
        counts = None
        if coding.concepts and coding.tables and not no_counts and (coding.exact or not name):
            counts = toolbox.code_counts(coding.concepts, coding.tables)
    if output == "json":
        print_json(report.as_data(term, coding, counts))
    else:
        draw(report.sections(term, coding, counts, sys.maxsize if everything else _SHOWN))
    if not coding.concepts or (name and not coding.exact):
        raise _not_understood(term, coding)
    if name:
        described = [(one.name, one.description) for one in counts.answers] if counts else []
        releases = {site: facts.vocabulary_version for site, facts in described if facts and facts.vocabulary_version}
        origin = SavedProvenance.of(f"'{term}', which is {coding.provenance}", note, releases)
        saved = Saved(version=1, name=name, provenance=origin, tables=coding.tables, codes=coding.concepts)
        remark(f"Saved as {name}, in {keep(saved, replace)}.")
    raise typer.Exit(exit_code(counts.answers) if counts else 0)


def _not_understood(term: str, coding: "Coding") -> NotUnderstood:
    if coding.rivals:
        mend = "Ask again with its full name, with --domain, or by id, as: concept 201826"
        return NotUnderstood(f"'{term}' is {coding.provenance}: {'; '.join(coding.rivals[:8])}.", mend)
    mend = "Check the spelling, or ask by id, as: concept 201826"
    return NotUnderstood(
        f"'{term}' is {coding.provenance}.", f"A guess is not saved. {mend}" if coding.concepts else mend
    )
