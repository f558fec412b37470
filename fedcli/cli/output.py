"""Results go to stdout, and all else to stderr."""

import sys

from fedcli.cli.options import Format
from fedcli.report.export import to_csv, to_json
from fedcli.result import Result
from specs.console import plain


def remark(line: str) -> None:
    print(plain(line), file=sys.stderr)


def print_result(result: Result, output: Format) -> None:
    if output == "json":
        print(to_json(result), flush=True)
    elif output == "csv":
        print(to_csv(result), end="", flush=True)
        for answer in result.answers:
            remark(f"{answer.name}: {answer.status}" + (f": {answer.message}" if answer.message else ""))
        for warning in result.warnings:
            remark(f"Warning: {warning}")
    else:
        from fedcli.report.document import document
        from fedcli.report.terminal import draw

        draw(document(result))
