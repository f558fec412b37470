"""Cuts a text into pieces: terms, numbers and the grammar's words. What is none of these stays `unknown`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from fedcli.coder.relations import RELATIONS
from fedcli.coder.saved import saved_names
from fedcli.grammar.lexicon import ANY_TABLE, MEASUREMENT, phrases, sense
from fedcli.grammar.listed_codes import LISTED, coded
from fedcli.grammar.pieces import Match, Piece, Unclear, fold, two_readings, unplaced
from fedcli.grammar.syntax import Term
from fedcli.grammar.terms import Meaning, Vocabulary, in_library, named
from specs.library.units import UNITS

_PLAINER = str.maketrans("µμ²³≧⩾≦⩽＞＜（），；：’‑*\\_", "uu23≥≥≤≤><(),;:'-^ _")
_WORD = re.compile(
    rf"""(?P<quoted>["“][^"“”]+["”]) | (?P<listed>(?-x:{LISTED.pattern})) | (?P<date>\d{{4}}-\d\d-\d\d\b)
    | (?P<odd>\d{{1,4}}(?P<mark>[-/.])\d\d?(?P=mark)\d{{1,4}}\b | \d+,(?!\d{{3}}\b)\d+ | \d+\.000\b
      | (?<![\w%)])[-–.]\d+)
    | (?P<num>\d{{1,3}}(?:,\d{{3}})+\b | \d{{1,9}}(?:\.\d+)?) | (?P<to>(?:(?<=[\d%])|(?<=years))\ ?[-–~]\ ?(?=\d))
    | [^\W\d_]\w*(?:'\w*)? | (?<=\s)[-–](?=\s) | [^\s\-–]""",
    re.VERBOSE,
)
_CONTRACTED = re.compile(
    r"(do|does|did|have|has|had|is|are|was|were)(n'?t)|(who|we|they|what|that|there)('ve|'re|'d|'s)"
)
_IN_FULL = {"'ve": "have", "'re": "are", "'d": "had", "'s": "is"}
_GRADED = ("type", "stage", "hepatitis", "hep", "vitamin", "influenza", "group", "hemophilia", "grade", "class", "ckd")
_PERSONS = re.compile(
    r"(ics?|ives?|obese|pregnant|kers?|lactating|feeding|nursing|ised|ized|pausal|erweight|patients|pts)$"
)
_SHARED_ENDINGS = ("abuse", "dependence", "disorder", "allergy", "toxicity", "retinopathy", "nephropathy", "neuropathy")
_LONGEST = 9
# A name at the sites may hold these beside its unknown words: "fracture of neck of femur", "first degree burn".
_IN_NAMES = (
    "unknown name noun category mark ask trait measure event num not tie prep verb without pair link to age unit"
)
_NOT_AT_ENDS = ("prep", "verb", "without", "pair", "link", "to")


def scan(text: str, vocabulary: Vocabulary, sites: Sequence[str] = (), criteria: bool = False) -> list[Piece]:
    words = _graded(list(_words(text)))
    pieces = list(_phrases(words, {" ".join(one.text for one in _words(site)): site for site in sites}, text, criteria))
    pieces = fold(pieces, "relation (unknown|name|quoted|num)+ (link+ (unknown|name))?", _relation)
    pieces = fold(pieces, "(unknown|name)* unknown (unknown|name)*", lambda found: found.make("unknown"))
    pieces = fold(pieces, "(unknown|name) (link+ (unknown|name|category))* link+ name", _shared_ending)
    pieces = fold(pieces, "(unknown|name|quoted)? (open (unknown|name) close)? noun? listed noun*", _codes)
    return [piece for piece in _terms(pieces, vocabulary) if piece.kind != "empty"]


def _words(text: str) -> Iterator[Piece]:
    plain, last = "".join(letter.lower()[0] for letter in text).translate(_PLAINER).replace("->", " →"), ""
    for found in _WORD.finditer(plain):
        word = found[0].strip()
        kind = next((kind for kind in ("quoted", "listed", "date", "odd", "num", "to") if found[kind]), "word")
        piece = Piece(kind, bool(found["defined"]), found.span(), word)
        if kind == "num" and re.search("(?<!10)[²³]", text[slice(*found.span())]):
            raise unplaced(piece, "Leave out the footnote's mark.")
        if kind == "odd":
            raise unplaced(piece, "Write dates as 2024-03-31, and decimals with a point and a digit before it.")
        if short := _CONTRACTED.fullmatch(word):
            yield from (replace(piece, text=short[1] or short[3]), replace(piece, text=_IN_FULL.get(short[4], "not")))
        elif word not in ("the", "a", "an") or (word == "a" and last in _GRADED):
            yield replace(piece, text=found["codes"] or piece.text)
        last = word


def _graded(words: list[Piece]) -> list[Piece]:
    """Reads "type 1 or 2" as "type 1 or type 2"."""
    for n in reversed(range(len(words) - 3)):
        kind, one, link, other = (word.text for word in words[n : n + 4])
        grades = re.fullmatch(r"(\d|[abc]|i+) (\d|[abc]|i+)", f"{one} {other}")
        if kind in _GRADED and link in ("or", "and", "/") and grades:
            words.insert(n + 3, replace(words[n + 3], kind="word", text=kind))
    return words


@cache
def _lab_units() -> dict[str, str]:
    """By their spelling without spaces. Units that are also words or letters, such as "in" and "m", are left out."""
    spelt = {name.lower().translate(_PLAINER): unit.name for unit in UNITS for name in (unit.name, *unit.spellings)}
    spelt |= {f"{by}{name}": unit for name, unit in spelt.items() if name.startswith("10") for by in "x×"}
    spelt |= {"kilograms": "kg", "pounds": "lb", "/microliter": "/uL", "ml/minute": "mL/min", "beats/minute": "/min"}
    words = {"in", "m", "s", "g", "l", "c", "f", "mg", "ml", "mm", "ph", "ratio", "inr"}
    return {name.replace("^", ""): unit for name, unit in spelt.items() if name not in words}


def _phrases(words: list[Piece], sites: dict[str, str], text: str, criteria: bool) -> Iterator[Piece]:
    """The longest phrase or name at each place."""
    saved, last = set(saved_names()), Piece("", "", (0, 0), "")
    while words:
        for size in range(min(_LONGEST, len(words)), 0, -1):
            found = Match(words[:size])
            phrase = " ".join(word.text for word in found)
            unit = last.kind in ("num", "year") and _lab_units().get(re.sub(r"[ ^]", "", phrase.replace("per ", "/")))
            shouted = text[slice(*found[0].span)] in ("ALL", "PT") and size == 1 and not text.isupper()
            known = (
                (unit and ("lab", unit))
                or (phrase == "hr" and last.kind == "num" and ("unit", "h"))
                or (phrase in RELATIONS and ("relation", ""))
                or (not shouted and (size > 1 or found[0].kind != "to") and phrases(criteria).get(phrase))
                or (phrase in sites and ("site", sites[phrase]))
                or ((phrase in saved or in_library(phrase)) and ("name", ""))
            )
            # "In the year after diagnosis" is no breakdown.
            loose = known and known[0] == "stratum" and phrase[:5] == "year " and last.kind not in ("by", "link")
            if known and not (loose or _runs_on(known[0], words[size - 1 : size + 1] if size > 1 else [])):
                break
            known = None
        [last] = found.make(*known or _literal(found[0], last))
        yield last
        words = words[size:]


def _runs_on(kind: str, edge: list[Piece]) -> bool:
    """Whether a phrase's last word opens what follows: "under 20 or | over 40", "a diagnosis | for each sex"."""
    if len(edge) < 2:
        return False
    if kind == "past":
        return edge[0].text in ("over", "than") and edge[1].kind == "num"
    if kind == "stratum":
        return edge[0].text == "starting" and edge[1].text.isalpha()
    if kind == "onward":
        return edge[1].kind == "num" or edge[1].text in ("than", "age")
    following, _ = phrases().get(edge[1].text, ("", ""))
    return kind == "mark" and edge[0].text in ("for", "of") and following in ("by", "people", "trait")


def _literal(word: Piece, last: Piece) -> tuple[str, object]:
    if word.kind != "num":
        return "unknown" if word.kind == "word" else word.kind, word.value
    if last.text in _GRADED and len(word.text) == 1:
        return "unknown", ""
    is_year = re.fullmatch(r"(19|2[01])\d\d", word.text) and (last.kind != "cmp" or last.text in ("over", "up to"))
    return "year" if is_year else "num", word.text.replace(",", "")


def _relation(found: Match) -> list[Piece]:
    """Makes one name of "drugs that bind" and its gene. The graph says what that means."""
    if found.all("link"):
        raise Unclear(
            f"Could not tell whether '{found[0].text}' also goes with '{found[-1].text}'.",
            f"Write '{found[0].text}' before each name that it goes with, or put it last in the list.",
            [(found[-1].span, f"{found[0].text} {found[-1].text}")],
        )
    return found.make("quoted")


def _shared_ending(found: Match) -> list[Piece]:
    """Completes the first names in "breast, lung or colon cancer", where the library has the results."""
    ending = found[-1].text.split()
    for n, piece in enumerate(found[:-1]):
        names = [" ".join([piece.text, *ending[cut:]]) for cut in range(len(ending) - 1, 0, -1)]
        if piece.kind == "link":
            continue
        if name := next(filter(in_library, names), None):
            found[n] = replace(piece, kind="name", text=name)
        elif ending[1:] and ending[-1] in _SHARED_ENDINGS and re.search("(ic|ive|oid|ine|ol)$", piece.text):
            raise two_readings(piece.text, f"{piece.text} {ending[-1]}")  # "opioid or alcohol abuse"
    return found


def _codes(found: Match) -> list[Piece]:
    """Codes are a term. They take the name before them that they define."""
    at = next(n for n, piece in enumerate(found) if piece.kind == "listed")
    defines = found[at].value and at > 0
    if found[at].value and not at:
        raise Unclear("Could not tell what the codes define.", "Write 'X defined by ICD-10 …'.")
    own = Match(found if defines else found[at:])
    term = Term(coded(found[at].text, found[0].text.strip('"“”') if defines else ""), span=own.whole.span)
    return [*found[: 0 if defines else at], *own.make("term", term)]


def _terms(pieces: list[Piece], vocabulary: Vocabulary) -> list[Piece]:
    """Gives each name its meaning. The verb before it settles a name of two kinds: "take lithium"."""
    tables: tuple[str, ...] = ANY_TABLE
    at = 0
    while at < len(pieces):
        piece = pieces[at]
        if piece.kind in ("verb", "mark"):
            tables = sense(piece.value).tables
        elif piece.kind in ("unknown", "name", "quoted"):
            for start, end in _candidates(pieces, at):
                [whole] = Match(pieces[start:end]).make("term")
                if meaning := _meaning(whole.text, pieces[end : end + 3], tables, vocabulary, piece.kind == "name"):
                    counted = "persons" if _PERSONS.search(whole.text) and meaning.tables[0] != "drug" else ""
                    pieces[start:end] = [whole.recast("term", Term(meaning, counted=counted, span=whole.span))]
                    at = start
                    break
            else:
                pieces[at] = replace(piece, kind="unknown", value=tables, text=re.sub(' ?["“”]', "", piece.text))
        elif piece.kind not in ("link", "pair", "not", "empty", "open"):
            tables = ANY_TABLE
        at += 1
    return pieces


def _candidates(pieces: list[Piece], at: int) -> list[tuple[int, int]]:
    """The runs of pieces around one that may be a whole name, longest first."""
    if pieces[at].kind != "unknown":  # "cataract surgery" is no cataract
        operation = any(one.text == "surgery" for one in pieces[at + 1 : at + 2])
        return [(at, at + 2), (at, at + 1)] if operation else [(at, at + 1)]
    inside = (*_IN_NAMES.split(), "term")
    runs = [
        (start, end)
        for start in range(max(at - 2, 0), at + 1)
        for end in range(at + 1, min(at + 5, len(pieces)) + 1)
        if all(one.kind in inside and one.text != "," for one in pieces[start:end])
        and not {pieces[start].kind, pieces[end - 1].kind} & set(_NOT_AT_ENDS)
    ]
    return sorted(runs, key=lambda run: run[0] - run[1])[-5:]


def _meaning(
    text: str, after: list[Piece], tables: tuple[str, ...], vocabulary: Vocabulary, known: bool
) -> Meaning | None:
    text = re.sub('["“”]', "", text)
    noun = sense(after[0].value).tables if after and after[0].kind == "noun" else ANY_TABLE
    wanted = tuple(table for table in tables if table in noun) or noun
    if known and (meaning := named(text)) and (meaning.tables[0] in wanted or meaning.tables[0] == "condition"):
        return meaning
    tested = noun == MEASUREMENT or any(one.kind in ("cmp", "between", "lab") for one in after)
    if tested and (meaning := named(f"serum {text}") or named(f"{text} level")):
        return meaning
    kinds = dict.fromkeys([MEASUREMENT if tested else wanted, wanted, ANY_TABLE])
    return next(filter(None, (vocabulary.find(text, kind) for kind in kinds)), None)
