"""Results go to stdout or a file, and all else to stderr."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fedcli.analyses.feasibility import not_assessed
from fedcli.cli.choosing import at_terminal
from fedcli.cli.options import Format
from fedcli.cli.progress import live_progress
from fedcli.documents.export import refusal_data, to_csv, to_json, unplanned_data
from fedcli.documents.report import Report
from fedcli.hub import Hub
from fedcli.lints import lint
from fedcli.planned import Planned
from fedcli.report import allowance
from fedcli.result import Result
from fedcli.site_choice import EVERY_SITE, SiteChoice
from specs.errors import FedError, NotUnderstood
from specs.language.load import dumps
from specs.language.model import Study
from specs.support.files import unwritable
from specs.support.terminal import print_json, remark


def print_plan(plan: Planned) -> None:
    if lines := not_assessed(plan.study):
        print("# Not assessed. To assess a line, write it under `where`, and remove it from `not_assessed`.")
        print(*(f"# - {one.line}" for one in lines), sep="\n")
    print(dumps(plan.study), end="", flush=True)
    for note in [*plan.choices, *lint(plan.study), *([plan.trace.summary()] if plan.trace else [])]:
        remark(f"Note: {note}")
    remark_sites(plan)


def remark_sites(plan: Planned) -> None:
    if plan.sites:
        remark(f"Note: {plan.sites.words} A spec names no sites, so `fed run` would ask all in its sites file.")


def print_result(result: Result, output: Format) -> None:
    report = Report(result)
    print(text := result_text(report, output), end="", flush=True)
    if output == "csv":
        remark_caveats(report)
    elif output == "table" and sys.stdout.isatty() and text.count("\n") >= shutil.get_terminal_size().lines - 1:
        for line in ("", *report.headlines):  # the answer has scrolled out of sight
            remark(line)
    if bill := allowance.bill(result.answers):
        remark(bill)
    if result.held and not result.not_kept:
        remark(f"To wait for approval: `fed resume {result.run_id} --wait`")
    remark_run(result)


def remark_run(result: Result) -> None:
    remark(f"Warning: {result.not_kept}" if result.not_kept else f"Run {result.run_id}")


@contextmanager
def planning(question: str, as_json: bool) -> Iterator[None]:
    """Wraps planning, so that `--format json` prints a result object even if the question gets no spec."""
    from fedcli.network.fanout import NoSiteAnswered
    from fedcli.running import new_run_id

    try:
        yield
    except NoSiteAnswered as error:
        if as_json:
            print_json(unplanned_data(new_run_id(), question, error.answers))
        raise
    except NotUnderstood as error:
        if as_json:
            print_json(refusal_data(question, error))
        raise


def carry_out(hub: Hub, plan: Planned, output: Format, plan_only: bool) -> int:
    """Runs a plan and prints its result, or else prints the plan. Gives the exit code."""
    if plan_only:
        print_plan(plan)
        return 0
    print_result(result := answered(hub, plan), output)
    return result.exit_code


def name_sparse_tables(hub: Hub, study: Study, sites: SiteChoice = EVERY_SITE) -> None:
    """Before anything is spent, by a check, which is free. At a terminal it then asks whether to go on."""
    if not study.by or hub.precision == "precise":
        return
    if not (sparse := allowance.sparse_tables(prospects := hub.prospects(study, sites=sites))):
        return
    for sentence in sparse:
        remark(f"Warning: {sentence}")
    if allowance.spends(prospects) and at_terminal():
        print("Spend allowance on it all the same? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise FedError("The study was not run.", "Use fewer or wider strata, or ask with --precise.")


def answered(hub: Hub, plan: Planned) -> Result:
    if not hub.final_trial(plan):
        name_sparse_tables(hub, plan.study, plan.sites)
    with live_progress(plan.sites.among(hub.site_names())) as progress:
        return hub.answer(plan, progress)


def result_text(report: Report, output: Format, for_file: bool = False) -> str:
    if output == "json":
        return to_json(report) + "\n"
    if output == "csv":
        return to_csv(report)

    from rich.console import Console

    from fedcli.documents.document import document
    from fedcli.report.terminal import render

    return render(document(report), Console(color_system=None, width=110) if for_file else Console())


def remark_caveats(report: Report) -> None:
    """Prints the sites' statuses and the warnings to stderr, for the formats that have no place for them."""
    for answer in report.result.answers:
        remark(f"{answer.name}: {answer.status}" + (f": {answer.message}" if answer.message else ""))
    for site, verdict in report.readiness.items():
        reasons = [check.reason for check in verdict.checks if check.verdict != "pass"]
        remark(" ".join([f"{site}: feasibility: {verdict.verdict}.", *reasons]))
    for line in not_assessed(report.result.study):
        remark(f"Not assessed: {line.words}")
    for warning in report.warnings:
        if warning != report.result.not_kept:
            remark(f"Warning: {warning}")


def write_file(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise unwritable(path, error) from None
