"""What word processors, spreadsheets, mail programs and web pages do to text that is copied from them."""

import re

from specs.errors import InvalidInput
from specs.support.concept_ids import KEEP_DIGITS, lost_digits

_HARD_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u205f\u3000]")
_CURLED = re.compile(r"(?<!\w)[“”„‘’‚«]|(?<![\w.%] )(?<!\w)[–−](?=\d)|(?<=\d{4})–(?=\d\d?–)")
_ROUNDED = re.compile(r"\b\d\.\d+[eE]\+0\d\b")


def with_plain_spaces(text: str) -> str:
    return _HARD_SPACE.sub(" ", text)


def blaming_punctuation(error: InvalidInput, text: str) -> InvalidInput:
    """The error, with a hint if a line that it names has a curly quote, a long dash or a rounded id."""
    named = {int(number) for number in re.findall(r"\bline (\d{1,9})\b", error.message)}
    for number, line in enumerate(text.split("\n"), 1):
        if number in named and (found := _CURLED.search(line)):
            plain = "-" if found[0] in "–−" else '"'
            mend = f"Line {number} has {found[0]}, as a word processor types it: write {plain} instead."
            return InvalidInput(error.message, f"{mend} {error.suggestion}")
        if number in named and (rounded := next(filter(lost_digits, _ROUNDED.findall(line)), None)):
            mend = f"If {rounded} is a concept id, it has lost digits. {KEEP_DIGITS}"
            return InvalidInput(error.message, f"{mend} {error.suggestion}")
    return error
