"""`site-agent explain`: the SQL that a study would run here."""

import datetime
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from site_agent.cli.options import DIR_AND_SPEC
from specs.support.terminal import plain, remark


def explain(paths: Annotated[list[Path], DIR_AND_SPEC]) -> None:
    """Show local staff a study in plain English, and its SQL. The study is not run.

    \b
    Example:
      site-agent explain north study.yaml
    """
    from site_agent.study import Site
    from specs import resolve
    from specs.language.load import load
    from specs.language.readback import read_back

    if len(paths) > 2:
        raise typer.BadParameter("give one site folder and one spec")
    study = resolve(load(paths[-1]), datetime.date.today())
    with closing(Site(paths[0] if paths[1:] else Path())) as site:
        compiled = site.compile(study)
    for line in read_back(study).text().splitlines():
        print(f"-- {plain(line)}".rstrip())
    for query in compiled.queries:
        print(f"\n{site.warehouse.render(query, pretty=True)};")
    for warning in compiled.plan.warnings():
        remark(warning)
