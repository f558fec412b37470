"""Ask a clinical question once, and pool what each hospital answers from its own OMOP data."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from datetime import date
    from os import PathLike

    from fedcli.reported import ReportedResult
    from specs.language.model import Study

__all__ = ["ask", "run"]


def ask(
    question: str,
    sites: str | PathLike[str] | None = None,
    *,
    demo: bool = False,
    as_of: date | str | None = None,
    model: str | None = None,
    precise: bool = False,
) -> ReportedResult:
    """Asks the sites of a sites file a question in English. Raises NotUnderstood rather than guess.

    `model` and `precise` are as `--model` and `--precise`. A site that does not answer raises nothing: see the
    result's `answers`, `warnings` and `exit_code`.
    """
    from fedcli.toolbox import Toolbox

    with Toolbox(sites, demo=demo, as_of=as_of, model=model, precise=precise) as toolbox:
        return toolbox.ask(question)


def run(
    spec_or_path: str | PathLike[str] | dict[str, Any] | Study,
    sites: str | PathLike[str] | None = None,
    *,
    demo: bool = False,
    as_of: date | str | None = None,
    precise: bool = False,
) -> ReportedResult:
    """Runs a spec at the sites of a sites file. Raises InvalidInput for a spec or a file that cannot be used."""
    from fedcli.toolbox import Toolbox

    with Toolbox(sites, demo=demo, as_of=as_of, precise=precise) as toolbox:
        return toolbox.run(spec_or_path)
