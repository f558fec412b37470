"""Groups tests with and, or and not. A list that has two readings is refused."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from fedcli.grammar.syntax import Logic, Term, Test, said
from specs.errors import NotUnderstood

GROUPING = "Group the terms with parentheses, or with 'either … or' and 'both … and'."


def two_readings(one: str, other: str, mend: str = GROUPING) -> NotUnderstood:
    return NotUnderstood(f"The question has two readings: '{one}', or '{other}'.", mend)


def combine(op: Literal["all", "any"], parts: Sequence[Test]) -> Test:
    flat = [one for part in parts for one in operands(part, op)]
    return flat[0] if len(flat) == 1 else Logic(op, tuple(flat))


def operands(test: Test, op: str) -> tuple[Test, ...]:
    """The parts that `op` joins, or else the test alone."""
    return test.parts if isinstance(test, Logic) and test.op == op else (test,)


def negate(test: Test) -> Test:
    return Logic("not", (test,))


def with_terms(test: Test, only: Sequence[Term] | None = None, **changes: Any) -> Test:
    if isinstance(test, Logic):
        return replace(test, parts=tuple(with_terms(part, only, **changes) for part in test.parts))
    return replace(test, **changes) if isinstance(test, Term) and (only is None or test in only) else test


def is_op(test: Test, op: str) -> bool:
    return isinstance(test, Logic) and test.op == op


def join(tests: Sequence[Test], links: Sequence[str]) -> Test:
    """A list with one kind of conjunction, or with two where commas set one apart: "A and B, or C"."""
    if not links:
        return tests[0]
    words = {link.strip(", ") for link in links} - {""}
    if links[-1] == ",":
        raise two_readings(said(combine("all", tests)), said(combine("any", tests)), "Add 'and' or 'or' to the list.")
    if words <= {"or", "nor"}:
        return combine("any", tests)
    if words == {"and"}:
        return combine("all", tests)
    if "but" in words:
        raise NotUnderstood("Could not place 'but' between two terms.", "Write 'and', or 'but not'.")
    outer = {link for link in links if link.startswith(",")}
    if len(outer) == 1 and (word := min(outer).strip(", ")) and word not in links:
        return _split(tests, links, word)
    raise mixed(tests, links)


def mixed(tests: Sequence[Test], links: Sequence[str]) -> NotUnderstood:
    return two_readings(said(_split(tests, links, "or")), said(_split(tests, links, "and")))


def _split(tests: Sequence[Test], links: Sequence[str], word: str) -> Test:
    runs = [[tests[0]]]
    for link, test in zip(links, tests[1:], strict=True):
        if link.endswith(word):
            runs.append([])
        runs[-1].append(test)
    if word == "and":
        return combine("all", [combine("any", run) for run in runs])
    return combine("any", [combine("all", run) for run in runs])
