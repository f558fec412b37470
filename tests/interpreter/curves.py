"""What one entry adds to a `risk` or a `survival`. `fate_by` says what happened first up to a day."""


def risk_cells(analysis, fate_by):
    if fate := fate_by(analysis.days[1]):
        yield "members", {}, 1
    if fate in ("cases", "lost") or (fate == "deaths" and analysis.days[1] is not None):
        yield fate, {}, 1


def survival_cells(analysis, fate_by):
    if fate_by(None):
        yield "members", {}, 1
    for day in analysis.at:
        if (fate := fate_by(day)) in ("cases", "deaths", "lost"):
            yield fate, {"day": str(day)}, 1
