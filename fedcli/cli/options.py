"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

Format = Literal["table", "json", "csv"]
FORMAT = typer.Option("--format", help="How to print the result.")

Enrolling = Annotated[
    float | None,
    typer.Option(metavar="SHARE", min=1e-6, max=1, help="The share of eligible patients who enrol, such as 0.2."),
]
Replace = Annotated[bool, typer.Option("--replace", help="Take the place of the one that has that name.")]
Note = Annotated[str | None, typer.Option(metavar="TEXT", help="Kept with it: who checked it, or where it is from.")]
Run = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, any unique start or end of it, or `last`.")]
ScheduleName = Annotated[str, typer.Argument(metavar="NAME", help="The name of the schedule.")]
SitesFile = Annotated[
    Path | None,
    typer.Option("--sites", metavar="FILE", help="The sites to ask. By default $FED_SITES, or else ./sites.toml."),
]
SitesOfRun = Annotated[
    Path | None, typer.Option("--sites", metavar="FILE", help="The sites to ask. By default those of the run.")
]
Demo = Annotated[bool, typer.Option("--demo", help="Ask three synthetic hospitals, built on first use.")]
OutputFormat = Annotated[Format, FORMAT]
TableOrJson = Annotated[Literal["table", "json"], FORMAT]
AsOf = Annotated[
    str | None,
    typer.Option(
        "--as-of",
        metavar="DATE",
        help='Anchors relative dates such as "the past year"; today by default. Hides no data.',
    ),
]
Precise = Annotated[
    bool, typer.Option("--precise", help="Ask for rounded counts without noise. They wait for each site's steward.")
]
Strict = Annotated[bool, typer.Option("--strict", help="Refuse a trial unless all of its criteria are assessed.")]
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
