"""`fed graph search`, `neighbours`, `schema` and `query`: what the graph holds."""

import json
from typing import Annotated

import typer

from fedcli.cli.graph.options import DemoGraph, Limit, NeighbourKind, NodeName, opened
from fedcli.cli.listing import print_rows
from fedcli.cli.options import OutputFormat
from specs.errors import InvalidInput
from specs.support.terminal import plain, print_json, remark

_IN_A_TABLE = 100
_COLUMNS = ["kind", "relation", "to_kind", "code", "count"]


def search(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="Words of a name, or an id.")],
    kind: Annotated[str | None, typer.Option("--kind", metavar="KIND", help="Only nodes of this kind.")] = None,
    limit: Limit = 20,
    demo: DemoGraph = False,
    output: OutputFormat = "table",
) -> None:
    """Find nodes by name.

    \b
    Examples:
      fed graph search sclerosis --demo
      fed graph search "diabetes type" --kind Disease
    """
    with opened(demo) as graph:
        found = graph.search(text, kind, limit + 1)
        nearest = [] if found else graph.nearest(text, kind)
        unsearched = [] if kind else graph.unsearched()
    none = "No name holds that." + (f" The nearest: {'; '.join(node.name for node in nearest)}." if nearest else "")
    print_rows(["kind", "name", "id"], [vars(node) for node in found[:limit]], output, none)
    if len(found) > limit:
        remark(f"These are the first {limit:,}. Raise --limit for more.")
    if unsearched:
        remark(f"Too many to search unless --kind names them: {', '.join(unsearched)}.")


def neighbours(
    name: NodeName,
    relation: Annotated[
        str | None, typer.Option("--relation", metavar="VERB", help="Only this relation, such as treats or CtD.")
    ] = None,
    kind: NeighbourKind = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=1, help=f"The most to list: by default {_IN_A_TABLE} in a table.")
    ] = None,
    demo: DemoGraph = False,
    output: OutputFormat = "table",
) -> None:
    """List what a node is joined to, and who says so.

    \b
    Examples:
      fed graph neighbours "multiple sclerosis" --kind Gene --demo
      fed graph neighbours PTGS2 --relation binds --format csv
    """
    with opened(demo) as graph:
        node = graph.node(name)
        found = graph.neighbours(node, relation, kind)
    shown = found[: limit or (_IN_A_TABLE if output == "table" else None)]
    footnotes = {said: n for n, said in enumerate(dict.fromkeys(one.edge.sources for one in shown), 1)}
    rows = []
    for other, edge in shown:
        verb = edge.relation.verb
        direction, arrow = ("out", f"{verb} →") if edge.start == node else ("in", f"← {verb}")
        relating = {"relation": verb, "code": edge.relation.code, "direction": direction, "edge": arrow}
        rows.append(vars(other) | relating | {"sources": list(edge.sources), "source": footnotes[edge.sources]})
    none = f"{node.name} has no such neighbour."
    if output == "table":
        remark(f"{node.name} ({node.id})")
        print_rows(["edge", "kind", "name", "source"], rows, output, none)
        for said, number in footnotes.items():
            print("\n" * (number == 1) + plain(f"{number}: {'; '.join(said)}"))
    else:
        print_rows(["kind", "name", "id", "relation", "code", "direction", "sources"], rows, output, none)
    if len(found) > len(shown):
        remark(f"These are {len(shown):,} of {len(found):,}. Raise --limit, or name a --kind or --relation.")


def schema(demo: DemoGraph = False, output: OutputFormat = "table") -> None:
    """Count the kinds of node and the relations.

    \b
    Examples:
      fed graph schema --demo
      fed graph schema --format json
    """
    with opened(demo) as graph:
        found = graph.schema()
    kinds = [{"kind": kind, "count": count} for kind, count in found.kinds.items()]
    relations = [
        dict(zip(_COLUMNS, (m.start_kind, m.relation.verb, m.end_kind, m.relation.code, m.edges), strict=True))
        for m in found.metaedges
    ]
    if output == "json":
        about = {"graph": found.origin, "mapped_nodes": found.mapped_nodes}
        print_json(about | {"kinds": kinds, "relations": relations, "cypher": found.cypher})
    elif output == "csv":
        print_rows(_COLUMNS, [*(dict.fromkeys(_COLUMNS) | row for row in kinds), *relations], output)
    else:
        print(plain(f"In {found.origin}, {found.mapped_nodes:,} nodes map to OMOP concepts.") + "\n")
        print_rows(["kind", "count"], kinds, output)
        print()
        print_rows(_COLUMNS, relations, output)


def query(
    cypher: Annotated[str, typer.Argument(metavar="CYPHER", help="One statement that only reads.")],
    parameters: Annotated[str, typer.Option(metavar="JSON", help="An object with the values of $names.")] = "{}",
    limit: Limit = 200,
    demo: DemoGraph = False,
    output: OutputFormat = "table",
) -> None:
    """Run read-only Cypher on Neo4j.

    \b
    Examples:
      fed graph query 'MATCH (d:Disease) RETURN d.name' --limit 5
      fed graph query 'MATCH (:Gene {name: $gene})--(n) RETURN n.name' \\
        --parameters '{"gene": "PTGS2"}' --format json
    """
    try:
        values = json.loads(parameters)
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        raise InvalidInput("--parameters is not a JSON object.", """Write it as '{"gene": "PTGS2"}'.""")
    with opened(demo) as graph:
        answer = graph.query(cypher, values, limit)
    if output == "json":
        print_json(vars(answer))
    else:
        print_rows(answer.columns, answer.rows, output, "" if answer.cut else "No rows.")
    if answer.cut:
        remark(f"Warning: {answer.cut}")
