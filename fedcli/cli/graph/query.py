"""`fed graph query`."""

import json
from typing import Annotated

import typer

from fedcli.cli.graph.options import DemoGraph, Limit
from fedcli.cli.listing import print_rows
from fedcli.cli.options import OutputFormat
from specs.errors import InvalidInput
from specs.support.terminal import print_json, remark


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
    from fedcli.knowledge.graph import open_graph

    try:
        values = json.loads(parameters)
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        raise InvalidInput("--parameters is not a JSON object.", """Write it as '{"gene": "PTGS2"}'.""")
    with open_graph(demo) as graph:
        answer = graph.query(cypher, values, limit)
    if output == "json":
        print_json(vars(answer))
    else:
        print_rows(answer.columns, answer.rows, output, "" if answer.cut else "No rows.")
    if answer.cut:
        remark(f"Warning: {answer.cut}")
