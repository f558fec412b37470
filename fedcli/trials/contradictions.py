"""Lines that look as if nobody need meet them together: they are about different people, or are alternatives."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator

from fedcli.coder.ranking import Expand
from fedcli.trials.part_words import SEX
from fedcli.trials.trial_parts import Assessment
from specs.language.model import All, AnyOf, Compared, Criterion, EventSet, Facts, Has, Not, Range, Study
from specs.language.structure import reachable

_SEXES = {"female": Range(eq=0), "male": Range(eq=1)}
_NO_MERE_NAME = re.compile(
    rf"[<>≤≥=%]|\b(no|not|non|consent|able|willing|ages?d?|adults?|{SEX}|(year|month|week|day)s?)\b"
)
_AN_EXCLUSION = re.compile(
    r"(known )?(hypersensitivity|contraindications?|allerg\w+|intolerance) "
    r"|pregnan\w+(,| or) .*(lact|breast|nurs|birth)|(inability|unable|unwilling\w*|refusal|lack of|no) .*consent"
)
_COMMON = re.compile(r"(patient|subject)s?|with|have|history|prior|diagnosis|disease")


def rivals(found: list[Assessment]) -> list[Assessment]:
    """The inclusions that are at odds with another by their words, so also with one that was not read."""
    texts = {n: one.line.text.lower() for n, one in enumerate(found) if one.line.number and not one.line.excludes}
    opening = {n: " ".join(text.split()[:6]) for n, text in texts.items()}
    sexes = {n: {word[0] in "fwg" for word in re.findall(rf"\b(?:{SEX})\b", text)} for n, text in opening.items()}
    places = {n for n, own in sexes.items() if len(own) == 1 and any(other - own for other in sexes.values())}
    aged = [n for n in texts if re.search(r"\b(age[ds]?|years? old)\b", opening[n]) and re.search(r"\d", texts[n])]
    bare = {n: re.sub(r"\(.*?\)", "", text) for n, text in texts.items() if not _NO_MERE_NAME.search(text)}
    names = {n: set(re.findall(r"\w{4,}", _COMMON.sub("", text))) for n, text in bare.items() if len(text.split()) < 7}
    for alike, fewest in ((aged, 2), (list(names), 4)):  # two age ranges; or a list of illnesses that lost its lead-in
        if len(alike) >= fewest and any(found[n].why for n in alike):
            places.update(alike)
    if any(map(_AN_EXCLUSION.match, texts.values())):  # their heading was lost, and it is not known where
        places.update(texts.keys() - set(aged))
    places.update(n for n in names for other in names if n != other and len(names[n] & names[other]) > 1)
    return [found[n] for n in places]


def contradicted(study: Study, expand: Expand | None) -> set[int]:
    """The places in the cohort's `where` of ranges with nothing in common, and of exclusions of what is required."""
    claims = [(n, *claim) for n, step in enumerate(study.cohort.where) for claim in _claims(step, True)]
    ranges: dict[str, list[tuple[int, Range, bool]]] = defaultdict(list)
    for n, part, wanted in claims:
        if isinstance(part, Compared):
            ranges[part.variable].append((n, part, wanted))
        elif isinstance(part, Facts) and (wanted or len(part.given()) == 1):
            ranges["age"] += [(n, part.age, wanted)] if part.age else []
            ranges["sex"] += [(n, _SEXES[sex], wanted) for sex in _SEXES if part.sex == (sex,)]
    found = set()
    for key, own in ranges.items():
        near = (-1, 0, 1) if key == "age" else (-1e-6, 0, 1e-6)
        tried = [0, 1] if key == "sex" else [at + by for _, one, _ in own for _, at in one.limits() for by in near]
        sides = [op[0] for _, one, wanted in own if wanted and key not in ("age", "sex") for op, _ in one.limits()]
        twice = len(sides) > len(set(sides))  # two floors on one test are for two groups
        if twice or not any(all(one.holds(value) == wanted for _, one, wanted in own) for value in tried):
            found |= {n for n, _, _ in own}
    needed = [part for _, part, wanted in claims if wanted and isinstance(part, Has)]
    barred = [(n, part) for n, part, wanted in claims if not wanted and isinstance(part, Has)]
    return found | {n for n, part in barred if any(_bars(study, part, one, expand) for one in needed)}


def _claims(part: Criterion, wanted: bool) -> Iterator[tuple[Criterion, bool]]:
    """What must hold, or must not, for a criterion to come out as `wanted`."""
    if isinstance(part, Not):
        yield from _claims(part.not_, not wanted)
    elif isinstance(part, All | AnyOf) and isinstance(part, All) == wanted:
        for one in part.all if isinstance(part, All) else part.any:
            yield from _claims(one, wanted)
    else:
        yield part, wanted


def _bars(study: Study, barred: Has, needed: Has, expand: Expand | None) -> bool:
    """Whether every record that is needed is barred too, as "Breast cancer" is by "History of cancer"."""
    wide, narrow = ([x for x in reachable(study, one) if isinstance(x, EventSet)] for one in (barred, needed))
    since = [max(x if isinstance(x, int) else -math.inf for x in (y.days[0], y.ends[0])) for y in (barred, needed)]
    if since[0] > since[1] or not barred.count.holds(1) or any(one.where or one.pick for one in wide):
        return False
    sets = [study.concepts[name] for one in wide for name in one.concepts]
    ids = {item.id for one in narrow for name in one.concepts for item in study.concepts[name].include}
    families = [family for one in sets for family in expand(one, sorted(ids), 0)] if expand and ids else []
    members = {one.id for family in families for one in family.concepts if one.member}
    return bool(ids) and ids <= members | {item.id for one in sets for item in one.include}
