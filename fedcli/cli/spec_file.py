"""`fed run` and `fed check`: a study from the file of its spec."""

from pathlib import Path
from typing import Annotated

import typer

from fedcli.cli.options import AsOf, Demo, OutputFormat, Precise, SitesFile
from specs.support.terminal import remark

SpecFile = Annotated[Path, typer.Argument(metavar="SPEC", help="A study spec, in YAML or JSON.")]


def run(
    spec: SpecFile,
    sites: SitesFile = None,
    demo: Demo = False,
    output: OutputFormat = "table",
    as_of: AsOf = None,
    precise: Precise = False,
) -> None:
    """Run a spec at every site, and pool the answers.

    \b
    Examples:
      fed run study.yaml --demo
      fed run study.yaml --sites sites.toml --format csv > results.csv
    """
    from fedcli.cli.output import name_sparse_tables, print_result
    from fedcli.cli.progress import live_progress
    from fedcli.toolbox import Toolbox

    with Toolbox(sites, demo=demo, as_of=as_of, precise=precise) as toolbox:
        checked = toolbox.checked(spec)
        name_sparse_tables(toolbox, checked.study)
        with live_progress(toolbox.site_names()) as progress:
            result = toolbox.submit(checked, progress)
        print_result(result, output)
    raise typer.Exit(result.exit_code)


def check(
    spec: SpecFile, sites: SitesFile = None, demo: Demo = False, as_of: AsOf = None, precise: Precise = False
) -> None:
    """Read a spec back in plain English, name its traps, and say what each site would do.

    That is what it may cost there, and whether it would wait or be declined. No study is run, and nothing is spent.
    Without sites, only the spec is checked.

    \b
    Example:
      fed check study.yaml
      fed check study.yaml --demo
    """
    from fedcli.documents.document import reading_section
    from fedcli.lints import lint
    from fedcli.report.blocks import Paragraph, Section
    from fedcli.report.sites import prospects_section
    from fedcli.report.terminal import draw
    from fedcli.toolbox import Toolbox
    from specs.language.readback import read_back

    with Toolbox(sites, demo=demo, as_of=as_of, precise=precise) as toolbox:
        study = (checked := toolbox.checked(spec)).study
        answers = toolbox.prospects(study)
    traps = lint(study)
    sections = [reading_section(read_back(study), study.title or "The study")]
    for heading, lines in (("From the graph", checked.with_provenance()), ("Possible traps", traps)):
        sections += [Section(heading, [Paragraph(line, "bullet") for line in lines])] * bool(lines)
    draw([*sections, prospects_section(answers)] if answers else sections)
    remark(f"{spec} is valid" + (", but see the possible traps." if traps else "."))
    if waiting := [answer.name for answer in answers if answer.status == "held"]:
        remark(f"It would wait for approval at: {', '.join(waiting)}.")
    if declining := [answer.name for answer in answers if answer.status in ("cannot_answer", "refused")]:
        remark(f"Sites that would not answer it: {', '.join(declining)}.")
