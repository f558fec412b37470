"""Tests joined by and, or and not, and the terms that they hold."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal

from fedcli.grammar.syntax import Logic, Question, Term, Test, Tie, Trait


def combine(op: Literal["all", "any"], parts: Sequence[Test]) -> Test:
    flat: list[Test] = []
    for one in (one for part in parts for one in operands(part, op)):
        if one not in flat:
            flat.append(one)
    return flat[0] if len(flat) == 1 else Logic(op, tuple(flat))


def operands(test: Test, op: str) -> tuple[Test, ...]:
    """The parts that `op` joins, or else the test alone."""
    return test.parts if isinstance(test, Logic) and test.op == op else (test,)


def negate(test: Test) -> Test:
    return Logic("not", (test,))


def is_op(test: Test, op: str) -> bool:
    return isinstance(test, Logic) and test.op == op


def each_term(test: Test, change: Callable[[Term], Test]) -> Test:
    if isinstance(test, Logic):
        return replace(test, parts=tuple(each_term(part, change) for part in test.parts))
    return change(test) if isinstance(test, Term) else test


def each_term_of(question: Question, change: Callable[[Term], Test]) -> Question:
    people, asked = ([each_term(test, change) for test in tests] for tests in (question.people, question.asked))
    return replace(question, people=people, asked=asked)


def with_terms(test: Test, **changes: Any) -> Test:
    return each_term(test, lambda term: replace(term, **changes))


def leaves(*tests: Test) -> Iterator[Term | Trait]:
    for test in tests:
        yield from leaves(*test.parts) if isinstance(test, Logic) else [test]


def terms_in(*tests: Test) -> list[Term]:
    return [leaf for leaf in leaves(*tests) if isinstance(leaf, Term)]


def has_trait(key: str, *tests: Test) -> bool:
    return any(isinstance(leaf, Trait) and leaf.key == key for leaf in leaves(*tests))


def affirmed(*tests: Test) -> list[Term]:
    """The terms that stand under no "not"."""
    nested = [affirmed(*test.parts) for test in tests if isinstance(test, Logic) and test.op != "not"]
    return [test for test in tests if isinstance(test, Term)] + [term for terms in nested for term in terms]


def alternatives(test: Test) -> list[Term]:
    """The terms of "X" or of "X or Y"; none for any other shape."""
    parts = operands(test, "any")
    return terms_in(*parts) if all(isinstance(part, Term) for part in parts) else []


def options_in(tests: Sequence[Test]) -> list[list[Term]]:
    """The terms of each test that is "X" or "X or Y"."""
    return [terms for terms in map(alternatives, tests) if terms]


def anchor_of(tie: Tie | None) -> list[Test]:
    """The event that a tie names, as a list of one or none."""
    return [tie.anchor] if tie and tie.anchor else []


def overlap(some: Sequence[Term], others: Sequence[Term]) -> str:
    """The names of two terms that share a concept, if any do."""

    def ids(term: Term) -> list[int | str]:
        concepts = term.meaning.concepts
        return [term.meaning.key, *(item.id for item in (concepts.include if concepts else ()))]

    def shared(one: Term, other: Term) -> bool:  # two illnesses may have a minor code in common
        common = set(ids(one)) & set(ids(other))
        return bool(common & {*ids(one)[:2], *ids(other)[:2]} if one.table == "condition" else common)

    pairs = ((one.meaning.name, other.meaning.name) for one in some for other in others if shared(one, other))
    return " and ".join(next(pairs, ()))
