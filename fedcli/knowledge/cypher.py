"""Lets through only Cypher that reads the graph.

The driver's read mode is no access control, and lets LOAD CSV, procedures and plug-ins' functions reach files and
other hosts. So the query is split into tokens, and the server is sent the text made from those tokens: where its
reading of an escape, a comment or a name could differ from ours, it is given nothing to differ over.
"""

import re
from dataclasses import dataclass
from typing import NoReturn

from specs.errors import InvalidInput

LONGEST_QUERY = 20_000
PROCEDURES = (
    "db.labels",
    "db.relationshipTypes",
    "db.propertyKeys",
    "db.schema.visualization",
    "db.schema.nodeTypeProperties",
    "db.schema.relTypeProperties",
    "db.index.fulltext.queryNodes",
    "db.index.fulltext.queryRelationships",
)
# A plug-in's function must have a dot in its name. These are Cypher 5's own that have one, and only compute.
_DOTTED_FUNCTIONS = re.compile(
    r"(date|(local)?(date)?time)\.(truncate|realtime|statement|transaction)|datetime\.fromepoch(millis)?"
    r"|duration\.(between|inmonths|indays|inseconds)|point\.(distance|withinbbox)"
    r"|vector\.similarity\.(cosine|euclidean)"
)
_OPENINGS = ("MATCH", "OPTIONAL", "WITH", "UNWIND", "RETURN", "CALL")
_REFUSED = {
    **dict.fromkeys(("CREATE", "INSERT", "MERGE", "SET", "REMOVE", "DELETE", "FOREACH"), "changes the graph"),
    **dict.fromkeys(("ALTER", "DROP", "GRANT", "DENY", "REVOKE", "SHOW", "TERMINATE"), "administers the server"),
    "LOAD": "CSV reads files and other hosts",
    "USE": "leaves this database",
}
_TOKEN = re.compile(
    r"""(?P<gap>\s+|//[^\r\n]*|/\*.*?\*/)
    |(?P<text>'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")
    |(?P<quoted>(?:`[^`]*`)+)
    |(?P<parameter>\$(?:[A-Za-z_][A-Za-z0-9_]*|[0-9]+)(?![\w$]))
    |(?P<number>(?>0x[0-9a-fA-F]+|0o[0-7]+|[0-9][0-9_]*(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?)(?![\w$]|\.(?!\.)))
    |(?P<word>(?>[A-Za-z_][A-Za-z0-9_]*)(?![\w$]))
    |(?P<sign>\.\.|/(?!\*)|\$(?=`)|[-+*%^=<>!~|&:;,.?()\[\]{}])""",
    re.VERBOSE | re.DOTALL,
)
_READ_ONLY = "Only queries that read the graph are run, such as MATCH … RETURN."


@dataclass
class _Token:
    kind: str
    text: str
    gap: str = ""  # the white space before it

    @property
    def keyword(self) -> str:
        return self.text.upper() if self.kind == "word" else ""

    @property
    def name(self) -> str:
        return self.text[1:-1] if self.kind == "quoted" else self.text if self.kind == "word" else ""


_NOTHING = _Token("end", "")


def checked(query: str) -> str:
    """Refuses a query that does more than read, and otherwise gives the text to send."""
    if len(query) > LONGEST_QUERY:
        _refuse(f"it has over {LONGEST_QUERY:,} characters", "Pass long lists as parameters.")
    tokens = _tokens(_unescaped(query))
    while tokens and tokens[-1].text == ";":
        tokens.pop()
    padded = [_NOTHING, *tokens, _NOTHING]
    for at, token in enumerate(tokens, 1):
        before, after = padded[at - 1], padded[at + 1]
        if token.text == ";":
            _refuse("it has more than one statement", "Send them one at a time.")
        if token.kind == "text" and before.text.upper() in ("S", "$S"):  # Cypher 25 runs what its braces hold
            _refuse("it holds an interpolated string", "Join the parts with +, or pass them as parameters.")
        if token.text == "(" and "." in (name := _dotted_name(padded, at - 1, -1)):
            _check_function(name)
        if before.text == "." or not (token.keyword in _REFUSED or token.keyword == "CALL"):
            continue
        if at > 1 and _is_a_name(before, after):
            token.kind, token.text = "quoted", f"`{token.text}`"  # so that it is a name to the server too
        elif token.keyword != "CALL":
            mend = f"{_READ_ONLY} Put a name that is spelt like a keyword in backticks."
            _refuse(f"{token.keyword} {_REFUSED[token.keyword]}", mend)
        elif after.text not in ("{", "(") and (name := _dotted_name(padded, at + 1, 1)) not in PROCEDURES:
            _refuse(f"the procedure '{name[:80]}' is not allowed", f"These are: {', '.join(PROCEDURES)}.")
    if padded[1].keyword not in _OPENINGS:
        _refuse(f"it does not start with one of {', '.join(_OPENINGS)}")
    return "".join(token.gap + token.text for token in tokens)


def _unescaped(query: str) -> str:
    """Neo4j turns \\uXXXX into its character before it reads anything else, even a quotation mark."""
    text = re.sub(r"\\\\|\\u([0-9a-fA-F]{4})", lambda found: chr(int(found[1], 16)) if found[1] else found[0], query)
    try:
        text = text.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeError:
        _refuse("it holds half of a character", "Write the character itself.")
    if re.search(r"\\[uU]", text):
        _refuse("it holds a \\u that is no plain escape", "Pass such text as a parameter.")
    return text


def _tokens(query: str) -> list[_Token]:
    tokens, at, gap = [], 0, ""
    while at < len(query):
        if not (found := _TOKEN.match(query, at)):
            mend = "Close each quote and comment, and put unusual names in backticks."
            _refuse(f"it cannot be read from here on: {query[at : at + 30]}", mend)
        if found.lastgroup == "gap":
            gap += re.sub(r"[^\n]", " ", found[0])  # the server's line and column numbers still hold
        else:
            tokens.append(_Token(found.lastgroup or "", found[0], gap))
            gap = ""
        at = found.end()
    return tokens


def _is_a_name(before: _Token, after: _Token) -> bool:
    """Whether a keyword between these tokens must be a name, since no clause can start there."""
    return (
        before.text in (":", ",", "[", "|", "=", "<", ">")
        or before.keyword in ("AS", "BY", "DISTINCT", "RETURN", "WITH")
        or after.text in (":", ",", ".", ")", "]", "}", "=", "")
        or after.keyword in ("AS", "IN")
    )


def _dotted_name(tokens: list[_Token], at: int, step: int) -> str:
    """The name such as db.labels that starts at a token, if `step` is 1, or that ends there, if it is -1."""
    parts = [tokens[at].name]
    while tokens[at].name and tokens[at + step].text == ".":
        at += 2 * step
        parts.append(tokens[at].name)
    return ".".join(parts[::step])


def _check_function(name: str) -> None:
    if name not in PROCEDURES and not _DOTTED_FUNCTIONS.fullmatch(name.lower()):
        mend = "Of functions with a dot in their name, use only Cypher's own for time, points and vectors."
        _refuse(f"the function '{name[:80]}' is not allowed", mend)


def _refuse(reason: str, mend: str = _READ_ONLY) -> NoReturn:
    raise InvalidInput(f"The query is refused: {reason}.", mend) from None
