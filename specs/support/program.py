"""The frame of both command lines: commands under headings, plain help, completion, and how they end."""

import atexit
import errno
import gc
import io
import os
import sys
from collections.abc import Callable, Mapping
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from specs.errors import FedError
from specs.support.terminal import remark_error


def program(name: str, headings: Mapping[str, Mapping[str, Callable[..., object]]]) -> typer.Typer:
    """Builds a command line. Help lists the commands in this order. Each is a function, or an app of subcommands."""

    class Program(_Group):
        listing = {heading: list(commands) for heading, commands in headings.items()}  # noqa: RUF012

    app = typer.Typer(
        name=name,
        cls=Program,
        no_args_is_help=True,
        rich_markup_mode=None,  # importing rich would be most of the time that help takes
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for commands in headings.values():
        for word, command in commands.items():
            if isinstance(command, typer.Typer):
                app.add_typer(command, name=word, cls=_Group)
                for inner in command.registered_commands:
                    inner.cls = _Command
            else:
                app.command(word, cls=_Command)(command)
    return app


def run(app: Callable[[], object]) -> None:
    """Runs a command line. A `FedError` ends it with its exit code and no traceback, and a closed pipe in silence."""
    # Collecting garbage among the imported modules, as they load and at exit, would take a fifth of a short command.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # of a file or a pipe too, whatever the locale
    try:
        try:
            app()
        finally:
            if sys.stdout and not sys.stdout.closed:
                sys.stdout.flush()
    except FedError as error:
        remark_error(error)
        sys.exit(error.exit_code)
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.ENOSPC):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python would try to flush it again
        if error.errno == errno.ENOSPC:
            remark_error(FedError("The disk is full.", "Make room, and try again."))
        sys.exit(1)


class _Command(TyperCommand):
    """Its help names arguments as the manual does, without Python's types and ranges."""

    allow_extra_args = True  # so that they are refused with a next step

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if (extra := super().parse_args(ctx, args)) and not ctx.resilient_parsing:
            ctx.fail(f"{' '.join(extra)!r} is more than it takes.\nPut text that has spaces in quotes.")
        return extra

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*(_name(one) for one in self.params if one.param_type_name == "argument"), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        _list_parameters(self, ctx, formatter)


class _Group(TyperGroup):
    listing: Mapping[str, list[str]] = {}

    def format_options(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for heading, words in (self.listing or {"Commands": list(self.commands)}).items():
            with formatter.section(heading):
                formatter.write_dl([(w.ljust(width), self.commands[w].get_short_help_str(200)) for w in words])
        _list_parameters(self, ctx, formatter)


def _list_parameters(command: TyperCommand | TyperGroup, ctx: Any, formatter: Any) -> None:
    rows: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
    for one in command.get_params(ctx):
        if not (record := one.get_help_record(ctx)):
            continue
        if one.param_type_name == "argument":
            rows["Arguments"].append((_name(one).replace("[", "").replace("]", ""), _meaning(one)))
        else:
            rows["Options"].append((record[0].replace("<", "").replace(">", ""), _meaning(one)))
    for heading, listed in rows.items():
        if listed:
            with formatter.section(heading):
                formatter.write_dl(listed, col_max=24)


def _name(argument: Any) -> str:
    name: str = argument.metavar or argument.name.upper()
    return name if argument.required or name.startswith("[") else f"[{name}]"


def _meaning(parameter: Any) -> str:
    text: str = parameter.help or ""
    if parameter.required:
        return f"{text} Required." if parameter.param_type_name == "option" else text
    unsaid = parameter.show_default and "default" not in text and type(parameter.default) in (str, int, float)
    return f"{text} By default {parameter.default}.".strip() if unsaid else text
