"""The sums of products by person, which go with a ratio to which one person may add several events."""

import pytest


def _factors(study):
    for one in study.analyses:
        recurs = one.washout is not None if one.kind == "incidence" else getattr(one, "per", None) == "events"
        if recurs and one.kind != "count":
            y, x = ("values", "measured") if one.kind == "distribution" else ("cases", "members")
            yield (
                one.name,
                {"numerator_squared": (y, y), "numerator_by_denominator": (y, x), "denominator_squared": (x, x)},
            )


def check_products(study, cells, truth, share=lambda study, name, amounts: sum(amounts)):
    """Returns the other cells. `share` is what a person adds to a cell's sum."""
    cells = dict(cells)
    for analysis, products in _factors(study):
        strata = [name[2] for name in cells if name[:2] == (analysis, "members")]
        for stratum, (product, pair) in ((stratum, one) for stratum in strata for one in products.items()):
            names = [(analysis, quantity, stratum) for quantity in pair]
            ys, xs = ({who: share(study, name, own) for who, own in truth.get(name, {}).items()} for name in names)
            total, cell = float(sum(y * xs[who] for who, y in ys.items())), cells.pop((analysis, product, stratum))
            assert cell.persons == cells[names[0]].persons, cell
            assert min(max(total, cell.sum.low), cell.sum.high) == pytest.approx(total, rel=1e-7, abs=1e-5), cell
            if pair == ("cases", "cases"):
                cell = cells.pop((analysis, "recurring", stratum))
                assert cell.persons.low <= sum(y > 1 for y in ys.values()) <= cell.persons.high, cell
    return cells
