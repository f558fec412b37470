"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

Format = Literal["table", "json", "csv"]

SpecFile = Annotated[Path, typer.Argument(metavar="SPEC", help="A study spec, in YAML or JSON.")]
Run = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, any unique start or end of it, or `last`.")]
ScheduleName = Annotated[str, typer.Argument(metavar="NAME", help="The name of the schedule.")]
SitesFile = Annotated[
    Path | None,
    typer.Option("--sites", metavar="FILE", help="The sites to ask. By default $FED_SITES, or else ./sites.toml."),
]
Demo = Annotated[bool, typer.Option("--demo", help="Ask three synthetic hospitals, built on first use.")]
OutputFormat = Annotated[Format, typer.Option("--format", help="How to print the result.")]
AsOf = Annotated[
    str | None,
    typer.Option(
        "--as-of",
        metavar="DATE",
        help='Anchors relative dates such as "the past year"; today by default. Hides no data.',
    ),
]
PlanOnly = Annotated[bool, typer.Option("--plan-only", help="Print the spec as YAML, and run no study.")]
ModelName = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="PROVIDER:NAME",
        help="Let a language model plan. By default $FED_MODEL or model.toml; without those, or with `none`, the "
        "built-in grammar does. See docs/models.md.",
    ),
]
