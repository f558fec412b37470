"""From a question or a trial's criteria to a plan, by a model if there is one and else by the grammar."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from fedcli.assistant.providers import connect
from fedcli.assistant.settings import Settings
from fedcli.checked import Checked, SetFromGraph
from fedcli.hub import SPEC_SUFFIXES, Hub
from fedcli.planned import Planned
from fedcli.site_choice import SiteChoice
from specs.language.load import parse
from specs.support.files import read_bytes, read_text

if TYPE_CHECKING:
    from fedcli.coder.coding import Coder


def by_grammar(hub: Hub, text: str, earlier: Planned | None) -> Planned:
    from fedcli.grammar.follow_ups import follow_up
    from fedcli.grammar.question import checked, plan

    sites = hub.nameable_sites()
    with hub.terms() as search:
        question = follow_up(earlier.question, checked(text, follows=True), search, sites=sites) if earlier else text
        planned = plan(question, search, hub.as_of, sites=sites)
    follows_up = earlier is not None and question.startswith(f"{earlier.question};")
    if chosen := SiteChoice(planned.only, planned.without):
        chosen.among(sites)  # raises if none is left
    return Planned(question, Checked.of(planned.study, hub.as_of), planned.choices, follows_up, sites=chosen)


def by_model(hub: Hub, model: Settings, text: str, earlier: Planned | None = None, may_run: bool = False) -> Planned:
    connected = connect(model)  # first, since it explains a library that is not installed

    from fedcli.assistant.planner import plan

    return plan(text, hub, connected, model, earlier, may_run)


def is_spec(path: Path) -> bool:
    """Whether a file is a spec, and not a trial's criteria. A registry's record is JSON too."""
    from fedcli.trials.criteria_file import is_record

    return path.suffix.lower() in SPEC_SUFFIXES and not is_record(read_bytes(path))


def of_criteria(
    hub: Hub, model: Settings | None, path: Path, outcome: str | None, options: dict[str, float], strict: bool
) -> Planned:
    from fedcli.trials import trial
    from fedcli.trials.criteria_file import criteria_in

    trace = None
    from_graph: Sequence[SetFromGraph] = ()
    with hub.terms() as coder:
        if is_spec(path):
            study, from_graph = hub.load(read_text(path), str(path))
            spec, choices = trial.from_spec(study)
        elif model:
            criteria = criteria_in(path)
            planned = by_model(hub, model, trial.model_question(criteria))
            spec, choices = trial.from_model(criteria, planned.study, coder.expand), criteria.notes + planned.choices
            trace, from_graph = planned.trace, planned.checked.from_graph
        else:
            spec, choices = trial.by_grammar(criteria_in(path), _for_many_lines(coder), hub.as_of, coder.expand)
            if not coder.expand and spec["analyses"][0]["not_assessed"]:
                choices.append("Only the library was searched. With --sites or --demo, more lines may be read.")
        if strict and (notes := spec.get("analyses", [{}])[0].get("not_assessed")):
            raise trial.refusal(notes, f"{len(notes)} of the criteria could not be read, and --strict skips none.")
        spec, chosen = trial.with_feasibility(spec, options, outcome, coder)
    checked = Checked.of(parse(spec, str(path)), hub.as_of, from_graph)
    title = checked.study.title or f"Feasibility of {path.name}"
    return Planned(title, checked, checked.with_provenance(choices + chosen), trace=trace)


def _for_many_lines(coder: "Coder") -> "Coder":
    """Asks the sites about each phrase once, and not by meaning, which only ever suggests."""
    search = cache(coder.search)
    return replace(coder, search=lambda text, domains: search(text, tuple(domains)), similar=None)
