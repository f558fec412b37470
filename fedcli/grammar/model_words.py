"""Takes a model's name, and its list of terms or negative controls, out of a question."""

from fedcli.grammar.pieces import Match, Piece, fold, unplaced
from fedcli.grammar.syntax import Question, Term

_ITEM = "(age|stratum|mark? term)"


def with_covariates(pieces: list[Piece]) -> list[Piece]:
    """Before lists are joined by their "and": "on age, sex and diabetes", "adjusted for gout"."""
    regression = any(one not in ("series", "interval") for one in Match(pieces).all("model"))
    pieces = fold(pieces, "^ aux term associated term", _association)
    on = [piece for piece in pieces if regression and piece.text in ("on", ":")][-1:]

    def listed(found: Match) -> list[Piece] | None:
        described = len(found) == 2 and Match(found.before[-1:]).all("people")  # "patients on warfarin"
        if found[0].kind != "roster" and (found[0] not in on or described):
            return None
        return found.make("controls" if found[0].value == "controls" else "covariates", _items(found[1:]))

    return fold(pieces, f"(roster stop?|verb|stop) {_ITEM} (link+ {_ITEM})*", listed)


def _association(found: Match) -> list[Piece]:
    """In "Is gout associated with CKD?", the first is a term and the second is the outcome."""
    return [found[0].recast("model", "logistic"), found[3], found[1].recast("covariates", _items(found[1:2]))]


def _items(pieces: list[Piece]) -> list[Term | str]:
    items: list[Term | str] = []
    for piece in pieces:
        if piece.kind == "age" or (piece.kind == "stratum" and piece.value in ("age", "sex", "race", "ethnicity")):
            items.append(piece.value or "age")
        elif isinstance(piece.value, Term):
            items.append(piece.value)
        elif piece.value not in (",", "and", "any prior") and piece.kind != "stop":
            raise unplaced(piece, "List the terms with commas and 'and'.")
    return items


def without_model(pieces: list[Piece], question: Question) -> list[Piece]:
    """Moves them into the question's slots. What is left reads as a risk or a mean."""
    kept: list[Piece] = []
    for piece in pieces:
        if piece.kind == "model" and question.model in ("", "any"):
            question.model = piece.value
            kept.append(piece.recast("ask", "mean" if piece.value == "linear" else "risk"))
        elif piece.kind in ("covariates", "controls"):
            kept = kept[:-1] if kept and (kept[-1].kind == "link" or kept[-1].text == "with") else kept
            if piece.kind == "covariates":
                question.covariates += [one for one in piece.value if one not in question.covariates]
            elif all(isinstance(one, Term) for one in piece.value):
                question.controls += piece.value
            else:
                raise unplaced(piece, "A negative control is an outcome.")
        else:
            kept.append(piece)
    return kept
