"""`fed import atlas`: an ATLAS cohort or concept set as a spec."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(
    no_args_is_help=True,
    help="""Turn another tool's definition into a spec.

    \b
    Example:
      fed import atlas cohort.json > study.yaml
    """,
)


@app.command()
def atlas(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Cohort JSON, or a concept set as JSON, CSV or Excel.")],
) -> None:
    """Print a spec that counts the persons of an ATLAS cohort or concept set.

    What cannot be translated is refused by name.

    \b
    Example:
      fed import atlas cohort.json > study.yaml
    """
    from fedcli.atlas.files import import_file
    from specs.language.load import dumps

    print(dumps(import_file(file)), end="")
