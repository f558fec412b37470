"""`fed saved`: code lists and cohorts, kept by name and shared as files."""

from pathlib import Path
from typing import Annotated

import typer

from fedcli.cli.options import AsOf, Note, Replace
from specs.errors import InvalidInput
from specs.support.terminal import remark

app = typer.Typer()

SavedName = Annotated[str, typer.Argument(metavar="NAME", help="The name of a code list or cohort.")]


@app.callback(invoke_without_command=True)
def saved(context: typer.Context) -> None:
    """List, keep and share code lists and cohorts.

    Questions and specs can use their names.

    \b
    Examples:
      fed saved
      fed codes "ICD-10 I63" --save my_stroke
      fed saved cohort new_users study.yaml
      fed saved show my_stroke > my_stroke.yaml
      fed saved add my_stroke.yaml
    """
    if context.invoked_subcommand:
        return
    from fedcli.coder.saved import every_saved, folder
    from fedcli.report.blocks import Glossary, Section
    from fedcli.report.terminal import draw

    found, faults = every_saved()
    entries = {
        one.name: [
            f"A {one.kind} of {one.provenance.saved[:10]}, from {one.provenance.source}.",
            *filter(None, [one.provenance.note]),
        ]
        for one in found
    }
    if entries:
        draw([Section("Saved", [Glossary(entries)])])
    remark(f"They are in {folder()}." if entries else "Nothing is saved. Try: fed codes TERM --save NAME")
    if faults:
        raise InvalidInput("\n".join(fault.message for fault in faults), faults[0].suggestion)


@app.command()
def show(name: SavedName) -> None:
    """Print a code list or cohort, to read or to pass on.

    \b
    Example:
      fed saved show my_stroke > my_stroke.yaml
    """
    from fedcli.coder.saved import path_of, read_saved

    path = path_of(name)
    print(read_saved(path, path.stem).as_text(), end="", flush=True)


@app.command()
def cohort(
    name: SavedName,
    spec: Annotated[Path | None, typer.Argument(metavar="[SPEC]", help="A study spec, in YAML or JSON.")] = None,
    run: Annotated[str | None, typer.Option("--run", metavar="RUN", help="A run, in place of a spec.")] = None,
    note: Note = None,
    replace: Replace = False,
    as_of: AsOf = None,
) -> None:
    """Save the cohort of a spec or of a run, with all that it names. Relative dates become fixed ones.

    \b
    Examples:
      fed saved cohort new_users study.yaml
      fed saved cohort eligible --run last
    """
    from fedcli.coder.reuse import cohort_of
    from fedcli.coder.saved import SavedProvenance, keep
    from fedcli.runs.store import load_run
    from fedcli.toolbox import Toolbox

    if spec and not run:
        with Toolbox(as_of=as_of) as toolbox:
            checked = toolbox.checked(spec)
        study, source = checked.study, ". ".join(checked.with_provenance([f"the spec {spec.name}"]))
    elif run and not spec:
        result = load_run(run)
        study, source = result.study, f"the run {result.run_id}" + (f" ({result.question})" if result.question else "")
    else:
        raise InvalidInput("Give a spec or a run, and not both.", "Such as: fed saved cohort NAME --run last")
    path = keep(cohort_of(study, name, SavedProvenance.of(source, note)), replace)
    remark(f"Saved as {path.stem}, in {path}.")


@app.command()
def add(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="What `fed saved show` printed.")],
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="By default the name in the file.")] = None,
    replace: Replace = False,
) -> None:
    """Take in a colleague's file. Its provenance stays as it is.

    \b
    Example:
      fed saved add my_stroke.yaml --name anns_stroke
    """
    from fedcli.coder.saved import keep, read_saved

    path = keep(read_saved(file, name), replace)
    remark(f"Saved as {path.stem}, in {path}.")


@app.command()
def remove(name: SavedName) -> None:
    """Delete a code list or cohort. Kept runs hold their own copy.

    \b
    Example:
      fed saved remove my_stroke
    """
    from fedcli.coder.saved import path_of
    from specs.support.files import unwritable

    path = path_of(name)
    try:
        path.unlink()
    except OSError as error:
        raise unwritable(path, error) from None
    remark(f"Removed {path.stem}.")
