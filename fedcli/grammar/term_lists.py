"""Folds terms into lists. A list with two readings is refused."""

from dataclasses import replace

from fedcli.grammar.lexicon import Sense, sense
from fedcli.grammar.logic import alternatives, combine, negate, terms_in
from fedcli.grammar.mentions import marked
from fedcli.grammar.pieces import Match, Piece, Span, fold, two_readings, unplaced
from fedcli.grammar.quantities import least_of
from fedcli.grammar.sentences import said
from fedcli.grammar.syntax import Logic, Term, Test

_LIST = "(limit prep)? pair? mark* term (link+ term)* (link+ pair? mark* term (link+ term)*)*"


def with_lists(pieces: list[Piece], excludes: bool) -> list[Piece]:
    """In a line that `excludes`, a list of several things is any of them."""
    pieces = fold(pieces, "pair category? stop", lambda found: found[:1])
    pieces = fold(pieces, "(limit|amount) prep (tied|tie)? category? stop? (?=term link)", _so_many_of)
    for _ in range(3):  # the depth of parentheses
        pieces = fold(pieces, _LIST, lambda found: _list(found, excludes))
        pieces = fold(pieces, "open (term|fact) close", lambda found: found.make(found[1].kind, found[1].value))
        pieces = fold(pieces, "term term", _members)
    return pieces


def _so_many_of(found: Match) -> list[Piece] | None:
    """Reads "any two of the following drugs:" as at least two."""
    limit = found.one("limit") or {"ge": found[0].value}
    return [replace(found[0], kind="limit", value=limit), found[1]] if found[1].text == "of" else None


def _members(found: Match) -> list[Piece] | None:
    """In "a sulfonylurea (glipizide or glyburide)", those listed count."""
    group, listed = found.all("term")
    same = len({term.table for term in terms_in(group, listed)}) == 1
    return found.make("term", listed) if same and found[1].text[0] == "(" and isinstance(group, Term) else None


def _list(found: Match, excludes: bool) -> list[Piece] | None:
    """A mark reaches along the list, up to the next one: "history of stroke or TIA"."""
    inner = next((n for n, piece in enumerate(found) if piece.kind == "pair" and Match(found[:n]).all("term")), None)
    if inner:
        found = Match([*found[:inner], *(_list(Match(found[inner:]), excludes) or [])])
    items: list[Piece] = []
    marks: list[Piece] = []
    links: list[str] = []
    link = ""
    for before, piece in zip([found[0], *found], found, strict=False):
        if piece.kind == "link":
            link = f"{link} {piece.value}".strip()
        elif piece.kind == "mark":
            marks = [*marks, piece] if before.kind == "mark" and before is not piece else [piece]
        elif piece.kind == "term":
            inherited = before.kind != "mark"
            kept = [one for one in marks if not inherited or _reaches(sense(one.value), piece.value)]
            items.append(replace(piece, value=marked(kept, piece.value)))
            links, link = [*links, link] if link else links, ""
    if len(items) == 1:
        return [*(one for one in found if one.kind in ("limit", "prep", "pair")), *found.make("term", items[0].value)]
    tests = _shared_result([item.value for item in items])
    if found.all("limit"):
        least, fewer = least_of(found[0])
        some = Logic("at_least", tuple(tests), least) if least > 1 else combine("any", tests)
        if least > len(tests) or {"and", "or"} <= set(found.all("link")):
            raise unplaced(found[0], "Write 'at least 2 of X, Y and Z'.")
        return found.make("term", negate(some) if fewer else some)
    if found.one("pair") == "any" or (found.one("pair") == "or" and found[0].text != "either"):  # "such as", "any of"
        return found.make("term", combine("any", tests))
    if "nor" in found.all("link") + found.all("pair"):
        neither = found.one("pair") == "nor" and "and" not in links
        return found.make("term", negate(combine("any", tests))) if neither else None
    persons = all(term.counted == "persons" for term in terms_in(*tests))
    if excludes and not found.all("pair") and (links[0] == "," or persons):
        links = ["or" if one == "," or n == len(links) - 1 else one for n, one in enumerate(links)]
    if set(links) == {","} and len({terms_in(test)[0].table for test in tests}) == len(tests):
        return [one for item in items for one in (replace(item, kind="link", value=","), item)][1:]  # "gout, warfarin"
    items = [replace(item, value=test) for item, test in zip(items, tests, strict=True)]
    [whole] = found.make("term", joined(items, links, found.one("pair")))
    return [replace(whole, text=f"both {whole.text}") if found.one("pair") == "and" else whole]


def _reaches(word: Sense, test: Test) -> bool:
    return all(term.table in word.tables and (not term.result or word.when == "latest") for term in terms_in(test))


def _shared_result(tests: list[Test]) -> list[Test]:
    """In "ALT or AST over 100", the threshold is for both."""
    for n in reversed(range(len(tests) - 1)):
        one, following = tests[n], tests[n + 1]
        if isinstance(one, Term) and one.table == "measurement" and not one.result and isinstance(following, Term):
            if following.result and (following.result.field != "value" or "transferase" in one.meaning.key):
                tests[n] = replace(one, result=following.result)
            elif following.result and one.counted != "records":
                raise two_readings(f"any {said(one)} test", f"{said(one)} with the same threshold")
        once = [term.table for term in alternatives(following)[:1] if term.times == 1]
        if isinstance(one, Term) and one.times > 1 and one.table in once:
            raise two_readings(f"{one.times} of {one.meaning.name} alone", f"{one.times} in all")
    return tests


def joined(items: list[Piece], links: list[str], pair: str | None = None) -> Test:
    """A list with one kind of conjunction, or with two where a comma sets one apart: "A and B, or C"."""
    tests: list[Test] = [item.value for item in items]
    words = {link.strip(", ").replace("but", "and") for link in links} - {""}
    if not words and links and pair in ("or", "and"):
        words = {str(pair)}
    if len(words) == 1 and (links[-1] != "," or pair):
        return combine("any" if words == {"or"} else "all", tests)
    if not links:
        return tests[0]
    if len(words) < 2:
        gap = (items[-2].span[1], items[-1].span[0])
        raise two_readings(said(combine("all", tests)), said(combine("any", tests)), [(gap, " and ")], [(gap, " or ")])
    outer = {link for link in links if link.startswith(",")}
    if len(outer) == 1 and (word := min(outer).strip(", ")) and word not in links:
        return _split(items, links, word)[0]
    (one, first), (other, second) = (_split(items, links, word) for word in ("or", "and"))
    raise two_readings(said(one), said(other), first, second)


def _split(items: list[Piece], links: list[str], word: str) -> tuple[Test, list[tuple[Span, str]]]:
    """The list cut at one of its conjunctions, and the parentheses that would say so."""
    runs = [[items[0]]]
    for link, item in zip(links, items[1:], strict=True):
        if link.endswith(word):
            runs.append([])
        runs[-1].append(item)
    edits = [
        ((at, at), sign) for run in runs if run[1:] for at, sign in ((run[0].span[0], "("), (run[-1].span[1], ")"))
    ]
    parts = [combine("any" if word == "and" else "all", [item.value for item in run]) for run in runs]
    return combine("all" if word == "and" else "any", parts), edits
