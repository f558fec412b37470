"""No refusal is a dead end: it offers whole questions that can be read, or names an example spec to start from."""

import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeVar

from fedcli.coder.relations import from_graph, set_asked_for
from fedcli.grammar.pieces import Rewording, Unclear
from fedcli.grammar.terms import named
from specs.errors import NotUnderstood

Read = TypeVar("Read")
_MOST_OFFERS, _MOST_TRIES = 3, 12
_EXAMPLES = {
    "readmi|discharge": "readmission",
    "pathway|sequence|line|switch": "diabetes_pathways",
    "adheren|cover|refill|persist": "statin_adherence",
    "vaccin|dose|series": "shingles_dose_series",
    r"compar|\bvs\b|versus": "lisinopril_comparison",
    "surviv|time to|mortal": "infarction_after_hypertension",
    "incidence|trend": "diabetes_incidence_trend",
    "risk|within|after": "gi_bleed_risk",
    "prevalen|proportion|percent|share|%": "diabetes_period_prevalence",
    "mean|median|average|avg|baseline": "metformin_baseline",
    "latest|recent|result|[<>≤≥]": "low_egfr",
    "admission|hospital|visit|episode": "pneumonia_admissions",
    "": "diabetes_count",
}
_SIMPLER = {"lasting": "How many patients have {}?", "taken": "How many patients are on {}?"}


def with_offers(text: str, read: Callable[[str], Read]) -> Read:
    """What `read` makes of the text. Each offer of its refusal has been tried, and none is ever taken unasked."""
    try:
        return read(text)
    except NotUnderstood as error:
        refusal = error
    if for_the_graph := _for_the_graph(text):
        raise for_the_graph
    offers: list[str] = []
    waiting, tried = _reworded(text, refusal), {text}
    while waiting and len(offers) < _MOST_OFFERS and len(tried) <= _MOST_TRIES:
        if (offer := waiting.pop(0)) not in tried:
            tried.add(offer)
            try:
                read(offer)
                offers.append(offer)
            except NotUnderstood as error:
                waiting += _reworded(offer, error)
    example = next(name for words, name in _EXAMPLES.items() if re.search(words, text.lower()))
    start = f"For a spec to edit and `fed run`, start from specs/library/studies/{example}.yaml."
    raise NotUnderstood(refusal.message, f"{refusal.suggestion} {start}".strip(), offers or _simpler(text, read))


def _reworded(text: str, error: NotUnderstood) -> list[str]:
    return [_tidied(_applied(text, one)) for one in (error.rewordings if isinstance(error, Unclear) else ())]


def _applied(text: str, rewording: Rewording) -> str:
    if isinstance(rewording, str):
        return rewording.replace("{}", text.rstrip("?. "))
    for at, words in sorted(rewording, reverse=True):
        text = re.sub(at, words, text, flags=re.I) if isinstance(at, str) else text[: at[0]] + words + text[at[1] :]
    return text


def _tidied(text: str) -> str:
    return re.sub(r" (?=[?,.;)])|(?<=\() ", "", " ".join(text.split())).strip(" ,")


def _simpler(text: str, read: Callable[[str], object]) -> list[str]:
    """Plain questions about the terms that the text holds."""
    offers = []
    for name in list(dict.fromkeys(_terms_in(text)))[:_MOST_OFFERS]:
        meaning = named(name)
        if not (meaning and meaning.concepts):
            continue
        offer = _SIMPLER.get(meaning.course, "How many patients had {}?").format(meaning.name)
        with suppress(NotUnderstood):
            read(offer)
            offers.append(offer)
    return offers


def _terms_in(text: str) -> Iterator[str]:
    words = re.findall(r"[\w'’]+", text)
    while words:
        sizes = range(min(5, len(words)), 0, -1)
        size = next((n for n in sizes if len("".join(words[:n])) > 2 and named(" ".join(words[:n]))), 0)
        if size:
            yield " ".join(words[:size])
        words = words[size or 1 :]


def _for_the_graph(text: str) -> NotUnderstood | None:
    phrase = set_asked_for(text)
    if not phrase or re.search(r"\b(most|patients|in|among)\b", phrase) or not (query := from_graph(phrase)):
        return None
    options = query.model_dump(exclude_defaults=True, exclude={"node"})
    words = [query.node.strip('"“”'), *(word for key, value in options.items() for word in (f"--{key}", value))]
    return NotUnderstood(
        "That is a question for the knowledge graph, and not for the sites.",
        f"To list them: fed graph concepts {shlex.join(words)}. To count patients, ask for the 'most common {phrase}'.",
    )
