"""One line of a trial's eligibility criteria, as criteria about an anchor date such as the day of screening."""

import copy
import datetime
import re
from dataclasses import replace

from fedcli.grammar import timing
from fedcli.grammar.clauses import Clause, clauses_in, tied
from fedcli.grammar.dates import past
from fedcli.grammar.draft import Data, Draft, one_age
from fedcli.grammar.heads import without_only
from fedcli.grammar.logic import each_term, is_op, leaves, operands, terms_in
from fedcli.grammar.pieces import Piece, Unclear, fold, unplaced
from fedcli.grammar.question import checked
from fedcli.grammar.scanning import scan
from fedcli.grammar.sentences import said
from fedcli.grammar.slots import Reader
from fedcli.grammar.statements import meaning_of, statements
from fedcli.grammar.syntax import Term, Trait
from fedcli.grammar.terms import Search, Vocabulary
from specs.errors import InvalidInput, NotUnderstood
from specs.language.load import parse

_ONE_EACH = "Give each part a line of its own."
_EACH_OR_ALL = "Could not tell whether each part excludes, or only all together."
_BULLET = re.compile(r"^(?:[-•*] ?|\(?\d\d?[.)] ?(?=\D))")
# Registries list "No prior stroke" as an exclusion, and mean that a stroke excludes.
REQUIREMENT = re.compile(
    r"^((patient|participant|subject)s? )?((with|has|have|who have) )?(no|never|neither)\b|\b(must|should)\b", re.I
)
TWO_FACED = "As an exclusion, it may say who is left out or who may stay."
# "3 months (90 days)" or "75 mmol/mol (9%)"
_SAID_AGAIN = re.compile(r"(\d ?[^\s\d()][^\s()]*) ?\([\d.]+ ?(?:%|days|[a-zµμ]+/[a-z]+)\)", re.I)
# A question can pass over these, but here they say more. The last is a footnote's mark.
_SAYS_MORE = re.compile(
    r"\b(needs?|wants?|living)\b(?! with)|, (together |along |combined )?with\b|(?<!10)(?<=\d)[²³]", re.I
)
_ONGOING = re.compile("dialysis|ventilation|(oxygen|replacement|maintenance) therapy", re.I)
_SELDOM_RECORDED = re.compile(r"\b(negative|normal|no|not|absent|healthy|menopause)\b", re.I)
_CAPITALS = {"drug": "D", "measurement": "M", "pressure": "M", "people": "W", "trait": "T", "mark": "H"}
_CAPITALS |= dict.fromkeys(("num", "year", "cmp", "onward", "lab", "normal", "times"), "N")
_ONE_PIECE = re.compile(r"(?<=between )N[N ]*(years )?and N|N to N|T (and|or|and/or) T")


def eligibility(
    line: str, draft: Draft, search: Search, as_of: datetime.date | None = None, excludes: bool = False
) -> list[Data]:
    """The criteria that all hold for one of whom the line is true. None looks past the anchor.

    The sets and variables that they name are added to `draft.definitions()`, and the defaults to `draft.choices`.
    A line that is refused adds nothing.
    """
    text = _SAID_AGAIN.sub(r"\1", _BULLET.sub("", checked(line)).rstrip(".;, ").replace(";", ","))
    if excludes and REQUIREMENT.search(text):
        raise Unclear(TWO_FACED, "Move it to the inclusions.")
    if (word := _SAYS_MORE.search(text)) and (excludes or word[0] != ", with"):
        raise Unclear(f"Could not place '{word[0]}'.")
    reader = Reader(Vocabulary(search), as_of or datetime.date.today(), criteria=True)
    runs = statements(_clauses(reader.pieces(text, excludes)), excludes)
    _check_reach(runs, excludes)
    tests = [
        each_term(test, lambda term: _ongoing(term, text))
        for run in runs
        for test in operands(meaning_of(run, excludes), "all")
    ]
    for leaf in leaves(*tests):
        _check_shown(leaf, text, excludes)
    if not tests:
        raise Unclear("The line names no criterion.")
    trial = copy.deepcopy(draft)
    where: list[Data] = trial.cohort("", [timing.on_a_day(test, "screening") for test in one_age(tests)])["where"]
    try:
        cohort = {"entry": "everyone", "where": where}
        parse({"version": 1, **trial.definitions(), "cohort": cohort, "analyses": [{"kind": "count"}]})
    except InvalidInput as error:
        raise Unclear(f"The line gives no valid criterion: {error.message}", error.suggestion) from None
    if excludes and len(tests) == 1 and is_op(tests[0], "not"):
        trial.choose(f"'{text}' excludes those who lack what it names, so every eligible patient has it.")
    vars(draft).update(vars(trial))
    return where


def _clauses(pieces: list[Piece]) -> list[Clause]:
    """Each with its own time. Any word that belongs to none is refused."""
    pieces = [piece for piece in pieces if piece.kind != "strata" and piece.value != "also"]
    pieces = fold(pieces, "link $", lambda comma: [] if comma[0].value == "," else None)
    found, loose, rest = clauses_in(without_only(pieces))
    found, ties = tied(found)
    stray = [word for word in rest if word.kind not in ("people", "stop", "mark")]
    stray += [word for one in found for word in one.opening if word.kind not in ("people", "stop", "link", "who")]
    if stray or loose:
        raise unplaced([*stray, *loose][0])
    for host, tie in ties:
        if not (host and host.terms and tie.how == "within" and tie.days) or tie.anchor or tie.tables:
            raise Unclear("A criterion has no order of events.", "Write 'X in the past 6 months'.")
        host.after.append(Piece("dates", past(tie.days), tie.span, ""))
    return found


def outline(line: str, search: Search) -> str:
    """The line in lower case, with a capital for each character of a piece that must not be cut, and _ for brackets.

    C: a condition or the like; P: pregnancy; D: a drug; M: a test; N: a number with its signs and units; W: people;
    T: a trait; H: a word such as "history of". It is empty if the line cannot be scanned.
    """
    try:
        pieces = scan(line.replace(";", ","), Vocabulary(search), criteria=True)
    except NotUnderstood:
        return ""
    shape = [letter.lower()[0] for letter in line]
    for piece in pieces:
        capital = _CAPITALS.get(piece.kind)
        if piece.kind == "term":
            table = "drug" if "vaccin" in piece.text else piece.value.table
            capital = "P" if piece.value.meaning.key == "pregnancy" else _CAPITALS.get(table, "C")
        if capital:
            shape[slice(*piece.span)] = capital * (piece.span[1] - piece.span[0])
    text = _ONE_PIECE.sub(lambda run: run[0][0] * len(run[0]), "".join(shape))
    for _ in range(3):  # the depth of brackets
        text = re.sub(r"[(\[][^()\[\]]*[)\]]", lambda run: "_" * len(run[0]), text)
    return "" if re.search(r"[()\[\]]", text) else text


def _check_reach(runs: list[list[Clause]], excludes: bool) -> None:
    """Refuses a time that may cover a list or only its end, and an exclusion's "and" that may mean either."""
    for run in runs:
        terms = [term for clause in run for term in clause.qualified]
        kinds = {(term.course == "lasting", term.table == "drug", term.when) for term in terms if term.dates}
        undated = any(not (term.dates or term.result) and term.course != "lasting" for term in terms)
        if len(kinds) > 1 or (undated and run[-1].after.all("dates")):
            raise Unclear("Could not tell how much of the line its time covers.", _ONE_EACH)
        parts = [part for part in operands(meaning_of(run, excludes), "all") if terms_in(part)]
        says_and = any(" and " in f" {clause.link} {clause.piece.text} " for clause in run)
        says_both = any(clause.piece.text.startswith("both") for clause in run)
        if excludes and len(parts) > 1 and says_and and not says_both:
            raise Unclear(_EACH_OR_ALL, "Write 'or', or 'both … and'.")
    if excludes and any(
        not (run[0].opening or run[0].words) and " or " in run[0].piece.text and run[0].terms for run in runs[1:]
    ):
        raise Unclear("Could not tell how far the line's 'or' reaches.", _ONE_EACH)
    lists = [run for run in runs[:-1] if len(run) > 1 and any(clause.terms for clause in run)]
    if any("or" in run[-1].link and not run[0].subject for run in lists):
        raise Unclear("Could not tell how far the line's 'or' reaches.", _ONE_EACH)
    if excludes and any(run[0].opening.all("link") or run[0].opening.all("stop") for run in runs[1:]):
        raise Unclear(_EACH_OR_ALL, _ONE_EACH)


def _ongoing(term: Term, text: str) -> Term:
    """Takes "dialysis" as being on it, and so too "current chemotherapy". An "acute stroke" is no old one."""
    if term.course == "landmark" and term.when == "state" and re.search(r"\bacute\b", text, re.IGNORECASE):
        return replace(term, when="active")
    is_on = term.when == "active" or (term.when == "state" and _ONGOING.search(term.meaning.name))
    return replace(term, when="now") if term.table == "procedure" and is_on and not term.dates else term


def _check_shown(leaf: Term | Trait, text: str, excludes: bool) -> None:
    """Refuses what a line leaves unsaid, says of the future, or requires though it is seldom recorded."""
    if isinstance(leaf, Trait):
        if leaf.key == "age" and "eq" in leaf.value:
            raise Unclear("Could not tell whether the age is a least, a most or an exact one.", "Write '18 or older'.")
        return
    # In "were pregnant" or "is being admitted", the verb may tell of the screening day.
    told = leaf.table == "visit" or _ONGOING.search(leaf.meaning.name) or re.search(r"\b(were|was|being)\b", text)
    if leaf.when == "ever" and told and leaf.course != "lasting" and not (leaf.dates or leaf.times > 1):
        raise Unclear(f"Could not tell when {said(leaf)} is meant.", "Write 'history of', or add a time.")
    dated = leaf.dates or leaf.when in ("prior", "lifetime", "recent", "ever") or leaf.times > 1
    course = leaf.when == "now" and (_ONGOING.search(leaf.meaning.name) or "therapy" in leaf.meaning.name)
    undated = leaf.table in ("procedure", "visit", "death", "device") and not (dated or course)  # it may be planned
    earlier = (leaf.table == "drug" or leaf.result) and re.search("pre.?exist|already", text, re.IGNORECASE)
    if leaf.when == "later" or leaf.change or undated or earlier or (leaf.new and not leaf.dates):
        raise Unclear(f"Could not tell when {said(leaf)} is meant.", "Add a time, such as 'in the past year'.")
    if leaf.table == "measurement" and not (leaf.result or dated):
        raise Unclear(f"Could not tell which result of {said(leaf)} is meant.", "Give a threshold.")
    if not excludes and _SELDOM_RECORDED.search(leaf.meaning.name):
        raise Unclear(f"Few who meet it have a record of {said(leaf)}.", "Name what they must not have.")
