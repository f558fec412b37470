"""The clinical terms of a free text: what is left without question words, numbers and names that must stay here."""

import re
from collections.abc import Iterable, Iterator

from fedcli.coder.names import library_keys
from fedcli.grammar.lexicon import phrases
from specs.language.definitions import definitions
from specs.support.spelling import name_key

_LONGEST_PHRASE = 7
_FUNCTION_WORDS = """a about across all also an another any anything as because can could down else every he here how i
if into it its least less many may me might more much must my n now often other own same she should so some such the
there they this up us using via we what what's where whether which whom why would you your"""
# What is said of any study. Their plurals and other forms count too.
_STUDY_WORDS = """affect analyse analyze assess associate association available base calculate case category cause
change class cohort collect come compare comparison complete compute confirm consecutive count data database define
describe detail determine differ difference different distinct duration effect end estimate evaluate event evidence
explain find follow found fraction frequency frequent give group happen hospital identify impact improve increase index
indicate information involve know known lead like likely link list literature look lower make made maximum minimum
need number occur one outcome paper patient pattern period possible precede predict prevent
probable proportion protect provide raise receive record reduce region relate relationship report require research
result run say see seen select share show similar site standard strong strongest study suggest tell total trend true
typical underlie want way worsen year"""
_GENERAL = {*_STUDY_WORDS.split()}
_SKIPPED = {*_FUNCTION_WORDS.split(), *phrases(), "mg", "dl", "ml", "mmol", "kg", "mmhg"}
_NEGATIONS = ("without", "no", "never", "excluding", "except", "but not", "other than")
_NO_FINDING = re.compile(r"\bno ((clear|causal|significant) )?(?=link|association|relation|difference|effect|benefit)")
_EMAIL = re.compile(r"(?<!\S)\S+@\S+")
_THOUSANDS = re.compile(r"(?<=\d) k\b(/\w+)?")  # in "100 K/uL" it is no potassium
_ENDINGS = ("rate", "count", "diseases", "disorders", "effects")  # after a word: "heart rate"
_OPENINGS = ("white", "black", "common", "down", "lead", "lower")  # before a word: "white matter", "common cold"
_GRADED = ("type", "stage", "grade", "phase", "covid", "interleukin", "factor", "trisomy", "hepatitis", "vitamin")
_WORD = re.compile(r"[^\W_]+(?:['’\-‑.][^\W_]+)*|[^\w\s]")


def term_groups(text: str, private: Iterable[str] = ()) -> list[list[str]]:
    """The text's terms, without the `private` names. Terms joined by "or" share a group, and excluded ones go."""
    groups: list[list[str]] = []
    between: list[str] = []
    negated = False
    text = _NO_FINDING.sub("", _EMAIL.sub(";", text.lower()))  # "no link between" excludes nothing
    for is_term, phrase in _phrases(_WORD.findall(_THOUSANDS.sub("", _without(private, text)))):
        if not is_term:
            between.append(phrase)
            continue
        either = "or" in between and set(between) <= {"or", ",", "/", "and", "a", "an"}
        negated = (negated and either) or any(word in _NEGATIONS for word in between)
        if not negated and either and groups:
            groups[-1].append(phrase)
        elif not negated:
            groups.append([phrase])
        between = []
    return groups


def _without(names: Iterable[str], text: str) -> str:
    for name in sorted(names, key=len, reverse=True):
        if parts := re.findall(r"[^\W_]+", name):
            spelt = r"[\W_]*".join(map(re.escape, parts))
            text = re.sub(rf"(?<![^\W_]){spelt}(?:['’]s)?(?![^\W_])", " ; ", text, flags=re.IGNORECASE)
    return text


def _phrases(words: list[str]) -> Iterator[tuple[bool, str]]:
    """Each phrase, and whether it is a term. Neighbouring words make one term, as "severe asthma" does."""
    term: list[str] = []
    while words or term:
        size = _longest(words)
        phrase, words = " ".join(words[:size]), words[size:]
        if _library_name(phrase) or _is_clinical(phrase, term, words):
            term.append(phrase)
            continue
        if term:
            yield True, _library_name(" ".join(term)) or " ".join(term)
        term = []
        yield (True, "mortality") if phrases().get(phrase) == ("event", "death") else (False, phrase)


def _library_name(phrase: str) -> str | None:
    key = library_keys().get(name_key(phrase))
    return definitions()[key].name if key else None


def _longest(words: list[str]) -> int:
    """The size of the phrase, the library's or the grammar's, that opens the words."""
    for size in range(min(_LONGEST_PHRASE, len(words)), 1, -1):
        phrase = " ".join(words[:size])
        if _library_name(phrase) or phrase in _SKIPPED or phrase in _NEGATIONS:
            return size
    return 1


def _is_clinical(word: str, before: list[str], after: list[str]) -> bool:
    if re.fullmatch(r"\d\d?|[a-z]", word):
        return bool(before) and before[-1] in _GRADED
    if _is_general(word):
        describes = word in _OPENINGS and bool(after) and after[0].isalpha() and not _is_general(after[0])
        return describes or (bool(before) and word in _ENDINGS)
    parts = word.split("-")
    if re.search(r"\d", word):  # as in "hba1c" and "5-fluorouracil", but not "90-day", "65yo" or an id
        named = re.match(r"[^\W\d]|\d\d?-[^\W\d]{3}", word) and not re.search(r"\d{3}|[\da-f]{8}|\.", word)
        return bool(named) and not any(_is_general(part) for part in parts)
    return word[:1].isalpha() and "." not in word and not all(map(_is_general, parts))


def _is_general(word: str) -> bool:
    stem = re.sub(r"(['’]s|ies|ied|es|s|ed|ing|ly)$", "", word)
    forms = {word, stem, f"{stem}e", f"{stem}y", re.sub(r"(.)\1$", r"\1", stem)}
    adverb = word.endswith(("ally", "ently", "ously", "ively", "ably"))
    return word in _SKIPPED or word in _NEGATIONS or adverb or bool(forms & _GENERAL)
