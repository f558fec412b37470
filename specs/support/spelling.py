"""When two spellings are the same name."""

import re
import unicodedata

NEGATION = r"\bnon[- ]+"
_BRITISH = {"ae": "e", "oe": "e", "our": "or", "isation": "ization", "sulph": "sulf"}
_BRITISH_PART = re.compile(r"[ao]e(?=\w)|(?<=\w\w)our\b|isation|sulph")
_ENDINGS = ("", "ing", "ed", "ation", "ness")
_PLURAL = re.compile(r"(?<=\w\w)ies\b|(?:(?<=ss)|(?<=sh))es\b|(?<=\w\w[^\Ws])s\b")


def american_singular(text: str) -> str:
    text = _PLURAL.sub(lambda found: "y" if found[0] == "ies" else "", re.sub("['’]", "", text.lower()))
    return _BRITISH_PART.sub(lambda found: _BRITISH[found[0]], text)


def name_key(text: str) -> str:
    """A key for comparing names: without case, hyphens, apostrophes, plain plurals and British spellings."""
    return " ".join(re.findall(r"[^\W_]+|[^\s\-–‑]", american_singular(text)))


def is_form(word: str, of: str) -> bool:
    """Whether a word is another, but for an ending or its last few letters. "Fallopian" is no form of "fall"."""
    if not (word.startswith(of) and of.isalpha() and len(of) > 3):
        return word == of
    return word[len(of) :] in _ENDINGS or len(of) >= max(6, 0.75 * len(word))


def squeezed(word: str) -> str:
    """A keyword or a heading, without case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", word).casefold())


def search_words(text: str) -> list[str]:
    """The words under which a name is indexed and sought. "Non" is part of the word that it negates."""
    bare = "".join(char for char in unicodedata.normalize("NFD", text) if not unicodedata.combining(char))
    return re.findall(r"[^\W_]+", american_singular(re.sub(NEGATION, "non", bare.lower())))
