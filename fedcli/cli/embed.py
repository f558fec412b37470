"""`fed embed`: turns on search by meaning."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from specs.support.terminal import remark

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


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
