"""`fed ask` without a question: a prompt with history."""

import os
import shlex
import sys
from functools import partial
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.output import create_output

from fedcli.cli.choosing import choose, or_offer
from fedcli.cli.options import Format
from fedcli.cli.output import carry_out, print_plan, remark_sites
from fedcli.conversation.turns import Turn, take_turn
from fedcli.toolbox import Toolbox
from specs.errors import FedError, InvalidInput
from specs.language.load import dumps
from specs.support.files import write_whole
from specs.support.home import fed_home
from specs.support.terminal import remark, remark_error

_COMMANDS = {
    "/spec": "show the spec",
    "/save": "write it to a file: /save study.yaml",
    "/new": "forget the last question",
    "/help": "show this list",
    "/quit": "leave, as Ctrl-D does",
}


def converse(toolbox: Toolbox, output: Format, plan_only: bool) -> None:
    planner = f"The model {toolbox.model.label}" if toolbox.model else "The built-in grammar"
    remark(f'{planner} reads your questions. Follow one up with "now by sex" or "only since 2020". /help lists more.')
    prompt: PromptSession[str] = PromptSession(
        "fed> ",
        history=_history(),
        completer=WordCompleter(list(_COMMANDS), sentence=True),
        complete_while_typing=False,
        output=create_output(sys.stderr),
    )
    turn: Turn | None = None
    while True:
        try:
            text = prompt.prompt().strip()
            if text in ("/quit", "quit", "exit"):
                return
            if text == "/new":
                turn = None
            elif text.startswith("/") or text == "help":
                _command(text, turn)
            elif text and (taken := _next_turn(toolbox, text, turn, plan_only)):
                _answer(toolbox, turn := taken, output, plan_only)
        except EOFError:
            return
        except KeyboardInterrupt:
            remark("Stopped. Ctrl-D leaves.")
        except FedError as error:
            remark_error(error)


def _next_turn(toolbox: Toolbox, text: str, last: Turn | None, plan_only: bool) -> Turn | None:
    take = partial(take_turn, toolbox, last=last, choose=choose, may_run=not plan_only)
    return or_offer(partial(take, text), partial(take, whole=True))


def _answer(toolbox: Toolbox, turn: Turn, output: Format, plan_only: bool) -> None:
    if turn.changes:
        for line in ("What changed in the spec:", *turn.changes):
            remark(line)
        remark("")
    elif turn.plan.follows_up and not turn.plan.sites:
        remark("Nothing changed in the spec.")
    carry_out(toolbox, turn.plan, output, plan_only)


def _command(text: str, turn: Turn | None) -> None:
    command, _, argument = text.partition(" ")
    if command not in ("/spec", "/save"):
        if command not in ("/help", "help"):
            remark(f"There is no command {text}.")
        for name, does in _COMMANDS.items():
            remark(f"  {name:6} {does}")
    elif not turn:
        raise InvalidInput("There is no spec yet.", "Ask a question first.")
    elif command == "/spec":
        print_plan(turn.plan)
    else:
        path = Path(os.path.expanduser(argument.strip().strip("\"'") or "study.yaml"))  # noqa: PTH111 - never raises
        if os.path.isdir(path):  # noqa: PTH112 - never raises
            raise InvalidInput(f"{path} is a folder.", "Name a file: /save study.yaml")
        if os.path.lexists(path) and choose(f"{path} exists.", ["keep it", "replace it"]) == "keep it":
            return
        write_whole(path, dumps(turn.plan.study), 0o644)
        remark(f"Saved. `fed run {shlex.quote(str(path))}` runs it again.")
        remark_sites(turn.plan)


def _history() -> History:
    path = fed_home() / "history"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        path.open("a").close()
    except OSError as error:
        remark(f"Warning: your questions are not remembered, since {path} cannot be written: {error.strerror}.")
        return InMemoryHistory()
    return FileHistory(path)
