"""Folds a list of ages, sexes or races into one group, or into groups to compare."""

from fedcli.grammar.logic import combine, leaves
from fedcli.grammar.pieces import Match, Piece, Unclear, two_readings
from fedcli.grammar.syntax import Logic, Trait


def listed_traits(found: Match) -> list[Piece] | None:
    """Reads "men and women" as either group, with the answer split between them."""
    last = max((n for n, piece in enumerate(found) if piece.kind == "link" and piece.value != ","), default=0)
    commas = [n for n, piece in enumerate(found) if piece.value == "," and n > last > 0]
    if commas:  # "male or female, over 18"
        return [*(listed_traits(Match(found[: commas[0]])) or found[: commas[0]]), *found[commas[0] :]]
    facts, links = found.all("fact"), set(found.all("link")) - {","}
    keys = [{(leaf.key, str(leaf.value)) for leaf in leaves(fact) if isinstance(leaf, Trait)} for fact in facts]
    differ = {key for key, _ in set.union(*keys) - set.intersection(*keys)}
    if links == {"or"} and {"age", "sex"} <= differ and not all(isinstance(one, Logic) for one in facts):
        raise Unclear("Could not tell what the 'or' between an age and a sex joins.", "Ask about each in turn.")
    if links == {"or"} or found.all("slash"):
        return found.make("fact", combine("any", facts))
    named = all(leaf.word for leaf in leaves(*facts) if isinstance(leaf, Trait))
    if differ == {"race", "ethnicity"} and links:
        raise two_readings("both at once", "either", [(found[1].span, "")], [(found[1].span, "or")])
    if (
        links == {"and"}
        and differ == {"age", "sex"}
        and all(one.text.endswith(("s", "men", "ren")) for one in found[::2])
    ):
        raise two_readings("either group", "those who are both")  # "women and infants"
    if len(differ) != 1 or not all(differ & {key for key, _ in one} for one in keys):
        return None
    if differ == {"age"}:
        return found.make("groups", tuple(facts)) if named or found.all("versus") else None
    return found.make("fact", combine("any", facts)) + found.make("strata", list(differ))
