"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated, Literal

import typer

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The site's folder.")]
FolderOrHere = Annotated[Path, typer.Argument(metavar="[DIR]", help="The site's folder. By default this one.")]
DIR_AND_SPEC = typer.Argument(metavar="[DIR] SPEC", help="The site's folder (by default this one), and a study spec.")
Requester = Annotated[str, typer.Argument(metavar="REQUESTER", help="Who it is for, as the audit log names them.")]
By = Annotated[str | None, typer.Option(metavar="NAME", help="Who decides. By default your login name.")]
TableOrJson = Annotated[Literal["table", "json"], typer.Option("--format", help="How to print the result.")]
CdmSchema = Annotated[
    str | None, typer.Option(metavar="NAME", help="The warehouse's schema with the CDM, where it has several.")
]
VocabularySchema = Annotated[
    str | None, typer.Option(metavar="NAME", help="The warehouse's schema with the vocabulary, where it has several.")
]
Accept = Annotated[
    bool, typer.Option("--accept", help="Go on where data seem incomplete, as that is meant. It is audited.")
]


def require_site(folder: Path) -> None:
    """Settings that are there but wrong pass: they must neither stop a check nor keep a token alive."""
    from site_agent.config import CONFIG_FILE, load_config
    from site_agent.owner import refuse_other_user

    refuse_other_user(folder)
    if not (folder / CONFIG_FILE).is_file():
        load_config(folder)  # which says so
