"""Cuts a question into the grammar's terminals. Whatever is no phrase of the grammar is part of a term."""

import re
from collections.abc import Iterator

from lark import Token

from fedcli.plan.spelling import name_key
from fedcli.plan.terms import Vocabulary, library_names
from fedcli.plan.words import ADJECTIVES, IGNORED, ONWARD, TERMINALS, UNREAD
from specs.errors import NotUnderstood

_WORD = re.compile(
    r"""["“][^"“”]+["”] | \d{4}-\d\d-\d\d | \d+\.\d+ | \d+(?=yo\b) | [^\W_]+(?:['’][^\W_]*)? | [<>]=
    | (?<=\d)\ ?[-–]\ ?(?=\d) | (?<![^\W_])[-–](?=\d) | [^\s\-–‑]""",
    re.VERBOSE,
)
_OPENING = re.compile(
    r"^(please,? )?((can|could|would) you (please )?)?"
    r"((tell|give|show) me |provide |calculate |compute |estimate |find |determine |i (want|would like) to know )?"
    r"(what(['’]s| is| was| are)? )?"
)
_REWORDED = {
    r"\b(do|does|did|have|has|had|is|are|was|were)n['’]?t\b": r"\1 not",
    r"\b(diabetic|asthmatic|hypertensive)s\b": r"\1 patients",
    r"\b(?:what(?:['’]s| is| was)?|which) (?=(?:the )?(?:\d|prop|perc|share|frac|%|risk|prev|number))": "",
    r"\bof (?:them|these|those) (?=have|had|are|were|take|took|received)": "",
    r"[?.] (?=(?:break (?:it )?down|breakdown|split|stratified) by )": ", ",
    r"^how (common|prevalent) (is|are|was|were) ": "prevalence of ",
    r"(^|(?<=day )|(?<=week )|(?<=month )|(?<=year ))(all[- ]cause )?mortality( rate| risk)?(?= )": "risk of death",
    r"\btype (\w+) (or|and) (\d)\b": r"type \1 \2 type \3",
    r"\b(annually|per annum)\b": "by year",
    r"[?.! ]+$": "",
}
_ARTICLES = ("the", "a", "an")
_LONGEST_PHRASE = 7
_NAME, _UNKNOWN = "NAME", "UNKNOWN"


def tokenise(question: str, vocabulary: Vocabulary) -> list[Token]:
    text = _OPENING.sub("", question.lower())
    for pattern, wording in _REWORDED.items():
        text = re.sub(pattern, wording, text)
    words = ["-" if word.strip() in "-–" else word for word in _WORD.findall(text)]
    tokens = _terms(list(_phrases(list(_without_articles(words)))))
    return _whole_names(_shared_endings(_without_glosses(list(_negative_adjectives(tokens)))), vocabulary)


def _without_articles(words: list[str]) -> Iterator[str]:
    for n, word in enumerate(words):
        letter = word == "a" and n > 0 and words[n - 1] in ("hepatitis", "vitamin", "type", "influenza", "group")
        if letter or word not in _ARTICLES:
            yield word


def _phrases(words: list[str]) -> Iterator[Token]:
    """The longest phrase at each place, be it the grammar's or the library's."""
    while words:
        for size in range(min(_LONGEST_PHRASE, len(words)), 0, -1):
            phrase = " ".join(words[:size])
            if phrase in ONWARD and size > 1 and _opens_bound(words[size:]):
                continue
            if kind := TERMINALS.get(phrase) or (name_key(phrase) in library_names() and _NAME):
                break
            if phrase in UNREAD:
                raise NotUnderstood(f"Could not place '{phrase}' in this question.", UNREAD[phrase])
        yield Token(kind or _literal(phrase), phrase)
        words = words[size:]


def _opens_bound(rest: list[str]) -> bool:
    """In "under 20 or over 40", "or over" does not end the first age."""
    return bool(rest) and (rest[0] in ("than", "age") or rest[0].isdigit())


def _literal(word: str) -> str:
    shapes = {"DATE": r"\d{4}-\d\d-\d\d", "YEAR": r"(19|2[01])\d\d", "NUMBER": r"\d{1,4}"}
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
            (token.type == "_OF" and after in (_NAME, _UNKNOWN))
            or (token.type in ("NUMBER", "_TO") and before == _UNKNOWN and not (compares and token == "to"))
            or (token == "use" and after not in (_NAME, _UNKNOWN, "EITHER", "BOTH", "NEITHER", "NOT", "_OPEN"))
        )
        if token.type in (_NAME, _UNKNOWN) or inside:
            joined.append(Token("TERM", f"{joined.pop()} {token}" if open_term else token))
        else:
            joined.append(token)
    return [token for token in joined if token.type != IGNORED]


def _negative_adjectives(tokens: list[Token]) -> Iterator[Token]:
    """Parts "non-diabetic", and leaves "non-Hodgkin lymphoma" whole."""
    for token in tokens:
        if token.startswith("non") and (rest := token.removeprefix("non").strip()) in ADJECTIVES:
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
            if name and name == gloss:
                return _without_glosses(tokens[: n + 1] + tokens[n + 4 :])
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
