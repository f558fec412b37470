"""The grammar's rules for what people have: terms, and the results, repeats and logic around them."""

import re
from dataclasses import dataclass, replace
from typing import Any

from lark import Token, Transformer, Tree

from fedcli.grammar import phrases
from fedcli.grammar.inspection import terms_in
from fedcli.grammar.listed_codes import coded
from fedcli.grammar.logic import is_op, join, negate, two_readings, with_terms
from fedcli.grammar.phrases import Verb
from fedcli.grammar.syntax import Logic, Remark, Term, Test, said
from fedcli.grammar.terms import Meaning, Vocabulary
from fedcli.grammar.thresholds import Amount, result
from specs.errors import NotUnderstood

_DRUGS = "Write 'at least 2 prescriptions for X', or 'at least 2 of X, Y and Z'."
_NO_LIST = ("Could not place the list after 'of'.", "Write 'at least 2 of X, Y and Z'.")


@dataclass
class Repeats:
    """So many or more. "Fewer than 3" is not 3 or more, which also holds for those with none."""

    least: int
    negated: bool = False

    def of(self, test: Test) -> Test:
        if not isinstance(test, Term):
            raise two_readings(f"{self.least} of each", f"{self.least} in all", "Give each term its own number.")
        test = replace(test, times=self.least)
        return negate(test) if self.negated else test


def of(children: list[Any], kind: Any) -> list[Any]:
    """The children of a class, or the tokens of a terminal."""
    if isinstance(kind, str):
        return [child for child in children if isinstance(child, Token) and child.type == kind]
    return [child for child in children if isinstance(child, kind)]


def word(children: list[Any], terminal: str) -> str:
    return " ".join(of(children, terminal))


def remarks_in(children: list[Any]) -> list[Remark]:
    return [one for child in children for one in of(child if isinstance(child, list) else [child], Remark)]


def number(children: list[Any]) -> int:
    text = word(children, "NUMBER")
    return phrases.NUMBERS.get(text) or int(text)


def comparison(children: list[Any]) -> str:
    return phrases.COMPARISONS.get(word(children, "COMPARE")) or phrases.ONWARD.get(word(children, "ONWARD"), "")


class TermRules(Transformer[Token, Any]):
    """`terms` stays a tree until its clause is read, since the verb says which kind of thing a term is."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__(visit_tokens=False)
        self._vocabulary = vocabulary
        self._tables: tuple[str, ...] = phrases.ANY_TABLE  # of the last verb, which "but not Y" shares
        self._last: Term | None = None

    def link(self, children: list[Any]) -> Token:
        return Token("LINK", " ".join("," if token.type == "COMMA" else token.type.lower() for token in children))

    def at_least(self, children: list[Any]) -> Repeats:
        op = comparison(children)
        least = number(children) + (op in ("gt", "le"))
        if least < 1 or re.search("old|young", " ".join(children)):
            raise NotUnderstood(f"Could not place '{' '.join(children)}' as a count.", "Write 'at least 2', or 'no'.")
        return Repeats(least, negated=op in ("lt", "le"))

    def reason(self, children: list[Any]) -> Token:
        """What a visit was for."""
        return Token("REASON", str(children[0]))

    def _including(self, children: list[Any]) -> Term | None:
        name = word(children, "REASON")
        return Term(self._meaning(name, (*phrases.CONDITION, *phrases.PROCEDURE))) if name else None

    def amount(self, children: list[Any]) -> Amount:
        text = "1" if children[0].type == "NORMAL" else children[0]
        unit = phrases.NORMALS.get(word(children, "NORMAL")) or word(children, "LAB_UNIT")[1:-1]
        return Amount(float(phrases.NUMBERS.get(text) or text), unit)

    def result(self, children: list[Any]) -> dict[str, Amount]:
        ops = [comparison([one]) for one in of(children, "COMPARE") + of(children, "ONWARD")] or ["ge", "le"]
        if len(set(ops)) < len(ops):
            raise NotUnderstood("Could not place two limits on the same side of a result.", "Keep one.")
        return dict(zip(ops, of(children, Amount), strict=True))

    def _things(self, children: list[Any], shared: bool = False) -> Test:
        verb = Verb(self._tables) if shared else phrases.VERBS.get(word(children, "VERB"), Verb())
        self._tables = verb.tables
        return self._named(of(children, Tree)[0], verb, word(children, "NOUN"))

    def _named(self, part: Any, verb: Verb, phrase: str) -> Test:
        noun = phrases.NOUNS.get(phrase, Verb())
        tables = verb.tables if noun.tables == phrases.ANY_TABLE else noun.tables
        test = self._test(part, Verb(tables, first=verb.first or noun.first))
        test = with_terms(test, as_records=True) if set(phrase.split()) & set(phrases.RECORDS) else test
        return with_terms(test, history=phrase) if re.search("history|prior|previous", phrase) else test

    def _test(self, part: Any, verb: Verb) -> Test:
        if isinstance(part, str):
            meaning = self._meaning(str(part), verb.tables)
            self._last = Term(meaning, verb.first, as_records=part.rpartition(" ")[2] in phrases.RECORDS)
            return self._last
        if part.data == "described":
            return self._described(part.children, verb)
        if part.data == "some_of":
            return self._some_of(part.children[0], part.children[1], verb)
        if part.data == "marked":
            marker, terms = part.children
            links = [link.strip(", ") for link in of(terms.children, "LINK")]
            wanted = {"EITHER": {"or"}, "BOTH": {"and"}, "NEITHER": {"nor", "or"}}[marker.type]
            if next(filter(None, links), "") not in wanted or (marker.type == "NEITHER" and "and" in links):
                raise NotUnderstood(f"Could not place '{marker}'.", "Write either … or, both … and, or neither … nor.")
            test = self._list(terms, verb)
            return negate(test) if marker.type == "NEITHER" else test
        if any(link.endswith("nor") for link in of(part.children, "LINK")):
            raise NotUnderstood("Could not place 'nor'.", "Write 'neither X nor Y'.")
        return self._list(part, verb)

    def _meaning(self, text: str, tables: tuple[str, ...]) -> Meaning:
        if "⟦" not in text:
            return self._vocabulary.meaning(text, tables)
        found = re.fullmatch(r"(?:([^⟦]+) ⟦=|⟦)([^⟧]+)⟧(?: (\w+))?", text)
        if not found or found[3] not in (None, "condition", *phrases.KINDS):
            raise NotUnderstood(
                f"Could not place the words around the codes in '{re.sub('[⟦⟧=]', '', text)}'.",
                "Write 'ICD-10 E11' alone, or 'diabetes defined by ICD-10 E11'.",
            )
        return coded(found[2], found[1] or "")

    def _described(self, children: list[Any], verb: Verb) -> Test:
        if name := word(children, "TEST"):
            term = self._test(name, Verb(phrases.MEASUREMENT, first=verb.first))
        else:
            term = self._named(word(children, "TERM"), verb, word(children, "NOUN"))
        assert isinstance(term, Term)
        kind, repeats = term.table, of(children, Repeats)
        if of(children, "NEW") and kind not in ("condition", "drug"):
            raise NotUnderstood(f"Could not place '{children[0]}' before {said(term)}.", "Write 'first', or nothing.")
        term = replace(
            term,
            first=term.first or bool(of(children, "NEW") or of(children, "FIRST")),
            history=word(children, "PRIOR") or term.history,
            including=self._including(children),
            latest=bool(of(children, "LATEST")),
            result=result(term.meaning, of(children, dict)[0]) if name else None,
        )
        if repeats and (term.first or term.latest):
            raise NotUnderstood(f"There is only one first or latest {said(term)}.", "Leave the number out.")
        if repeats and repeats[0] is children[0] and repeats[0].least > 1 and kind == "drug" and not term.as_records:
            raise two_readings("so many different drugs", "so many prescriptions", _DRUGS)
        lasting = kind == "condition" and not term.as_records and verb.tables != phrases.CONDITION
        if repeats and repeats[0].least > 1 and lasting:
            raise two_readings("so many episodes", "so many records", "Write 'at least 2 diagnoses of X' for records.")
        return repeats[0].of(term) if repeats else term

    def _some_of(self, repeats: Repeats, terms: Any, verb: Verb) -> Test:
        links = {link.strip(", ") for link in of(terms.children, "LINK")} - {""}
        parts = tuple(self._test(item, verb) for item in terms.children[::2])
        if terms.data != "terms" or len(links) > 1 or links - {"and", "or"} or len(parts) < max(repeats.least, 2):
            raise NotUnderstood(*_NO_LIST)
        test = Logic("at_least", parts, repeats.least) if repeats.least > 1 else Logic("any", parts)
        return negate(test) if repeats.negated else test

    def _list(self, terms: Any, verb: Verb) -> Test:
        if terms.data != "terms":
            raise NotUnderstood(*_NO_LIST)
        tests = [self._test(item, verb) for item in terms.children[::2]]
        last, links = tests[-1], of(terms.children, "LINK")
        if isinstance(last, Term) and last.result and last.result.field != "value" and last.times == 1:
            # "ALT or AST > 3x ULN": a multiple of the normal limit suits any test.
            bare = [one for one in terms_in(*tests) if one == Term(one.meaning)]
            if sum(one.meaning.tables == last.meaning.tables for one in bare) == len(tests) - 1:
                return join([with_terms(test, result=last.result) for test in tests], links)
        _check_reach(terms.children[::2], tests)
        if isinstance(tests[0], Term) and tests[0].history:
            tests = [with_terms(test, history=tests[0].history) for test in tests]
        return join(tests, links)


def _check_reach(items: list[Any], tests: list[Test]) -> None:
    """In "ALT or AST over 100" and "2 or more visits or stays", the number may be meant for both."""
    plain = [test for item, test in zip(items, tests, strict=True) if isinstance(item, Token)]
    for item, test in zip(items, tests, strict=True):
        if isinstance(item, Tree) and item.data == "described":
            (term,) = terms_in(test)
            only_history = term.history and not (term.result or term.times > 1 or term.including)
            for other in [] if only_history else terms_in(*plain):
                if other.meaning.tables == term.meaning.tables:
                    raise two_readings(
                        f"what is said of {term.meaning.name} holds for it alone",
                        f"for {said(other)} too",
                        "Say it for each term, or give each its own verb.",
                    )


def negated(test: Test, negations: int, written: Any) -> Test:
    if negations > 1 or is_op(test, "not"):
        raise NotUnderstood("Could not place a double negative.", "Say it with one 'not'.")
    links = of(written.children, "LINK") if isinstance(written, Tree) else []
    if any(link.endswith("and") for link in links):
        parts = [said(part) for part in getattr(test, "parts", ())]
        raise two_readings(f"neither {' nor '.join(parts)}", f"not both {' and '.join(parts)}", "Write one of these.")
    return negate(test)
