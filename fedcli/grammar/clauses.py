"""Cuts the pieces into clauses, each about one term or trait, and finds the events that they are tied to."""

import re
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import zip_longest

from fedcli.grammar.lexicon import ANY_TABLE, Sense, sense
from fedcli.grammar.logic import each_term, is_op, negate, operands, terms_in, with_terms
from fedcli.grammar.mentions import applied
from fedcli.grammar.pieces import Match, Piece, Unclear, two_readings, unplaced
from fedcli.grammar.quantities import repeated, unit_of
from fedcli.grammar.sentences import said
from fedcli.grammar.syntax import Logic, Term, Test, Tie, Trait

_BOUNDARIES = ("ask", "people", "among", "prep", "stop", "excluding", "tied", "regarding")
_OWN = ("link", "who", "aux", "not", "without", "verb", "mark", "dates", "window", "pair")
_PASSED = ("link", "who", "aux", "dates", "window", *_BOUNDARIES)
_HINTS = {
    "limit": "Write 'aged over 65', 'HbA1c over 7%', 'at least 2 visits' or 'within 90 days of'.",
    "amount": "Write 'aged 65', 'at least 2 visits', or a test with > or <.",
    "span": "Write 'in the past 90 days', 'within 90 days of starting X' or 'for at least 90 days'.",
    "only": "Say what is left out, with 'but not'.",
}


@dataclass
class Clause:
    """One thing said of the people: "who do not take insulin"."""

    piece: Piece
    words: Match  # its own, before the term
    opening: Match  # those before its own, up to the last boundary: "among patients"
    # front: before what is asked; head: straight after it; main: from the main verb on; among; excluded; anchor
    zone: str = ""
    after: Match = field(default_factory=Match)  # dates and the like
    tie: Tie | None = None
    formerly: bool = False  # "were on X", where the question is about now
    subject: bool = False  # it stands before the noun: "diabetic women"

    @property
    def link(self) -> str:
        return " ".join(self.words.all("link"))

    @property
    def conjunction(self) -> str:
        return self.link.strip(", ")

    @property
    def verb(self) -> Sense:
        verbs = list(map(sense, self.words.all("verb")))
        return next((one for one in reversed(verbs) if one.when != "state"), verbs[-1] if verbs else Sense())

    @property
    def negated(self) -> bool:
        return bool(self.words.all("not") or self.words.all("without"))

    @property
    def is_bare(self) -> bool:
        return all(word.kind in ("link", "mark") for word in self.words)

    @property
    def tense(self) -> str:
        """Empty if it has no verb that could be the main one."""
        helpers, verb = self.words.all("aux"), self.verb
        if "future" in helpers or not helpers:
            return "past" if helpers else verb.tense
        participle = verb.when not in ("state", "now") and verb.tense != "present"
        if helpers[0] == "present" and (participle or {"past", "perfect"} & set(helpers)):
            return "perfect"
        return {"be": "present"}.get(helpers[0], helpers[0])

    @property
    def terms(self) -> list[Term]:
        return terms_in(self.piece.value)

    @property
    def qualified(self) -> list[Term]:
        """Its terms, with all that its other words say of them."""
        return terms_in(self.test())

    @property
    def stands_alone(self) -> bool:
        """Whether it has no verb, and no noun after it: "stroke", but not "stroke patients"."""
        return self.is_bare and not self.subject

    @property
    def names_tests(self) -> bool:
        return bool(self.terms) and all(map(is_test, self.terms))

    def test(self) -> Test:
        test: Test = self.piece.value
        for word in (*self.after, *reversed(self.words)):
            if word.kind == "mark" and self.terms:
                test = applied(sense(word.value), test, word)
        if verbs := [word for word in self.words if word.kind == "verb"]:
            test = applied(self.verb._replace(when=self._when()), test, verbs[-1])
        test = applied(Sense(ANY_TABLE, self._when()), test, self.piece)
        for word in (*self.words, *self.after):
            if word.kind in ("dates", "lasted", "limit") and not self.terms:
                raise unplaced(word, "Put it straight after a diagnosis, a drug or a test.", "")
            if word.kind == "limit":
                test = repeated(with_terms(test, counted="records") if self._when() == "recorded" else test, word)
            elif word.kind in ("dates", "lasted"):
                test = each_term(test, partial(_once, word=word))
        test = with_terms(test, tie=self.tie) if self.tie else test
        return self._negative(test) if self.negated else test

    def _when(self) -> str:
        when, tense = self.verb.when, self.tense
        if "future" in self.words.all("aux"):
            return when if when in ("new", "stop") else "later"
        texts = {word.text for word in self.words}
        had = texts & {"had", "having"} and len(self.words.all("aux") + self.words.all("verb")) > 1
        if had and when in ("given", "ever") and all(term.table in ("drug", "procedure") for term in self.terms):
            return "prior"  # "had received"
        if when == "given":
            return "now" if tense == "present" else "ever"
        over = tense == "perfect" or self.formerly or texts & {"did", "never"}
        return "ever" if (when == "state" and tense in ("past", "perfect")) or (when == "now" and over) else when

    def _negative(self, test: Test) -> Test:
        if len(self.words.all("not") + self.words.all("without")) > 1 or is_op(test, "not"):
            raise Unclear("Could not place a double negative.", "Say it with one 'not'.")
        if isinstance(test, Trait) and test.key == "age" and "eq" in test.value:
            raise unplaced(self.piece, "Write 'under' or 'over'.")
        if any(term.lasted for term in terms_in(test)):
            edit = [(r"\bfor (at least |more than |over )?", "in the past ")]
            raise two_readings("none in that time", "not for so long", edit)
        if is_op(test, "all") and " and " in self.piece.text and not self.piece.text.startswith("both"):
            either, both, span = said(Logic("any", operands(test, "all"))), f"both {said(test)}", self.piece.span
            raise two_readings(f"none of {either}", f"not {both}", [(span, either)], [(span, both)])
        never = any(word.text.startswith(("never", "at no")) for word in self.words) and not self.tie
        return negate(with_terms(test, when="lifetime") if never else test)


def is_test(term: Term) -> bool:
    """Whether it names a test, and no result of it."""
    return term.table == "measurement" and not term.result


def _once(term: Term, word: Piece) -> Term:
    if getattr(term, word.kind):
        raise unplaced(word, f"Give {said(term)} one span of time.", "")
    return replace(term, **{word.kind: word.value})


def first_with_terms(found: list[Clause]) -> Clause | None:
    return next((clause for clause in found if clause.terms), None)


def clauses_in(pieces: list[Piece]) -> tuple[list[Clause], Match, Match]:
    """The clauses; the dates and windows that follow none; and the words after the last."""
    found: list[Clause] = []
    loose, lead = Match(), Match()
    for piece, following in zip_longest(pieces, pieces[1:]):
        if piece.kind in ("term", "fact"):
            opening, words = _at_boundary(lead)
            loose += [word for word in opening if word.kind in ("dates", "window")]
            clause = _clause(piece, opening, words)
            if found and not (clause.opening or clause.words):
                _check_apart(found[-1], clause)
            clause.subject = _is_subject(clause, following)
            found.append(clause)
            lead = Match()
        elif found and not lead and _trails(piece, following) and (found[-1].terms or piece.kind == "mark"):
            back = piece.kind == "dates" and piece.text.startswith("for ") and piece.value.back
            lasts = back and found[-1].verb.when == "now"  # "on X for the past year"
            found[-1].after.append(replace(piece, kind="lasted", value=back) if lasts else piece)
        elif piece.kind in ("dates", "window"):
            begun = any(word.kind in ("who", "aux") for word in (lead if len(lead) < 3 else lead[-1:]))
            (lead if following and begun else loose).append(piece)  # "who in 2020 had X"
        elif piece.kind in (*_BOUNDARIES, *_OWN):
            lead.append(piece)
        else:
            instead = [] if piece.kind in ("limit", "amount", "span") else [""]
            raise unplaced(piece, _HINTS.get(piece.kind, ""), *instead)
    _zone(found)
    loose += [word for word in lead if word.kind == "dates"]
    return found, loose, Match(word for word in lead if word.kind != "dates")


def _at_boundary(words: list[Piece]) -> tuple[Match, Match]:
    """The words up to the last boundary, and those after it."""
    cut = max((n + 1 for n, word in enumerate(words) if word.kind in _BOUNDARIES), default=0)
    return Match(words[:cut]), Match(words[cut:])


def _is_subject(clause: Clause, following: Piece | None) -> bool:
    if not (clause.is_bare and following and following.kind in ("people", "fact")):
        return False
    things = [term for term in clause.terms if term.counted != "persons"]
    counted = any(one.counted or one.table == "visit" or is_test(one) for one in things)  # "ED visits men vs women"
    measured = things and set(clause.opening.all("ask")) & {"incidence", "prevalence", "risk", "rate"}
    return following.kind == "people" or not (counted or measured)


def _trails(piece: Piece, following: Piece | None) -> bool:
    if piece.kind == "mark":
        ahead = following and following.kind in ("verb", "aux", "not", "mark", "people", "ask")
        return not ahead and (
            sense(piece.value).when in ("now", "lifetime", "prior", "recent") or piece.text == "for first time"
        )
    return piece.kind in ("dates", "window", "lasted") or (piece.kind == "limit" and unit_of(piece.value) == "times")


def _clause(piece: Piece, opening: Match, words: Match) -> Clause:
    if len(opening) > 1 and opening[-1].text == "in" and opening[-2].kind in ("aux", "not"):  # "are in X"
        opening, verbs = _at_boundary(opening[:-1])
        words = Match([*verbs, *words])
    for word, following in zip(opening, [*opening[1:], piece], strict=False):
        if word.kind == "mark" and following.kind == "people" and following.value:  # "new users of"
            words.insert(0, word)
        elif word.kind not in _PASSED and not (word.kind == "mark" and sense(word.value).when in ("now", "active")):
            raise unplaced(word, "", "")
    if len({sense(verb).when for verb in words.all("verb")} - {"state", "now", "ever", "given"}) > 1:
        raise unplaced(words.make("")[0], "Use one verb.")
    return Clause(piece, words, opening)


def _check_apart(last: Clause, clause: Clause) -> None:
    """Refuses two terms with no word between them, unless both name people or the second is a result or a rate."""
    if last.after or not (last.terms and clause.terms):
        return
    term, one, other = clause.terms[0], last.piece.text, clause.piece.text
    if term.result or term.counted == "rate" or all(each.counted == "persons" for each in (*last.terms, term)):
        return
    ways = [f"{one} {link} {other}" for link in (["on"] if term.table == "drug" else ["with", "and"])]
    if last.terms[0].table == "drug" and term.table != "drug" and not last.negated:
        ways.insert(0, f"{other} while on {one}")
    raise unplaced(Match([last.piece, clause.piece]).make("")[0], "Put a word between two terms.", *ways)


def _zone(found: list[Clause]) -> None:
    zone = "front" if any(clause.opening.all("ask") for clause in found) else "head"
    for n, clause in enumerate(found):
        opening, last = clause.opening, found[n - 1] if n else None
        for before, word in zip([None, *opening], opening, strict=False):
            of_the_ask = before and before.kind == "ask" and word.value != "in"  # "prevalence of"
            if word.kind in ("ask", "excluding", "regarding"):
                zone = "excluded" if word.kind == "excluding" else "head"
            elif word.kind == "among" or (word.kind == "prep" and not of_the_ask):
                if last:
                    _check_cause(last, word, clause)
                zone = "head" if before and before.text.startswith(("trend", "season", "chang")) else "among"
        listed = clause.conjunction or (clause.link and last and last.tense)
        if clause.tense and not (listed or clause.words.all("who") or opening.all("tied")):
            follows_main = last and last.zone == "main" and last.terms and last.words.all("aux")
            if last and follows_main and clause.words.all("aux") and opening.all("people") and not opening.all("ask"):
                both = f"'{last.piece.text}' and '{clause.piece.text}'"
                raise Unclear(f"Could not tell how {both} are joined.", "Join them with 'and', 'after' or 'while'.")
            for earlier in found[:n]:  # "patients started on X had Y"
                earlier.zone = "head" if earlier.zone == "main" else earlier.zone
            zone = "main"
        clause.zone = "anchor" if opening.all("tied") else zone


def _check_cause(last: Clause, word: Piece, clause: Clause) -> None:
    """Refuses a word that makes one term the cause or owner of another: "died of stroke"."""
    before = Match(clause.opening[: clause.opening.index(word)])
    caused = word.value == "for" and any(term.table == "death" and not term.counted for term in last.terms[:1])
    owned = word.value in ("of", "at") and not before and not any(term.counted == "rate" for term in last.terms[:1])
    if (caused or owned) and not (before.all("ask") or clause.opening.all("people") or clause.piece.kind == "fact"):
        whole = Match([word, clause.piece]).make("")[0]
        raise unplaced(whole, "Records show no causes.", f"and had {clause.piece.text}")


def is_plural(clause: Clause) -> bool:
    """Whether it names events or records, as "strokes" does, and not people or an illness."""
    term, text = next(iter(clause.terms), None), clause.piece.text
    if not term or term.counted == "persons" or clause.subject:
        return False
    singular = term.meaning.name.endswith(("s", "coded)")) or term.course in ("lasting", "taken")
    many = not singular and re.search(r"\w[^\Wsui]s\b(?! ?\(?\w?\d)", text)
    return bool(many or (term.counted in ("records", "cases") and re.search(r"[^i]s\b", text)))


def tied(found: list[Clause]) -> tuple[list[Clause], list[tuple[Clause | None, Tie]]]:
    """The clauses that are no anchors, and each tie with the clause that it follows."""
    kept: list[Clause] = []
    ties: list[tuple[Clause | None, Tie]] = []
    for clause in found:
        host = kept[-1] if kept and not clause.opening.all("link") else None
        on = clause.verb.when == "now" and len(clause.words) == 1 and not clause.opening
        if clause.zone == "anchor" or (on and host and _is_event(host)):  # "strokes on warfarin"
            tie = clause.opening.one("tied", Tie("while"))
            if tie.how == "while" and host and clause.after.all("dates"):
                host.after, clause.after = Match([*host.after, *clause.after]), Match()
            ties.append((host, replace(tie, anchor=_anchor(clause, tie), span=clause.piece.span)))
        else:
            kept.append(clause)
        windows = [word for word in (*clause.words, *clause.after) if word.kind == "window"]
        ties += [(kept[-1] if kept else None, replace(word.value, span=word.span)) for word in windows]
    return kept, ties


def _is_event(clause: Clause) -> bool:
    happened = (clause.is_bare and is_plural(clause)) or clause.tense in ("past", "perfect")
    return happened and bool(clause.terms) and all(term.course != "taken" for term in clause.terms)


def _anchor(clause: Clause, tie: Tie) -> Test:
    test = clause.test()
    if isinstance(test, Trait) and test.key == "age" and "eq" in test.value and tie.how in ("before", "after"):
        return Trait("age", {"lt" if tie.how == "before" else "gt": test.value["eq"]})
    if tie.how != "while" and (clause.negated or not clause.terms):
        raise unplaced(clause.piece, "Name an event to count from.")
    return test
