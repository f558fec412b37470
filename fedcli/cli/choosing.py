"""Numbered choices at a terminal: a study's open decisions, and the questions that a refusal offers."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from specs.errors import NotUnderstood
from specs.support.terminal import remark, remark_error

T = TypeVar("T")


def at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def choose(question: str, options: Sequence[str]) -> str:
    """Enter takes the first option."""
    remark(question)
    for number, option in enumerate(options, 1):
        remark(f"  {number}. {option}")
    return _picked(options, "Choose [1]: ", "Ctrl-C to drop the question") or options[0]


def or_offer(asked: Callable[[], T], offered: Callable[[str], T]) -> T | None:
    """What `asked` gives or, if it is refused, what `offered` makes of the offer that is picked. None if none is."""
    try:
        return asked()
    except NotUnderstood as error:
        if not (error.offers and at_terminal()):
            raise
        remark_error(error)
        offer = None
        with suppress(EOFError):
            offer = _picked(error.offers, "Type its number, or Enter for none: ", "Enter for none")
    return or_offer(lambda: offered(offer), offered) if offer else None


def _picked(options: Sequence[str], label: str, way_out: str) -> str | None:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.output import create_output

    numbered = {str(number): option for number, option in enumerate(options, 1)}
    prompt: PromptSession[str] = PromptSession(label, output=create_output(sys.stderr))
    while (given := prompt.prompt().strip()) and given not in numbered:
        remark(f"Type {f'a number from 1 to {len(options)}' if options[1:] else 1}, or {way_out}.")
    return numbered.get(given)
