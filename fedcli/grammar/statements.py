"""Groups clauses into statements, and gives each date its clause. Whatever has two readings is refused."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from fedcli.grammar.inspection import has_age, terms_in
from fedcli.grammar.logic import GROUPING, combine, is_op, join, mixed, negate, operands, two_readings, with_terms
from fedcli.grammar.syntax import Clause, Dates, Logic, Remark, Term, Test, Trait, said
from specs.errors import NotUnderstood
from specs.language.model import CALENDAR

_NEGATION = "Put what they do have first ('take Y but do not have X'), or repeat the 'not'."


@dataclass
class Assertion:
    """Clauses that conjunctions join. All of a question's statements must hold."""

    clauses: list[Clause]

    @property
    def main(self) -> bool:
        return self.clauses[0].finite and not self.clauses[0].relative

    @property
    def test(self) -> Test:
        runs: list[list[Clause]] = []
        for clause in self.clauses:
            if not runs or clause.link.endswith("but"):
                runs.append([])
            runs[-1].append(clause)
        return combine("all", [join([one.test for one in run], [one.link for one in run[1:]]) for run in runs])

    def change(self, terms: Sequence[Term], **changes: Any) -> None:
        self.clauses = [replace(one, test=with_terms(one.test, only=terms, **changes)) for one in self.clauses]

    def on_dates(self, dates: Dates, only_last: bool = False) -> None:
        for n, clause in enumerate(self.clauses):
            if terms_in(clause.test) and (not only_last or n == len(self.clauses) - 1):
                if any(term.dates or term.history for term in terms_in(clause.test)):
                    raise unplaced(dates, f"Give {said(clause.test)} one range of dates, without 'history of'.")
                self.clauses[n] = replace(clause, test=with_terms(clause.test, dates=dates))


def conjuncts(found: Sequence[Assertion]) -> list[Test]:
    return [one for statement in found for one in operands(statement.test, "all")]


def unplaced(dates: Dates, mend: str) -> NotUnderstood:
    return NotUnderstood(f"Could not tell what '{dates.said}' applies to.", mend)


def statements(remarks: Sequence[Remark]) -> tuple[list[Assertion], list[Dates]]:
    """A date goes with the clause just before it. Those that follow no clause about records are returned."""
    found: list[Assertion] = []
    loose: list[Dates] = []
    before: Remark | None = None
    for remark in remarks:
        if isinstance(remark, Dates):
            if isinstance(before, Clause) and terms_in(before.test) and not before.subject:
                _date_last(found[-1], remark)
            elif isinstance(before, Clause) and before.finite and has_age(before.test) and len(found) > 1:
                raise unplaced(remark, "Ages go with records: 'How many patients over 65 had X in 2022?'")
            else:
                loose.append(remark)
        elif isinstance(remark, Clause):
            _add(found, remark)
        before = remark
    return found, loose


def place_dates(found: Sequence[Assertion], loose: Sequence[Dates]) -> Dates | None:
    """Gives a loose date to the only records that it can mean, or returns it if the question names none."""
    if not loose:
        return None
    about = foremost([statement for statement in found if terms_in(statement.test)])
    if len(loose) > 1 or len(about) > 1:
        raise unplaced(loose[-1], "Put each date right after what it applies to: 'patients with X had Y in 2022'.")
    if not about:
        return loose[0]
    about[0].on_dates(loose[0])
    return None


def foremost(found: Sequence[Assertion]) -> list[Assertion]:
    """What the question is most about: the main verb's clauses, or else those after the noun ("on aspirin")."""
    later = [statement for statement in found if not statement.clauses[0].subject]
    return [statement for statement in found if statement.main] or later or list(found)


def ages_are_latest(found: Sequence[Assertion], by: Sequence[str]) -> bool:
    """Whether ages are asked about in the present tense, with no dates to take them on."""
    tests = conjuncts(found)
    about = [statement for statement in found if terms_in(statement.test)] or found
    verbs = [clause for one in [one for one in about if one.main] or about for clause in one.clauses]
    verbs += [clause for one in found if one.main for clause in one.clauses if has_age(clause.test)]
    timed = any(term.dates or term.first for term in terms_in(*tests)) or set(by) & set(CALENDAR)
    return (has_age(*tests) or "age" in by) and not timed and not any(clause.past for clause in verbs)


def denominator(found: Sequence[Assertion], loose: Sequence[Dates]) -> tuple[list[Test], Dates | None]:
    """A date after "with X" is the period; after "diagnosed with X" it could be the diagnosis's."""
    periods = list(loose)
    for clause in (clause for statement in found for clause in statement.clauses):
        for dates in {term.dates for term in terms_in(clause.test) if term.dates}:
            if clause.verb not in ("with", "without") or clause.noun:
                raise unplaced(dates, "Put the period first: 'In 2022, … among patients with X'.")
            periods.append(dates)
    if len(periods) > 1:
        raise unplaced(periods[-1], "Give one period.")
    return [with_terms(test, dates=None) for test in conjuncts(found)], next(iter(periods), None)


def described(found: list[Assertion], loose: list[Dates]) -> tuple[list[Test], Dates | None]:
    """The denominator of a question that names no event for a history to precede."""
    tests, period = denominator(found, loose)
    if len(terms_in(*tests)) > 1 and any(term.history for term in terms_in(*tests)):
        raise NotUnderstood("Could not tell which event the history comes before.", "Write 'with X' for any order.")
    return tests, period


def _date_last(statement: Assertion, dates: Dates) -> None:
    *earlier, last = statement.clauses
    if undated := [term for clause in earlier for term in terms_in(clause.test) if not term.dates]:
        raise two_readings(
            f"only {said(last.test)} {dates.said}",
            f"{said(undated[0])} {dates.said} too",
            "Give each part its own dates, or move the undated part forward: 'patients with X had Y in 2022'.",
        )
    statement.on_dates(dates, only_last=True)


def _add(found: list[Assertion], clause: Clause) -> None:
    last = found[-1].clauses[-1] if found else None
    if not last or last.subject:
        if clause.link.strip(", ") not in ("", "and", "but") or (clause.link.strip(", ") and not last):
            raise NotUnderstood(f"Could not place '{clause.link}' before {said(clause.test)}.", GROUPING)
        found.append(Assertion([clause]))
    elif clause.link and not (clause.link == "," and _starts_afresh(found[-1], clause)):
        if has_age(clause.test) and not clause.age_marked and any(term.result for term in terms_in(last.test)):
            _check_not_a_value(last, clause)
        _check_negation(last, clause)
        _check_grouping(found, clause)
        nor = clause.link.endswith("nor")
        found[-1].clauses.append(replace(clause, link="and", test=negate(clause.test)) if nor else clause)
    else:
        _check_attachment(found[-1], clause)
        found.append(Assertion([clause]))


def _starts_afresh(statement: Assertion, clause: Clause) -> bool:
    """After a comma, only a second finite verb continues a list: "have X, take Y and are over 65"."""
    return clause.relative or not (clause.finite and statement.clauses[0].finite)


def _check_grouping(found: list[Assertion], clause: Clause) -> None:
    """Only a verb of its own sets a clause apart from the list before it: not so in "X or Y and not Z"."""
    opening, last = found[-1].clauses[0], found[-1].clauses[-1]
    other = {"and": "any", "or": "all"}.get(clause.link, "")
    if isinstance(last.test, Logic) and last.test.op == other and not (clause.verb or clause.helped):
        links = ["or" if other == "any" else "and"] * (len(last.test.parts) - 1)
        raise mixed([*last.test.parts, clause.test], [*links, clause.link])
    if opening.link == "," and len(found) > 1 and clause.link.endswith("or") and terms_in(opening.test, clause.test):
        tests = [found[-2].test, found[-1].test, clause.test]
        raise two_readings(said(combine("any", tests)), said(combine("all", [tests[0], combine("any", tests[1:])])))


def _check_negation(last: Clause, clause: Clause) -> None:
    negative, word = is_op(last.test, "not"), clause.link.strip(", ")
    if word == "nor" and (not negative or is_op(clause.test, "not")):
        raise NotUnderstood("Could not place 'nor'.", "Write 'neither X nor Y'.")
    own_verb = clause.helped or clause.relative or (word == "and" and last.verb == "without")
    if negative and word in ("and", "or", "") and not own_verb and not is_op(clause.test, "not"):
        inner = f"{said(last.test).removeprefix('not ')} {word or 'and'} {said(clause.test)}"
        raise two_readings(f"(not {inner.replace(f' {word} ', f') {word} ', 1)}", f"not ({inner})", _NEGATION)


def _check_not_a_value(last: Clause, clause: Clause) -> None:
    """Straight after a term, "over 10" may be a result or a length of time."""
    if terms_in(last.test):
        raise NotUnderstood(
            f"Could not tell that the number after {said(terms_in(last.test)[-1])} is meant as an age.",
            "Write 'aged over 65' or 'over 65 years old', or put the age first: 'patients over 65 with …'.",
        )


def _check_attachment(statement: Assertion, clause: Clause) -> None:
    """A bare "with" or "on" may describe the people, or the record before it: "had a stroke on warfarin"."""
    last = statement.clauses[-1]
    if last.helped and is_op(last.test, "not") and not terms_in(last.test) and (clause.relative or not clause.finite):
        whole = f"not ({said(last.test).removeprefix('not ')} and {said(clause.test)})"
        raise two_readings(f"({said(last.test)}) and {said(clause.test)}", whole, _NEGATION)
    if clause.finite or clause.relative or not terms_in(statement.test):
        return
    if has_age(clause.test) and not clause.age_marked:
        _check_not_a_value(last, clause)
    either = is_op(statement.test, "any") and (clause.verb == "with" or len(statement.clauses) > 1)
    stay = any(term.table in ("visit", "death") for term in terms_in(last.test))
    history = bool(terms_in(clause.test)) and all(term.history for term in terms_in(clause.test))
    during = last.finite and not isinstance(clause.test, Trait) and clause.verb != "without"
    if either or (not history and (during or (stay and terms_in(clause.test)))):
        raise two_readings(
            f"{said(clause.test)} describes the people",
            f"it describes only {said(terms_in(statement.test)[-1])}",
            "For the first, join the parts with 'and'. For the second, write 'while taking', 'before' or 'after'.",
        )
