"""Cuts the pieces into clauses, each about one term or trait, and joins clauses into statements."""

import re
from dataclasses import dataclass, field, replace

from fedcli.grammar.lexicon import ANY_TABLE, Sense, sense
from fedcli.grammar.logic import combine, each_term, is_op, negate, terms_in, with_terms
from fedcli.grammar.mentions import applied
from fedcli.grammar.pieces import Match, Piece, Unclear, two_readings, unplaced
from fedcli.grammar.quantities import repeated, unit_of
from fedcli.grammar.sentences import said
from fedcli.grammar.syntax import Dates, Logic, Term, Test, Tie, Trait
from fedcli.grammar.term_lists import joined

_BOUNDARIES = ("ask", "people", "among", "prep", "stop", "excluding", "tied", "regarding")
_OWN = ("link", "who", "aux", "not", "without", "verb", "mark", "dates", "window", "pair")
_PASSED = ("link", "who", "aux", "dates", "window", *_BOUNDARIES)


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
                test = each_term(test, lambda term, word=word: _once(term, word))  # type: ignore[misc]
        test = with_terms(test, tie=self.tie) if self.tie else test
        return self._negative(test) if self.negated else test

    def _when(self) -> str:
        when, tense = self.verb.when, self.tense
        if "future" in self.words.all("aux"):
            return when if when in ("new", "stop") else "later"
        had = (
            any(word.text in ("had", "having") for word in self.words)
            and len(self.words.all("aux") + self.words.all("verb")) > 1
        )
        if had and when in ("given", "ever") and all(term.table in ("drug", "procedure") for term in self.terms):
            return "prior"  # "had received"
        if when == "given":
            return "now" if tense == "present" else "ever"
        over = tense == "perfect" or self.formerly or any(word.text == "did" for word in self.words)
        happened = (when == "state" and tense in ("past", "perfect")) or (when == "now" and over)
        return "ever" if happened or (when == "now" and "never" in (word.text for word in self.words)) else when

    def _negative(self, test: Test) -> Test:
        if len(self.words.all("not") + self.words.all("without")) > 1 or is_op(test, "not"):
            raise Unclear("Could not place a double negative.", "Say it with one 'not'.")
        if isinstance(test, Trait) and test.key == "age" and "eq" in test.value:
            raise unplaced(self.piece, "Write 'under' or 'over'.")
        if any(term.lasted for term in terms_in(test)):
            raise two_readings(
                "none in that time", "not for so long", [(r"\bfor (at least |more than |over )?", "in the past ")]
            )
        if (
            isinstance(test, Logic)
            and test.op == "all"
            and " and " in self.piece.text
            and self.piece.text[:4] != "both"
        ):
            either, both = (f"{word}{said(Logic(op, test.parts))}" for word, op in (("", "any"), ("both ", "all")))  # type: ignore[arg-type]
            raise two_readings(
                f"none of {either}", f"not {both}", [(self.piece.span, either)], [(self.piece.span, both)]
            )
        never = any(word.text.startswith(("never", "at no")) for word in self.words) and not self.tie
        return negate(each_term(test, lambda term: replace(term, when="lifetime") if never else term))


def is_test(term: Term) -> bool:
    """Whether it names a test, and no result of it."""
    return term.table == "measurement" and not term.result


def _once(term: Term, word: Piece) -> Term:
    if getattr(term, word.kind):
        raise unplaced(word, f"Give {said(term)} one span of time.", "")
    return replace(term, **{word.kind: word.value})


def clauses_in(pieces: list[Piece]) -> tuple[list[Clause], Match, Match]:
    """The clauses; the dates and windows that follow none; and the words after the last."""
    found: list[Clause] = []
    loose, lead = Match(), Match()
    for piece, following in zip(pieces, [*pieces[1:], None], strict=False):
        if piece.kind in ("term", "fact"):
            cut = max((n + 1 for n, word in enumerate(lead) if word.kind in _BOUNDARIES), default=0)
            loose += [word for word in lead[:cut] if word.kind in ("dates", "window")]
            found.append(_clause(piece, Match(lead[:cut]), Match(lead[cut:]), found))
            found[-1].subject = found[-1].is_bare and bool(following and following.kind in ("people", "fact"))
            if following and following.kind == "fact":  # in "ED visits men vs women", visits are counted
                things = [term for term in found[-1].terms if term.counted != "persons"]
                found[-1].subject &= not any(one.counted or one.table == "visit" or is_test(one) for one in things)
                found[-1].subject &= (
                    not set(found[-1].opening.all("ask")) & {"incidence", "prevalence", "risk", "rate"} or not things
                )
            lead = Match()
        elif found and not lead and _trails(piece, following) and (found[-1].terms or piece.kind == "mark"):
            lasts = (
                piece.kind == "dates"
                and piece.text.startswith("for ")
                and piece.value.back
                and found[-1].verb.when == "now"
            )
            found[-1].after.append(replace(piece, kind="lasted", value=piece.value.back) if lasts else piece)
        elif piece.kind in ("dates", "window") and not (
            following
            and (
                {"who", "aux"} & {word.kind for word in lead if word.kind != "link"}
                if len(lead) < 3
                else lead[-1].kind in ("who", "aux")
            )
        ):
            loose.append(piece)
        elif piece.kind in (*_BOUNDARIES, *_OWN):
            lead.append(piece)
        else:
            raise unplaced(piece, _HINTS.get(piece.kind, ""), *[""] * (piece.kind not in ("limit", "amount", "span")))
    _zone(found)
    return (
        found,
        Match([*loose, *(one for one in lead if one.kind == "dates")]),
        Match(one for one in lead if one.kind != "dates"),
    )


_HINTS = {
    "limit": "Write 'aged over 65', 'HbA1c over 7%', 'at least 2 visits' or 'within 90 days of'.",
    "amount": "Write 'aged 65', 'at least 2 visits', or a test with > or <.",
    "span": "Write 'in the past 90 days', 'within 90 days of starting X' or 'for at least 90 days'.",
    "only": "Say what is left out, with 'but not'.",
}


def _trails(piece: Piece, following: Piece | None) -> bool:
    if piece.kind == "mark":
        ahead = following and following.kind in ("verb", "aux", "not", "mark", "people", "ask")
        return not ahead and (
            sense(piece.value).when in ("now", "lifetime", "prior", "recent") or piece.text == "for first time"
        )
    return piece.kind in ("dates", "window", "lasted") or (piece.kind == "limit" and unit_of(piece.value) == "times")


def _clause(piece: Piece, opening: Match, words: Match, before: list[Clause]) -> Clause:
    if opening and opening[-1].text == "in" and opening[-2:-1] and opening[-2].kind in ("aux", "not"):  # "are in X"
        start = max((n + 1 for n, word in enumerate(opening[:-1]) if word.kind in _BOUNDARIES), default=0)
        opening, words = Match(opening[:start]), Match([*opening[start:-1], *words])
    for word, following in zip(opening, [*opening[1:], piece], strict=False):
        if word.kind == "mark" and following.kind == "people" and following.value:  # "new users of"
            words.insert(0, word)
        elif word.kind not in _PASSED and not (word.kind == "mark" and sense(word.value).when in ("now", "active")):
            raise unplaced(word, "", "")
    if len({sense(verb).when for verb in words.all("verb")} - {"state", "now", "ever", "given"}) > 1:
        raise unplaced(Match(words).make("")[0], "Use one verb.")
    clause, last = Clause(piece, words, opening), before[-1] if before else None
    if last and last.terms and clause.terms and not (opening or words or last.after):
        persons = all(term.counted == "persons" for term in last.terms) and clause.terms[0].counted == "persons"
        if not (persons or clause.terms[0].result or clause.terms[0].counted == "rate"):
            whole = Match([last.piece, piece]).make("")[0]
            links = ("on",) if clause.terms[0].table == "drug" else ("with", "and")
            ways = [f"{piece.text} while on {last.piece.text}"] * (
                last.terms[0].table == "drug" != clause.terms[0].table and not last.negated
            )
            raise unplaced(
                whole,
                "Put a word between two terms.",
                *ways,
                *(f"{last.piece.text} {link} {piece.text}" for link in links),
            )
    return clause


def _zone(found: list[Clause]) -> None:
    zone = "front" if any(clause.opening.all("ask") for clause in found) else "head"
    for n, clause in enumerate(found):
        opening = clause.opening
        for before, word in zip([None, *opening], opening, strict=False):
            if word.kind in ("ask", "excluding", "regarding"):
                zone = "excluded" if word.kind == "excluding" else "head"
            elif word.kind == "among" or (
                word.kind == "prep" and not (before and before.kind == "ask" and word.value != "in")
            ):
                last = found[n - 1].terms[:1] if n else []
                caused = word.value == "for" and last and last[0].table == "death" and not last[0].counted
                owned = word.value in ("of", "at") and n and not (last and last[0].counted == "rate")
                if (caused or owned) and not (
                    any(one.kind == "ask" for one in opening[: opening.index(word)])
                    or (before and owned)
                    or opening.all("people")
                    or clause.piece.kind == "fact"
                ):
                    raise unplaced(
                        Match([word, clause.piece]).make("")[0],
                        "Records show no causes.",
                        f"and had {clause.piece.text}",
                    )
                zone = "head" if before and before.text.startswith(("trend", "season", "chang")) else "among"
        last = found[n - 1] if n else None
        listed = clause.link.strip(", ") or (clause.link and last and last.tense)
        if clause.tense and not (listed or clause.words.all("who") or opening.all("tied")):
            if (
                last
                and last.zone == "main"
                and last.terms
                and last.words.all("aux")
                and clause.words.all("aux")
                and opening.all("people")
                and not opening.all("ask")
            ):
                raise Unclear(
                    f"Could not tell how '{last.piece.text}' and '{clause.piece.text}' are joined.",
                    "Join them with 'and', 'after' or 'while'.",
                )
            for earlier in found[:n]:  # "patients started on X had Y"
                earlier.zone = "head" if earlier.zone == "main" else earlier.zone
            zone = "main"
        clause.zone = "anchor" if opening and opening.all("tied") else zone


def is_plural(clause: Clause) -> bool:
    """Whether it names events or records, as "strokes" does, and not people or an illness."""
    term, text = next(iter(clause.terms), None), clause.piece.text
    if not term or term.counted == "persons" or clause.subject:
        return False
    many = (
        re.search(r"\w[^\Wsui]s\b(?! ?\(?\w?\d)", text)
        and not term.meaning.name.endswith(("s", "coded)"))
        and term.course not in ("lasting", "taken")
    )
    return bool(many or (term.counted in ("records", "cases") and re.search(r"[^i]s\b", text)))


def tied(found: list[Clause]) -> tuple[list[Clause], list[tuple[Clause | None, Tie]]]:
    """The clauses that are no anchors, and each tie with the clause that it follows."""
    kept: list[Clause] = []
    ties: list[tuple[Clause | None, Tie]] = []
    for clause in found:
        host = kept[-1] if kept and not clause.opening.all("link") else None
        plural = host and host.is_bare and is_plural(host)  # "strokes on warfarin"
        happened = (
            host and (plural or host.tense in ("past", "perfect")) and all(one.course != "taken" for one in host.terms)
        )
        while_on = happened and host and host.terms and clause.verb.when == "now" and len(clause.words) == 1
        if clause.zone == "anchor" or (while_on and not clause.opening):
            tie = clause.opening.one("tied", Tie("while"))
            if tie.how == "while" and host and clause.after.all("dates"):
                host.after, clause.after = Match([*host.after, *clause.after]), Match()
            ties.append((host, replace(tie, anchor=_anchor(clause, tie), span=clause.piece.span)))
        else:
            kept.append(clause)
        windows = [word for word in (*clause.words, *clause.after) if word.kind == "window"]
        ties += [(kept[-1] if kept else None, replace(word.value, span=word.span)) for word in windows]
    return kept, ties


def _anchor(clause: Clause, tie: Tie) -> Test:
    test = clause.test()
    if isinstance(test, Trait) and test.key == "age" and "eq" in test.value and tie.how in ("before", "after"):
        return Trait("age", {"lt" if tie.how == "before" else "gt": test.value["eq"]})
    if tie.how != "while" and (clause.negated or not clause.terms):
        raise unplaced(clause.piece, "Name an event to count from.")
    return test


def statements(found: list[Clause], excludes: bool = False) -> list[list[Clause]]:
    """Runs of clauses that conjunctions join. All of a question's statements must hold."""
    runs: list[list[Clause]] = []
    for clause in found:
        last, word = runs[-1][-1] if runs else None, clause.link.strip(", ")
        if (
            word == "or"
            and last
            and not clause.terms
            and (clause.subject or (last.terms and getattr(clause.piece.value, "word", "")))
        ):
            raise Unclear(
                f"Could not tell what the 'or' before '{clause.piece.text}' joins.", "Ask about each in turn."
            )
        if (
            last
            and not clause.opening
            and (word or (clause.link and (excludes or last.verb == clause.verb != Sense())))
        ):
            if clause.is_bare and clause.terms and not last.is_bare:  # it shares the verb
                shared = [one for one in last.words if one.kind in ("aux", "verb") and _can_follow(one, clause)]
                clause.words = Match([*clause.words, *shared]) if not last.negated else clause.words
            if clause.link == ", or" and runs[-1][0].link == "," and len(runs) > 1 and runs[-2][-1].terms:
                raise two_readings("any of the whole list", f"{runs[-2][-1].piece.text}, and any of the rest")
            _check_negation(last, clause)
            runs[-1].append(clause)
        elif word in ("or", "nor") or "or" in clause.opening.all("link"):
            raise Unclear(
                f"Could not tell what the 'or' before '{clause.piece.text}' joins.", "Ask about each in turn."
            )
        else:
            if last and last.negated and last.tense and not last.terms and not clause.tense and not clause.opening:
                raise two_readings(f"not {said(last.piece.value)}", f"not both that and {said(clause.piece.value)}")
            if (
                last
                and last.negated
                and clause.verb.when == "state"
                and not (clause.opening or clause.tense or clause.negated)
                and {one.table for one in last.terms} & {one.table for one in clause.terms}
            ):
                raise two_readings(f"{said(clause.piece.value)} but not {said(last.piece.value)}", "not both")
            runs.append([clause])
    return runs


def _can_follow(word: Piece, clause: Clause) -> bool:
    return word.kind == "aux" or clause.terms[0].table in sense(word.value).tables


def _check_negation(last: Clause, clause: Clause) -> None:
    word = clause.link.strip(", ")
    if word == "nor" and not (last.negated and not clause.negated):
        raise Unclear("Could not place 'nor'.", "Write 'neither X nor Y'.")
    own = clause.words.all("aux") or clause.words.all("who") or not clause.terms
    if (
        last.negated
        and not clause.negated
        and word not in ("but", "nor")
        and not (own or (word == "and" and not last.tense and not clause.is_bare))
    ):
        one, other = said(last.piece.value), said(clause.piece.value)
        link = next(piece for piece in clause.words if piece.kind == "link")
        raise two_readings(
            f"not {one}, {word or 'and'} {other}",
            f"neither {one} nor {other}",
            [(link.span, "but")],
            [(link.span, "nor")],
        )


def meaning_of(statement: list[Clause], excludes: bool = False) -> Test:
    """ "But" joins more loosely than "and" and "or"."""
    runs: list[list[Clause]] = []
    for clause in statement:
        runs += [[]] * (not runs or clause.link.endswith("but"))
        runs[-1].append(clause)
    parts = []
    for run in runs:
        items = [
            replace(one.piece, value=negate(one.test()) if one.link.endswith("nor") else one.test()) for one in run
        ]
        links = [one.link.replace("nor", "and") for one in run[1:]]
        for item, link in zip(items, links, strict=False):
            if (
                is_op(item.value, {"and": "any", "or": "all"}.get(link, ""))
                and item.text[0] != "("
                and run[1].words.all("not")
                and not run[1].tense
            ):
                raise two_readings(f"({item.text}) {link} …", "the last of them alone", [(item.span, f"({item.text})")])
        parts.append(joined(items, links, "or" if excludes else "and" if set(links) == {","} else None))
    return combine("all", parts)


def dates_of(clause: Clause) -> Dates | None:
    return next(iter(clause.after.all("dates")), None)
