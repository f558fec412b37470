"""From a question in plain English to a study, offline. It accounts for every word, or refuses."""

import datetime
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from fedcli.coder.relations import LISTED
from fedcli.grammar.designs import design_of
from fedcli.grammar.draft import Draft
from fedcli.grammar.follow_ups import revised
from fedcli.grammar.logic import two_readings
from fedcli.grammar.order import place_order
from fedcli.grammar.phrases import DRUG
from fedcli.grammar.reading import read
from fedcli.grammar.syntax import After, By, Order, Remark
from fedcli.grammar.terms import Search, Vocabulary
from fedcli.grammar.top_lists import check_left_out
from specs.errors import InvalidInput, NotUnderstood
from specs.language.load import parse
from specs.language.model import CALENDAR, Study

MAX_LENGTH = 500
MAX_PARENTHESES = 6
_INDIVIDUALS = re.compile(
    r"^(please )?(who\b|(list|name|identify|export|which|show( me)?|find|give me) (all |the |of )*"
    r"(patient|people|person|individual|women|men\b|children|adult|everyone))"
    r"|\b(names? of|list of|their names|mrns?|addresses|phone|dates? of birth)\b"
    r"|\b(patient|person)[ _](ids?\b|#?\d+\W*$)"
    r"|\b((each|by|oldest|youngest) (patient|person)\b(?! age)|top \d+ patients|(patient|row)[- ]level|(all|raw) rows)"
)
# As a follow-up, "who take insulin" narrows the people, but "Who takes insulin?" asks for names.
_RELATIVE = re.compile(r"^who (?!.*(\?|\b(they|these|those)\W*)$)")


@dataclass(frozen=True)
class Plan:
    study: Study
    choices: list[str]
    only: tuple[str, ...] = ()  # the sites to ask, if not all
    without: tuple[str, ...] = ()  # the sites to leave out


def plan(question: str, search: Search, as_of: datetime.date | None = None, *, sites: Sequence[str] = ()) -> Plan:
    """Follow-ups come after semicolons: "How many patients have gout?; only women; now by age"."""
    text, vocabulary, today = (checked(question), Vocabulary(search), as_of or datetime.date.today())
    first, *later = text.split(";")
    asked = read(first, vocabulary, today)
    for change in later:
        asked = revised(asked, change, vocabulary, today)
    _check_calendar(asked.remarks)
    check_left_out(asked, asked.all_remarks)
    draft = Draft()
    spec = design_of(draft, place_order(draft, asked))
    _check_taken(draft, vocabulary)
    try:
        study = parse({"version": 1, "title": text} | draft.definitions() | spec)
    except InvalidInput as error:
        raise NotUnderstood(f"The question gives no valid study: {error.message}", error.suggestion) from None
    return Plan(study, draft.choices)


def checked(question: str, follows: bool = False) -> str:
    if len(question) > MAX_LENGTH or question.count("(") > MAX_PARENTHESES:
        limits = f"{MAX_LENGTH} characters and {MAX_PARENTHESES} pairs of parentheses"
        raise NotUnderstood(f"A question has at most {limits}.", "Shorten it, or write a spec and use `fed run`.")
    text = " ".join(unicodedata.normalize("NFC", question).split())
    if not text.isprintable():
        raise NotUnderstood("The question holds a control character.", "Type it again as plain text.")
    if _INDIVIDUALS.search(_RELATIVE.sub("", text.lower()) if follows else text.lower()):
        raise NotUnderstood(
            "This asks about individual patients, and sites return only aggregates.", "Ask 'How many patients …?'"
        )
    return text


def _check_calendar(remarks: list[Remark]) -> None:
    for one, following in pairwise(remarks):
        if isinstance(one, By) and one.strata[-1] in CALENDAR and isinstance(following, After | Order):
            raise two_readings(
                f"by calendar {one.strata[-1]}",
                f"by {one.strata[-1]} of follow-up",
                f"For the first, put 'by {one.strata[-1]}' last. For the second, ask for a risk within some years.",
            )


def _check_taken(draft: Draft, vocabulary: Vocabulary) -> None:
    """Refuses "side effects of X" unless the question also names X, since anyone's conditions would be counted."""
    for drug in vocabulary.blamed:
        with suppress(NotUnderstood):
            if vocabulary.meaning(drug, DRUG).key in draft.concepts:
                continue
        raise two_readings(
            f"side effects in people who took {drug}",
            "the same conditions in anyone",
            f"For the first, add 'within 90 days of starting {drug}'. "
            f"For the second, write '{LISTED} side effects of {drug}'.",
        )
