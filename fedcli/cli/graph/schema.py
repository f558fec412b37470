"""`fed graph schema`."""

from fedcli.cli.graph.options import DemoGraph
from fedcli.cli.listing import print_rows
from fedcli.cli.options import OutputFormat
from specs.support.terminal import plain, print_json

_COLUMNS = ["kind", "relation", "to_kind", "code", "count"]


def schema(demo: DemoGraph = False, output: OutputFormat = "table") -> None:
    """Count the kinds of node and the relations.

    \b
    Examples:
      fed graph schema --demo
      fed graph schema --format json
    """
    from fedcli.knowledge.graph import open_graph

    with open_graph(demo) as graph:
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
