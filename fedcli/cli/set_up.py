"""`fed mcp`, `fed schema` and `fed embed`: fed for an assistant and an editor, and search by meaning."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from fedcli.cli.options import AsOf, Demo, Precise, SitesFile
from specs.support.terminal import print_json, remark

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


def mcp(sites: SitesFile = None, demo: Demo = False, as_of: AsOf = None, precise: Precise = False) -> None:
    """Serve fed's tools to an assistant such as Claude Desktop.

    It speaks MCP over stdio.

    \b
    Example, as the command that the assistant starts:
      fed mcp --sites /full/path/sites.toml
    """
    from fedcli.assistant.server import build_server
    from fedcli.toolbox import Toolbox

    with Toolbox(sites, demo=demo, as_of=as_of, precise=precise) as toolbox:
        server = build_server(toolbox, remark)
        if sys.stdin.isatty():
            remark("Waiting for an MCP client on stdin; Ctrl-D ends it. docs/models.md shows how to set one up.")
        server.run("stdio")


def schema() -> None:
    """Print the JSON Schema of a spec, for an editor or a model.

    \b
    Example:
      fed schema > spec.schema.json
    """
    from specs.language.model import Study

    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    print_json(dialect | Study.model_json_schema())


def embed(
    athena: Annotated[Path, typer.Argument(metavar="FOLDER", help="A download from athena.ohdsi.org, zipped or not.")],
    model: Annotated[
        str, typer.Option(metavar="NAME", help="An embedding model on the Hugging Face hub or in a folder, as ONNX.")
    ] = DEFAULT_MODEL,
) -> None:
    """Index a vocabulary, so that terms are also found by meaning.

    It needs the extra fed[embeddings].

    \b
    Example:
      fed embed ~/Downloads/athena
    """
    from rich.console import Console
    from rich.progress import Progress

    from fedcli.coder.coding import meanings_file
    from fedcli.coder.meanings import build_index

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("Indexing names", total=None)
        names = build_index(athena, model, meanings_file(), lambda n, of: bar.update(task, completed=n, total=of))
    remark(f"Indexed {names:,} names. To turn search by meaning off, delete {meanings_file()}.")
