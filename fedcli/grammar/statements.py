"""Joins clauses into statements, and refuses an "or" or a "not" whose reach is unclear."""

from dataclasses import replace

from fedcli.grammar.clauses import Clause
from fedcli.grammar.lexicon import Sense, sense
from fedcli.grammar.logic import combine, is_op, negate, operands
from fedcli.grammar.pieces import Piece, Unclear, two_readings
from fedcli.grammar.sentences import said
from fedcli.grammar.syntax import Test, Trait
from fedcli.grammar.term_lists import joined


def statements(found: list[Clause], excludes: bool = False) -> list[list[Clause]]:
    """Runs of clauses that conjunctions join. All of a question's statements must hold."""
    runs: list[list[Clause]] = []
    for clause in found:
        last, word = runs[-1][-1] if runs else None, clause.conjunction
        listed = last and clause.link and (excludes or last.verb == clause.verb != Sense())  # by a comma alone
        if last and (word or listed) and not clause.opening:
            is_noun = isinstance(clause.piece.value, Trait) and clause.piece.value.word
            if (
                word == "or" and (clause.subject or (is_noun and last.terms)) and not clause.terms
            ):  # "with gout or adults"
                raise _stray_or(clause)
            if clause.is_bare and clause.terms and not last.negated:
                clause.words += [one for one in last.words if _is_shared(one, clause)]
            if clause.link == ", or" and runs[-1][0].link == "," and len(runs) > 1 and runs[-2][-1].terms:
                raise two_readings("any of the whole list", f"{runs[-2][-1].piece.text}, and any of the rest")
            _check_joined(last, clause)
            runs[-1].append(clause)
        elif word in ("or", "nor") or "or" in clause.opening.all("link"):
            raise _stray_or(clause)
        else:
            if last and last.negated and not (clause.opening or clause.tense):
                _check_unjoined(last, clause)
            runs.append([clause])
    return runs


def _stray_or(clause: Clause) -> Unclear:
    return Unclear(f"Could not tell what the 'or' before '{clause.piece.text}' joins.", "Ask about each in turn.")


def _is_shared(word: Piece, clause: Clause) -> bool:
    """Whether an earlier clause's word is also the verb of a bare one."""
    return word.kind == "aux" or (word.kind == "verb" and clause.terms[0].table in sense(word.value).tables)


def _check_unjoined(negated: Clause, clause: Clause) -> None:
    """Refuses "are not women with gout", where the "not" may cover both."""
    one, other = said(negated.piece.value), said(clause.piece.value)
    if negated.tense and not negated.terms:
        raise two_readings(f"not {one}", f"not both that and {other}")
    alike = {term.table for term in negated.terms} & {term.table for term in clause.terms}
    if alike and clause.verb.when == "state" and not clause.negated:
        raise two_readings(f"{other} but not {one}", "not both")


def _check_joined(last: Clause, clause: Clause) -> None:
    """Refuses "not X and Y", unless Y plainly starts afresh."""
    word, may_reach = clause.conjunction, last.negated and not clause.negated
    if word == "nor" and not may_reach:
        raise Unclear("Could not place 'nor'.", "Write 'neither X nor Y'.")
    own = clause.words.all("aux") or clause.words.all("who") or not clause.terms
    afresh = own or word in ("but", "nor") or (word == "and" and not last.tense and not clause.is_bare)
    if may_reach and not afresh:
        one, other = said(last.piece.value), said(clause.piece.value)
        link = next(piece for piece in clause.words if piece.kind == "link")
        ways = [(link.span, "but")], [(link.span, "nor")]
        raise two_readings(f"not {one}, {word or 'and'} {other}", f"neither {one} nor {other}", *ways)


def meaning_of(statement: list[Clause], excludes: bool = False) -> Test:
    """A "but" joins more loosely than "and" and "or"."""
    runs: list[list[Clause]] = []
    for clause in statement:
        if not runs or clause.link.endswith("but"):
            runs.append([])
        runs[-1].append(clause)
    return combine("all", [_joined(run, excludes) for run in runs])


def _joined(run: list[Clause], excludes: bool) -> Test:
    items = [replace(one.piece, value=negate(one.test()) if one.link.endswith("nor") else one.test()) for one in run]
    links = [one.link.replace("nor", "and") for one in run[1:]]
    for item, link in zip(items, links, strict=False):
        mixed = is_op(item.value, {"and": "any", "or": "all"}.get(link, "")) and item.text[0] != "("
        if mixed and run[1].words.all("not") and not run[1].tense:  # "X or Y and not Z"
            raise two_readings(f"({item.text}) {link} …", "the last of them alone", [(item.span, f"({item.text})")])
    return joined(items, links, "or" if excludes else "and" if set(links) == {","} else None)


def tests_of(found: list[Clause], excludes: bool = False) -> list[Test]:
    """What must all hold."""
    return [test for run in statements(found, excludes) for test in operands(meaning_of(run, excludes), "all")]
