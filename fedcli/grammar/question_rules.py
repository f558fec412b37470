"""The grammar's rules for what is asked, when, and by what. Each gives its part of a `Question`."""

import datetime
from dataclasses import replace
from typing import Any

from lark import Tree

from fedcli.grammar import dates, phrases
from fedcli.grammar.inspection import terms_in
from fedcli.grammar.logic import combine, two_readings, with_terms
from fedcli.grammar.people_rules import PeopleRules
from fedcli.grammar.phrases import Verb
from fedcli.grammar.syntax import After, By, ComparisonDesign, Dates, Duration, Order, Question, Test, Trait, said
from fedcli.grammar.term_rules import number, of, remarks_in, word
from fedcli.grammar.terms import Vocabulary
from specs.errors import NotUnderstood
from specs.language.dates import add_months

SHAPES = (
    "The nearest readings are 'How many women over 65 have X and take Y?', 'Prevalence of X in 2022 by sex', "
    "'What proportion of patients with X have Y?', 'Risk of X within 60 days of starting Y' and "
    "'Compare X with Y for Z'. For anything else, write a spec and use `fed run`."
)


class QuestionRules(PeopleRules):
    def __init__(self, vocabulary: Vocabulary, today: datetime.date) -> None:
        super().__init__(vocabulary)
        self._today = today

    def start(self, children: list[Any]) -> Question:
        question: Question = of(children, Question)[0]
        return replace(question, front=remarks_in(children) + question.front)

    def over_time(self, children: list[Any]) -> By:
        return By(((phrases.PERIODS | phrases.TRENDS)[children[-1]],), implied=children[-1].type == "TREND")

    def count(self, children: list[Any]) -> Question:
        return Question("count", remarks_in(children[:1]), front=remarks_in(children[1:]))

    def records(self, children: list[Any]) -> Question:
        what = self._things(children)
        for included in of(children, Test):
            if any(term.table != "visit" for term in terms_in(what)):
                raise NotUnderstood(f"Could not place {said(included)}: only a visit includes records.", SHAPES)
            what = with_terms(what, including=included)
        return Question("records", remarks_in(children), what)

    def trend(self, children: list[Any]) -> Question:
        return replace(self.records(children), head="trend")

    def included(self, children: list[Any]) -> Test:
        return self._things(children)

    def share(self, children: list[Any]) -> Question:
        return Question("share", remarks_in(children))

    def prevalence(self, children: list[Any]) -> Question:
        remarks = [dates.past(Duration(1, "y"))] * len(of(children, "CURRENT")) + remarks_in(children)
        kind: Any = "incidence" if of(children, "INCIDENCE") or of(children, "RATE") else "prevalence"
        if of(remarks, After) and (of(children, "SHARE") or of(children, "RATE")):
            kind = "risk" if of(children, "SHARE") or any(one.duration for one in of(remarks, After)) else kind
        return Question(kind, remarks, self._things(children), head=word(children, "RATE"))

    def risk(self, children: list[Any]) -> Question:
        horizon = [After(duration) for duration in of(children, Duration)]
        return Question("risk", [*horizon, *remarks_in(children)], self._things(children))

    def top(self, children: list[Any]) -> Question:
        name, limit = (word(children, "TERM"), number(children) if of(children, "NUMBER") else 10)
        listed = self._test(name, Verb()) if name else None
        return Question("top", remarks_in(children), listed, head=word(children, "CATEGORY"), limit=limit)

    def distribution(self, children: list[Any]) -> Question:
        if of(children, "AGE"):
            at = next(iter(of(children, After)), None)
            return Question("distribution", children[-1], head="age", at=at)
        head, tables = ("adherence", phrases.DRUG) if of(children, "ADHERENCE") else ("", phrases.MEASUREMENT)
        return Question("distribution", children[-1], self._test(word(children, "TERM"), Verb(tables)), head=head)

    def makeup(self, children: list[Any]) -> Question:
        by = [By((phrases.STRATA[name],)) for name in of(children, "STRATUM")] or of(remarks_in(children[:-1]), By)
        if not by and not of(children[-1], By):
            raise NotUnderstood("Could not tell what the breakdown is by.", "Write 'sex distribution of patients …'.")
        return Question("count", [*by, *children[-1]])

    def compare(self, children: list[Any]) -> Question:
        if (verb := word(children, "VERB")) not in ("", "with"):
            raise NotUnderstood(f"Could not place '{verb}' between two treatments.", "Write 'versus'.")
        remarks = [*map(After, of(children, Duration)), *remarks_in(children)]
        return Question("compare", remarks, self._things(children), arms=tuple(of(children, Test)))

    def arm(self, children: list[Any]) -> Test:
        verb = word(children, "VERB")
        if verb not in ("", "with") and not set(phrases.VERBS[verb].tables) <= set(phrases.GIVEN):
            raise NotUnderstood(f"Could not place '{verb}' before a treatment.", "Write 'new users of X'.")
        return combine("any", [self._treatment(name) for name in of(of(children, Tree)[0].children, "TERM")])

    def _treatment(self, name: str) -> Test:
        """A term of another kind is read too, so that its refusal can say what it is."""
        try:
            return self._test(name, Verb(phrases.TREATMENT))
        except NotUnderstood:
            return self._test(name, Verb())

    def design(self, children: list[Any]) -> ComparisonDesign:
        return ComparisonDesign(str(children[0]), phrases.DESIGNS[children[0]])

    topic = incidence = prevalence
    versus = compare
    front = line = follow_up = setting = people = subject = remarks = staticmethod(remarks_in)

    def day(self, children: list[Any]) -> Dates:
        return dates.named_days([str(token) for token in children])

    def during(self, children: list[Any]) -> Dates:
        return dates.either(of(children, Dates))

    def two_days(self, children: list[Any]) -> Dates:
        one, other = (days.said for days in of(children, Dates))
        mend = f"Write 'in {one} or {other}', 'had X in {one} and had X in {other}', or 'from {one} to {other}'."
        raise two_readings(f"in both {one} and {other}", "in either", mend)

    def recent(self, children: list[Any]) -> Dates:
        """The calendar's "last year" or "this month"."""
        which, unit = children[0].split()
        back = which == "last"
        if unit == "year":
            return dates.either([dates.named_days([str(self._today.year - back)])])
        day = add_months(self._today, -back)
        return dates.either([dates.named_days([list(phrases.MONTHS)[day.month - 1], str(day.year)])])

    def open_dates(self, children: list[Any]) -> Dates:
        opening, days = children
        start, end = {
            "SINCE": (days.start, None),
            "AFTER": (dates.moved(days.end, 1), None),
            "BEFORE": (None, dates.moved(days.start, -1)),
            "UNTIL": (None, days.end),
        }[opening.type]
        return Dates(f"{opening.type.lower()} {days.said}", start, end)

    def between(self, children: list[Any]) -> Dates:
        first, last = of(children, Dates)
        if str(first.start) > str(last.end):
            raise NotUnderstood(f"The dates run backwards, from {first.said} to {last.said}.", "Put the earlier first.")
        return Dates(f"from {first.said} to {last.said}", first.start, last.end)

    def past(self, children: list[Any]) -> Dates:
        return dates.past(children[0])

    def duration(self, children: list[Any]) -> Duration:
        if len(children) == 1 and children[0].endswith("s"):
            raise NotUnderstood(f"Could not place '{children[0]}'.", "Say how many.")
        return Duration(number(children) if len(children) > 1 else 1, phrases.UNITS[children[-1]])

    def window(self, children: list[Any]) -> After:
        return replace(children[1], duration=children[0]) if len(children) > 1 else After(children[0])

    def order(self, children: list[Any]) -> Order:
        return Order("while" if of(children, "WHILE") else "before", children[-1])

    def at_age(self, children: list[Any]) -> Order:
        word, op = ("before", "lt") if of(children, "BEFORE") else ("after", "gt")
        return Order(word, After(test=Trait("age", {op: children[-1]})))

    def after(self, children: list[Any]) -> Any:
        return children[1]

    def anchor(self, children: list[Any]) -> After:
        verb, trees = word(children, "VERB"), of(children, Tree)
        written = [str(one) for tree in trees for one in tree.scan_values(lambda one: one not in ("first", "initial"))]
        if len(written) == 1 and written[0] in phrases.KINDS and not verb:
            return After(tables=phrases.KINDS[written[0]])
        if verb == "without" or not (trees or phrases.VERBS[verb].first or verb == "diagnosed"):
            raise NotUnderstood(f"Could not place '{verb}'.", SHAPES)
        return After(test=self._things(children)) if trees else After(tables=phrases.VERBS[verb].tables)

    def stratum(self, children: list[Any]) -> By:
        name = phrases.STRATA.get(children[-1], str(children[-1]))
        step: Duration | None = next(iter(of(children, Duration)), None)
        if name not in ("month", *phrases.STRATA.values()) or (step and (name != "age" or step.unit != "y")):
            raise NotUnderstood(f"Could not place 'by {name}'.", "Use sex, age, race, ethnicity, year, month or code.")
        if step and not 5 <= step.number <= 50:
            raise NotUnderstood(f"Could not place age groups of {dates.spoken(step)}.", "Use 5 to 50 years.")
        return By((name,), step.number if step else None)

    def by(self, children: list[Any]) -> By:
        each = of(children, By)
        return By(tuple(one.strata[0] for one in each), next((one.age_step for one in each if one.age_step), None))
