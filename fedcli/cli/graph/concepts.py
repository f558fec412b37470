"""`fed graph concepts`: nodes as OMOP concepts."""

from typing import Annotated

import typer

from fedcli.cli.listing import print_rows
from fedcli.cli.options import OutputFormat, SitesFile
from specs.errors import InvalidInput
from specs.support.terminal import remark

_COLUMNS = ["node_id", "kind", "node_name", "concept_id", "concept_name", "method"]


def concepts(
    node: Annotated[str | None, typer.Argument(metavar="[NODE]", help="A node's name or id.")] = None,
    relation: Annotated[
        str | None,
        typer.Option("--relation", metavar="VERB", help="Its neighbours by this relation instead; or `similar`."),
    ] = None,
    kind: Annotated[str | None, typer.Option("--kind", metavar="KIND", help="Only nodes of this kind.")] = None,
    limit: Annotated[
        int | None, typer.Option("--limit", metavar="N", min=1, max=100, help="How many similar nodes; 10 by default.")
    ] = None,
    shared: Annotated[
        str | None, typer.Option("--shared", metavar="KIND", help="Judge similarity by these neighbours, such as Gene.")
    ] = None,
    sites: SitesFile = None,
    demo: Annotated[bool, typer.Option("--demo", help="Use the demo's graph and its hospitals' vocabularies.")] = False,
    output: OutputFormat = "table",
) -> None:
    """Map nodes to OMOP concepts, and list those that have none. No patient data is read.

    A node that the graph does not map is looked up by its exact name, in the library and the sites' vocabularies.

    \b
    Examples:
      fed graph concepts PTGS2 --relation binds --demo
      fed graph concepts celecoxib --relation causes --demo
      fed graph concepts "multiple sclerosis" --relation similar --demo
      fed graph concepts --kind Disease --format csv
    """
    from fedcli.knowledge.concept_sets import asked_for
    from fedcli.toolbox import Toolbox

    if node is None and (not kind or relation or limit or shared):
        raise InvalidInput("There is no node to start from.", "Name one, or give --kind alone for all of a kind.")
    with Toolbox(sites, demo=demo) as toolbox:
        sets = toolbox.graph_sets
        found = sets.of_kind(kind or "") if node is None else sets.of(asked_for(node, relation, kind, limit, shared))
        searched = demo or toolbox.sites_file
    members = sorted(found.members, key=lambda one: not one.concepts)
    if output == "table":
        listed = [(one, [f"{item.name} ({item.id})" for item in one.concepts] or None) for one in members]
        rows = [{"node": one.node.name, "concepts": names, "method": one.method} for one, names in listed]
        print_rows(["node", "concepts", "method"], rows, output)
    else:
        lines = [
            (one.node.id, one.node.kind, one.node.name, item and item.id, item and item.name, one.method)
            for one in members
            for item in one.concepts or [None]  # an unmapped node keeps a row
        ]
        print_rows(_COLUMNS, [dict(zip(_COLUMNS, line, strict=True)) for line in lines], output)
    mapped = sum(bool(one.concepts) for one in found.members)
    remark(f"These are {found.basis}.")
    remark(f"{mapped:,} of {len(found.members):,} nodes are mapped, with no clinical review.")
    if not searched and mapped < len(found.members):
        remark("No site's vocabulary was searched. With --sites FILE, more may map by name.")
