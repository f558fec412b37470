"""Parses a question, or says where the parse stopped."""

import datetime
import re
import shlex
from functools import cache
from importlib.resources import files
from typing import Any

from lark import Lark, Token
from lark.exceptions import UnexpectedInput, VisitError
from lark.lexer import Lexer

from fedcli.coder.relations import from_graph, set_asked_for
from fedcli.grammar.question_rules import SHAPES, QuestionRules
from fedcli.grammar.terms import Vocabulary, library_names
from fedcli.grammar.tokens import tokenise
from specs.errors import NotUnderstood
from specs.support.spelling import name_key


class _Ready(Lexer):
    def __init__(self, _: object) -> None: ...

    def lex(self, tokens: list[Token]) -> Any:  # type: ignore[override]
        return iter(tokens)


@cache
def _parser() -> Any:
    grammar = (files("fedcli.grammar") / "grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, lexer=_Ready, ambiguity="explicit", start=["start", "line", "follow_up"])


def read(text: str, vocabulary: Vocabulary, today: datetime.date, start: str = "start") -> Any:
    """A `Question`, or the remarks of a `line` or a `follow_up`."""
    tokens = tokenise(text, vocabulary)
    try:
        tree = _parser().parse(tokens, start=start)
        if any(tree.find_data("_ambig")):
            raise NotUnderstood("The words of the question can be grouped in two ways.", SHAPES)
        return QuestionRules(vocabulary, today).transform(tree)
    except UnexpectedInput as error:
        stuck = NotUnderstood(_stuck(tokens, getattr(error, "token", None)), SHAPES)
        raise _for_the_graph(text, vocabulary) or stuck from None
    except VisitError as error:
        raise error.orig_exc from None


def parses(text: str, vocabulary: Vocabulary, start: str) -> bool:
    try:
        _parser().parse(tokenise(text, vocabulary), start=start)
    except (UnexpectedInput, NotUnderstood):
        return False
    return True


def _for_the_graph(text: str, vocabulary: Vocabulary) -> NotUnderstood | None:
    phrase = set_asked_for(text)
    if not (phrase and (query := from_graph(phrase)) and len(tokenise(phrase, vocabulary)) == 1):
        return None
    options = query.model_dump(exclude_defaults=True, exclude={"node"})
    words = [query.node.strip('"“”'), *(word for key, value in options.items() for word in (f"--{key}", value))]
    return NotUnderstood(
        "That is a question for the knowledge graph, and not for the sites.",
        f"To list them: fed graph concepts {shlex.join(words)}. To count patients, ask for the 'most common {phrase}'.",
    )


def _stuck(tokens: list[Token], at: Token | None) -> str:
    place = next((n for n, token in enumerate(tokens) if token is at), None)
    terms = [one for one in tokens[:place] if one.type == "TERM" and not from_graph(one)]
    strange = [f"'{one}'" for one in terms if name_key(one) not in library_names()]
    also = f" Not in the library either: {', '.join(strange)}." if strange else ""
    if place is None:
        return f"The question is not complete{f' after {str(tokens[-1])!r}' if tokens else ''}.{also}"
    rest = " ".join(tokens[place : place + 6]) + " …" * (len(tokens) > place + 6)
    return re.sub("⟦=?|⟧", "", f"Could not place '{rest}'.{also}")
