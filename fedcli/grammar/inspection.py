"""What a test holds: its terms, its ages, and the records that it requires or offers as alternatives."""

from collections.abc import Iterator, Sequence

from fedcli.grammar.syntax import Logic, Term, Test, Trait, names, said
from specs.errors import NotUnderstood


def leaves(test: Test) -> Iterator[Term | Trait]:
    if isinstance(test, Logic):
        for part in test.parts:
            yield from leaves(part)
    else:
        yield test


def terms_in(*tests: Test) -> list[Term]:
    return [leaf for test in tests for leaf in leaves(test) if isinstance(leaf, Term)]


def affirmed(*tests: Test) -> list[Term]:
    """The terms that stand under no "not"."""
    nested = [affirmed(*test.parts) for test in tests if isinstance(test, Logic) and test.op != "not"]
    return [test for test in tests if isinstance(test, Term)] + [term for terms in nested for term in terms]


def has_age(*tests: Test) -> bool:
    return any(isinstance(leaf, Trait) and leaf.key == "age" for test in tests for leaf in leaves(test))


def alternatives(test: Test) -> list[Term]:
    """The terms of "X" or of "X or Y"; none for any other shape."""
    if isinstance(test, Logic) and test.op == "any":
        found = [alternatives(part) for part in test.parts]
        return [term for terms in found for term in terms] if all(found) else []
    return [test] if isinstance(test, Term) else []


def required(test: Test) -> list[Term]:
    """Terms of which everyone who passes the test has at least one."""
    if not isinstance(test, Logic) or test.op == "not":
        return alternatives(test)
    found = [required(part) for part in test.parts]
    if test.op == "all":
        return next(filter(None, found), [])
    return [term for terms in found for term in terms] if all(found) else []


def overlap(some: Sequence[Term], others: Sequence[Term]) -> str:
    """The names of two terms that share a concept, if any do."""

    def ids(term: Term) -> set[int | str]:
        concepts = term.meaning.concepts
        return {term.meaning.key, *(item.id for item in (concepts.include if concepts else ()))}

    return next((f"{said(one)} and {said(other)}" for one in some for other in others if ids(one) & ids(other)), "")


def single_records(terms: list[Term], where: str) -> list[Term]:
    """Repeats and latest results describe a person over a span of time, and so have no day of their own."""
    if spanning := [term for term in terms if term.latest or term.times > 1]:
        raise NotUnderstood(
            f"Could not place the repeats or the latest result of {names(spanning)} in {where}.",
            "Ask for a count or a proportion, with one range of dates.",
        )
    return terms


def one_outcome(test: Test) -> list[Term]:
    if not (terms := alternatives(test)):
        raise NotUnderstood(
            f"Could not place '{said(test)}' as one outcome.",
            "Ask about each in turn, join them with 'or', or ask 'What proportion of patients have X and Y?'",
        )
    return single_records(terms, "an outcome")
