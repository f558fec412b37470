"""Concept ids as R and spreadsheets write them, which may round one into the id of another concept."""

import re
from decimal import Decimal

_SCIENTIFIC = re.compile(r"\d{1,19}(\.\d{1,19})?[eE]\+?\d\d?")
_ROUND_IN_R = re.compile(r"\de\+0[56]")  # R keeps 7 digits, and writes 200000 so only because that is shorter

KEEP_DIGITS = (
    "Take the ids from the original export. To keep their digits, save from R with `digits = 23`, "
    "and in a spreadsheet give the column the format Number."
)


def lost_digits(written: object) -> bool:
    """Whether an id was rounded: 4.575753e+07 stands for any of ten, while 4.329847e+06 and 2e+05 are exact."""
    text = str(written).replace(",", ".")
    if not _SCIENTIFIC.fullmatch(text) or _ROUND_IN_R.fullmatch(text):
        return False
    return int(Decimal(text).as_tuple().exponent) > 0


def whole_number(text: str) -> int | None:
    """The integer that a text spells, also as 201826.0 or 2e+05. None if it spells none."""
    if not re.fullmatch(rf"[+-]?(\d{{1,19}}(\.0+)?|{_SCIENTIFIC.pattern})", text):
        return None
    return int(number) if (number := Decimal(text)) == int(number) else None
