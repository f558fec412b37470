"""Small studies, and the cells that exact and rounding sites would release for them."""

import datetime
import math
from dataclasses import replace

from fedcli.answers import SiteAnswer
from fedcli.estimates import estimate
from specs.language.load import parse
from specs.language.resolution import resolve
from specs.protocol.cells import Cell
from specs.protocol.counts import Bounds

RISK = {"kind": "risk", "outcome": "bleed", "days": [1, 60]}


def study(analysis, **more):
    spec = {
        "version": 1,
        "concepts": {"celecoxib": {"include": [1118084]}, "gi_bleed": {"include": [192671]}},
        "events": {
            "drug": {"table": "drug", "concepts": "celecoxib"},
            "bleed": {"table": "condition", "concepts": "gi_bleed"},
        },
        "cohort": {"entry": "drug"},
        "analyses": [analysis],
    }
    return resolve(parse(spec | more), datetime.date(2025, 1, 1))


def rounded(count):
    """The default policy."""
    top = math.ceil(count / 5) * 5
    return Bounds(0, 10) if count <= 10 else Bounds(top - 4, top)


def coarse(number, width):
    return Bounds(number // width * width, number // width * width + width)


def _bounds(number):
    return number if number is None or isinstance(number, Bounds) else Bounds(number, number)


def cell(quantity, persons, sum=None, analysis="", **stratum):
    return Cell(analysis, quantity, {key: str(label) for key, label in stratum.items()}, _bounds(persons), _bounds(sum))


def pool(spec, *sites):
    """The sites are named a, b, c and so on. A cell belongs to the study's analysis unless it names another."""
    name = spec.analyses[0].name
    named = [[replace(c, analysis=c.analysis or name) for c in cells] for cells in sites]
    return estimate(spec, [SiteAnswer(chr(97 + n), "ok", cells=cells) for n, cells in enumerate(named)])


def risks(*pairs):
    return pool(study(RISK), *([cell("members", n), cell("cases", x), cell("lost", 0)] for x, n in pairs))


def rates(*pairs):
    spec = study({"kind": "incidence", "outcome": "bleed"})
    return pool(spec, *([cell("members", 100, days), cell("cases", x)] for x, days in pairs))


def row(result, measure, where="common", **stratum):
    """`where` is a site, or a way of pooling."""
    stratum = {key: str(label) for key, label in stratum.items()}
    (found,) = (r for r in result.rows if (r.measure, r.pooling or r.site, r.stratum) == (measure, where, stratum))
    return found


def warned(result, *words):
    return any(all(word in warning for word in words) for warning in result.warnings)
