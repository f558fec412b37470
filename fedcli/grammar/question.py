"""From a question in plain English to a study, offline. It accounts for every word, or refuses."""

import datetime
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from fedcli.coder.relations import LISTED
from fedcli.grammar.designs import design_of
from fedcli.grammar.draft import Draft
from fedcli.grammar.follow_ups import revised
from fedcli.grammar.lexicon import DRUG
from fedcli.grammar.offers import with_offers
from fedcli.grammar.pieces import ONLY_AGGREGATES, Unclear, two_readings
from fedcli.grammar.slots import Reader
from fedcli.grammar.terms import Search, Vocabulary
from specs.errors import InvalidInput, NotUnderstood
from specs.language.load import parse
from specs.language.model import Study

MAX_LENGTH = 500
MAX_PARENTHESES = 6
_IDENTIFYING = re.compile(
    r"^(please )?who\b|\b(names? of|their names|mrns?|addresses|phone|dates? of birth)\b"
    r"|\b(patient|person)[ _](ids?\b|#?\d+\W*$)"
    r"|\b((by|oldest|youngest) (patient|person)\b(?! (age|sex|gender))|top \d+ patients"
    r"|(patient|row)[- ]level|(all|raw) rows)"
)
_LISTING = re.compile(
    r"^(please )?(list( of)?|name|identify|export|which|show( me)?|find|give me) (all |the |of )*"
    r"(?=patient|pts|people|person|individual|women|men\b|children|adult|everyone)|\beach (patient|person)\b"
)
_AGGREGATE = re.compile(
    r"\b(how many|counts?|numbers?|proportion|percent\w*|share|fraction|rate|prevalence"
    r"|characteristics|mean|median|average)\b"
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
    text, reader = checked(question), Reader(Vocabulary(search), as_of or datetime.date.today(), sites)
    return with_offers(text, lambda one: _planned(one, reader))


def _planned(text: str, reader: Reader) -> Plan:
    first, *later = text.split(";")
    if any(_LISTING.search(change.lower().strip()) for change in later):
        raise Unclear(ONLY_AGGREGATES)
    if (listing := _LISTING.search(text.lower())) and not _AGGREGATE.search(text.lower()):
        ways = [] if listing[0].startswith("each") else [[(listing.span(), "How many ")]]
        raise Unclear(ONLY_AGGREGATES, "", *ways)
    reader.vocabulary.blamed.clear()
    asked = reader.question(first)
    for change in later:
        asked = revised(asked, change, reader, text.rindex(f";{change}") + 1)
    draft = Draft()
    spec = design_of(draft, asked)
    _check_taken(draft, reader.vocabulary)
    try:
        study = parse({"version": 1, "title": text} | draft.definitions() | spec)
    except InvalidInput as error:
        raise Unclear(f"The question gives no valid study: {error.message}", error.suggestion) from None
    return Plan(study, draft.choices, asked.only, asked.without)


def checked(question: str, follows: bool = False) -> str:
    if len(question) > MAX_LENGTH or question.count("(") > MAX_PARENTHESES:
        limits = f"{MAX_LENGTH} characters and {MAX_PARENTHESES} pairs of parentheses"
        raise NotUnderstood(f"A question has at most {limits}.", "Shorten it, or write a spec and use `fed run`.")
    text = " ".join(unicodedata.normalize("NFC", question).split())
    if not text.isprintable():
        raise NotUnderstood("The question holds a control character.", "Type it again as plain text.")
    if _IDENTIFYING.search(_RELATIVE.sub("", text.lower()) if follows else text.lower()):
        raise NotUnderstood(ONLY_AGGREGATES, "Ask 'How many patients …?'")
    return text


def _check_taken(draft: Draft, vocabulary: Vocabulary) -> None:
    """Refuses "side effects of X" unless the question also names X, since anyone's conditions would be counted."""
    for drug in vocabulary.blamed:
        with suppress(NotUnderstood):
            if vocabulary.meaning(drug, DRUG).key in draft.concepts:
                continue
        raise two_readings(
            f"side effects in people who took {drug}",
            "the same conditions in anyone",
            [("side effects", f"{LISTED} side effects")],
            f"risk of side effects of {drug} within 90 days of starting {drug}",
        )
