"""Cuts a question into the grammar's terminals. Whatever is no phrase of the grammar is part of a term."""

import re
from collections.abc import Iterator

from lark import Token

from fedcli.grammar import phrases
from fedcli.grammar.listed_codes import LISTED
from fedcli.grammar.rewording import reworded
from fedcli.grammar.terms import Vocabulary, library_names, with_saved_quoted
from specs.errors import NotUnderstood
from specs.language.definitions import definitions
from specs.library.units import UNITS
from specs.support.spelling import name_key

# Units that are also words or letters, such as "in" and "C", are left out.
_LAB_UNITS = [name.lower() for unit in UNITS for name in (unit.name, *unit.spellings) if len(name) > 2 or "%" in name]
_LAB_UNITS = sorted({*_LAB_UNITS, "kg", "lb", "cm", "fl"} - {"ratio", "inr"}, key=len, reverse=True)
_WORD = re.compile(
    r"""["“][^"“”]+["”] | ⟦[^⟧]*⟧ | \d{4}-\d\d-\d\d | \d+\.\d+ | \d+(?=(?:yo|x)\b) | [^\W_]+(?:['’][^\W_]*)? | [<>]=
    | (?<=\d)\ ?[-–]\ ?(?=\d) | (?<=⟧)\ ?[-–] | (?<![^\W_])[-–](?=\d) | [^\s\-–‑]""",
    re.VERBOSE,
)
_WITH_UNIT = re.compile(rf"(?<=\d) ?({'|'.join(map(re.escape, _LAB_UNITS))})(?![\w/])")
_MONTH = "|".join(phrases.MONTHS)
_OTHER_DATE = re.compile(
    rf"""\b(\d{{1,4}}([-–/.])\d\d?\2\d{{1,4}}
    | \d\d?(st|nd|rd|th|\.)?[ -]({_MONTH})[ -]\d{{4}} | ({_MONTH})\ \d\d?(st|nd|rd|th)?,?\ \d{{4}})\b""",
    re.VERBOSE,
)
_ARTICLES = ("the", "a", "an")
_LONGEST_PHRASE = 7
_NAME, _UNKNOWN = "NAME", "UNKNOWN"
_SECOND_LIMIT = r"((?:BE |_OF )?COMPARE \w+ (?:LAB_UNIT )?)(?:AND|BUT) COMPARE (?:NUMBER|DECIMAL)\b(?! UNIT| OLD)"
_AMOUNTS = ("NUMBER", "DECIMAL", "YEAR", "NORMAL")


def tokenise(question: str, vocabulary: Vocabulary) -> list[Token]:
    """Units and lists of codes are set in ⟦brackets⟧ first, so that each stays one word."""
    text = re.sub(r"(?<=\d),(?=000\b)", "", with_saved_quoted(reworded(question)))
    text = re.sub("[µμ]", "u", text).replace("1.73 m", "1.73m").replace("m^2", "m2").replace("m²", "m2")
    if "⟦" in text:
        raise NotUnderstood("Could not place '⟦'.", "Leave it out.")
    text = _WITH_UNIT.sub(r" ⟦\1⟧", text)
    text = LISTED.sub(lambda found: f" ⟦{'=' * bool(found['defined'])}{found['codes']}⟧", text)
    _check_spelling(text)
    words = ["-" if word.strip() in "-–" else word for word in _WORD.findall(text)]
    tokens = _without_glosses(list(_negative_adjectives(_terms(list(_phrases(list(_without_articles(words))))))))
    tokens = _with_relations(_whole_names(_shared_endings(_with_codes(tokens)), vocabulary))
    return _reasons(_tests(tokens, vocabulary))


def _check_spelling(text: str) -> None:
    """Cut at its marks, such a date or number could pass for a list."""
    bare = re.sub(r'["“][^"“”]+["”]|⟦[^⟧]*⟧|\b\d{4}-\d\d-\d\d\b', "_", text)
    if date := _OTHER_DATE.search(bare):
        raise NotUnderstood(f"Could not read the date '{date[0]}'.", "Write the year first, with hyphens: 2024-03-31.")
    if number := re.search(r"\b\d{1,3}(,\d+)+", bare):
        raise NotUnderstood(
            f"Could not read the comma in '{number[0]}'.",
            "Write decimals with a point and thousands with no mark, and put a space after a comma in a list.",
        )


def _without_articles(words: list[str]) -> Iterator[str]:
    for n, word in enumerate(words):
        letter = word == "a" and n > 0 and words[n - 1] in ("hepatitis", "vitamin", "type", "influenza", "group")
        if letter or word not in _ARTICLES:
            yield word


def _phrases(words: list[str]) -> Iterator[Token]:
    """The longest phrase at each place, be it the grammar's or the library's."""
    while words:
        for size in range(min(_LONGEST_PHRASE, len(words)), 0, -1):
            phrase, rest = " ".join(words[:size]), words[size:]
            if phrase in phrases.ONWARD and size > 1 and _opens_bound(rest):
                continue
            if phrase in ("age of", "ages of") and not (_opens_bound(rest) or set(rest[:1]) & set(phrases.NUMBERS)):
                continue
            if _begins_name(phrase, rest):
                kind = None
                break
            if kind := phrases.TERMINALS.get(phrase) or (name_key(phrase) in library_names() and _NAME):
                break
            if phrase in phrases.UNREAD:
                raise NotUnderstood(f"Could not place '{phrase}' in this question.", phrases.UNREAD[phrase])
        yield Token(kind or _literal(phrase), phrase)
        words = rest


def _begins_name(phrase: str, rest: list[str]) -> bool:
    """In "common cold" and "active cancer patients", the adjective is the illness's."""
    following = {phrases.TERMINALS.get(" ".join(rest[:size])) for size in range(1, len(rest) + 1)} - {None}
    return phrase in ("common", "active") and bool(rest) and not following


def _opens_bound(rest: list[str]) -> bool:
    """In "under 20 or over 40", "or over" does not end the first age."""
    return bool(rest) and (rest[0] in ("than", "age") or rest[0][0].isdigit())


def _literal(word: str) -> str:
    if word.startswith("⟦"):
        return "LAB_UNIT" if word[1:-1] in _LAB_UNITS else "CODES" if word[1] == "=" else _UNKNOWN
    shapes = {"DATE": r"\d{4}-\d\d-\d\d", "YEAR": r"(19|2[01])\d\d", "NUMBER": r"\d{1,7}", "DECIMAL": r"\d+\.\d+"}
    return next((kind for kind, shape in shapes.items() if re.fullmatch(shape, word, re.ASCII)), _UNKNOWN)


def _terms(tokens: list[Token]) -> list[Token]:
    """Neighbouring words make one term, so that "severe asthma" is never read as asthma."""
    joined: list[Token] = []
    compares = any(token.type == "_CONTRAST" for token in tokens)
    for n, token in enumerate(tokens):
        before = tokens[n - 1].type if n else None
        after = tokens[n + 1].type if n + 1 < len(tokens) else None
        open_term = bool(joined) and joined[-1].type == "TERM"
        inside = open_term and (
            (token.type == "_OF" and after in (_NAME, _UNKNOWN, "BOTH"))
            or (token.type == "BOTH" and before == "_OF")
            or (token.type in ("NUMBER", "_TO") and before == _UNKNOWN and not (compares and token == "to"))
            or (token.type in ("CATEGORY", "RATE") or token in ("code", "codes"))
            or (token == "use" and after not in (_NAME, _UNKNOWN, "EITHER", "BOTH", "NEITHER", "NOT", "_OPEN"))
        )
        if token.type in (_NAME, _UNKNOWN) or inside:
            joined.append(Token("TERM", f"{joined.pop()} {token}" if open_term else token))
        else:
            joined.append(token)
    return [token for token in joined if token.type != phrases.IGNORED]


def _negative_adjectives(tokens: list[Token]) -> Iterator[Token]:
    """Parts "non-diabetic", and leaves "non-Hodgkin lymphoma" whole."""
    for token in tokens:
        if token.startswith("non") and (rest := token.removeprefix("non").strip()) in phrases.ADJECTIVES:
            yield from (Token("NON", "non"), Token("TERM", rest))
        else:
            yield token


def _shared_endings(tokens: list[Token]) -> list[Token]:
    """Completes the first name in "breast or lung cancer", where the library has the result."""
    following: list[str] = []
    for n, token in reversed(list(enumerate(tokens))):
        if token.type == "TERM":
            names = [" ".join([token, *following[cut:]]) for cut in range(len(following), 0, -1)]
            tokens[n] = Token("TERM", next((name for name in names if name_key(name) in library_names()), token))
            following = tokens[n].split()
        elif token.type not in ("COMMA", "AND", "OR", "NOR"):
            following = []
    return tokens


def _without_glosses(tokens: list[Token]) -> list[Token]:
    """Drops the second name in "chronic kidney disease (CKD)"."""
    for n in range(len(tokens) - 3):
        if [token.type for token in tokens[n : n + 4]] == ["TERM", "_OPEN", "TERM", "_CLOSE"]:
            name, gloss = (library_names().get(name_key(tokens[at])) for at in (n, n + 2))
            initials = "".join(word[0] for word in tokens[n].split())
            if (name and name == gloss) or (len(initials) > 2 and tokens[n + 2] == initials):
                kind = [one for one in tokens[n + 4 : n + 5] if one in phrases.KINDS]
                whole = Token("TERM", " ".join([tokens[n], *kind]))
                return _without_glosses([*tokens[:n], whole, *tokens[n + 4 + len(kind) :]])
    return tokens


def _with_codes(tokens: list[Token]) -> list[Token]:
    """Joins a name to the codes that define it."""
    joined: list[Token] = []
    for token in tokens:
        defines = token.type == "CODES" and joined and joined[-1].type == "TERM"
        joined.append(Token("TERM", f"{joined.pop()} {token}") if defines else token)
    return joined


def _with_relations(tokens: list[Token]) -> list[Token]:
    """Makes one term of "drugs that bind" and its gene. The graph says what that means."""
    kinds = [token.type for token in tokens]
    for n, token in enumerate(tokens):
        if kinds[n : n + 2] == ["RELATION", "TERM"]:
            whole = f"{token} {tokens[n + 1]}"
            if listed := re.match(r"((?:(?:COMMA|AND|OR|NOR) )+)TERM", " ".join(kinds[n + 2 :])):
                other = tokens[n + 2 + listed[1].count(" ")]
                raise NotUnderstood(
                    f"Could not tell whether '{token}' also goes with '{other}'.",
                    f"Write '{token}' before each name that it goes with, or put '{whole}' last in the list. "
                    "Put one name of several words in double quotes.",
                )
            return _with_relations([*tokens[:n], Token("TERM", whole.replace('"', "")), *tokens[n + 2 :]])
    return tokens


def _tests(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    """Marks the tests that a threshold follows: "over 30" is a result after BMI, and an age after gout."""
    for n, token in enumerate(tokens):
        kinds = [one.type for one in tokens[n + 1 :] if one.type not in ("BE", "_OF", "_BETWEEN", "_FROM", "COMPARE")]
        if token.type == "TERM" and kinds and kinds[0] in _AMOUNTS and not {"UNIT", "OLD"} & set(kinds[1:2]):
            if kinds[0] == "YEAR" and tokens[n + 1].type != "COMPARE":
                continue
            try:
                vocabulary.meaning(token, phrases.MEASUREMENT)
            except NotUnderstood:
                if {"LAB_UNIT", "DECIMAL", "NORMAL"} & set(kinds[:3]):
                    raise
            else:
                tokens[n] = Token("TEST", token)
                rest = " ".join(one.type for one in tokens[n + 1 :])
                if second := re.match(_SECOND_LIMIT, rest):
                    tokens[n + 1 + second[1].count(" ")] = Token("_ALSO", "and")
    return tokens


def _reasons(tokens: list[Token]) -> list[Token]:
    """Marks the "for" of "admission for stroke". A count of visits reads its own, and "for stroke patients" is none."""
    kinds = ["", *(token.type for token in tokens), *[""] * 4]
    for n, token in enumerate(tokens):
        before, visit, link, reason, after = kinds[n : n + 5]
        known = definitions().get(library_names().get(name_key(phrases.EVENTS.get(token, token)), ""))
        if (
            visit in ("TERM", "EVENT")
            and (link, reason) == ("_FOR", "TERM")
            and known
            and known.tables[0] == "visit"
            and before not in ("_COUNT", "PERIODIC", "TREND")
            and after not in ("_PEOPLE", "TRAIT", "_USERS")
        ):
            if after in ("AND", "OR", "COMMA") and kinds[n + 5] == "TERM" and kinds[n + 6] != "_FOR":
                raise NotUnderstood(
                    f"Could not tell whether '{tokens[n + 4]}' is a reason for '{token}', or a thing of its own.",
                    f"Repeat '{token} for', or put '{tokens[n + 4]}' first.",
                )
            tokens[n + 1] = Token("_BECAUSE", "for")
    return tokens


def _whole_names(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    """Keeps "migraine with aura" whole if the vocabulary has it, where the library lacks one of its halves."""
    for n in range(len(tokens) - 2):
        left, word, right = tokens[n : n + 3]
        if left.type == right.type == "TERM" and word in ("with", "without", "in"):
            whole = f"{left} {word} {right}"
            if not all(name_key(half) in library_names() for half in (left, right)) and vocabulary.knows(whole):
                return _whole_names([*tokens[:n], Token("TERM", whole), *tokens[n + 3 :]], vocabulary)
    return tokens
