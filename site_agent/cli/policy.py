"""`site-agent policy`: the rules of site.toml as they bind each requester, and the slips that would loosen them."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from site_agent.cli.options import FolderOrHere
from specs.support.terminal import plain, remark

if TYPE_CHECKING:
    from site_agent.config import Access
    from site_agent.warehouse.store import Store

_REVIEW = {
    "none": "Studies run at once",
    "before_run": "Studies wait for approval",
    "before_run_and_release": "Studies wait for approval, and again before release",
}


def policy(folder: FolderOrHere = Path()) -> None:
    """Read back what each requester may ask. Exits 1 if a rule names an unknown requester or concept.

    \b
    Example:
      site-agent policy north
    """
    from site_agent.compile.vocabulary import names_of
    from site_agent.config import load_config
    from site_agent.server.auth import STDIO_REQUESTER
    from site_agent.server.tokens import tokens_of
    from site_agent.warehouse.store import Store

    config = load_config(folder)
    holders = {grant.holder for grant in tokens_of(folder).grants()}
    slips = [
        f"Nobody was given a token under the name {name!r}, so its rules bind nobody. Is it spelt as in the token?"
        for name in config.requesters
        if name not in holders | {STDIO_REQUESTER}
    ]
    others = ", ".join(sorted(holders - config.requesters.keys()))
    rules = {f"By default{f' ({others})' if others else ''}": config.access}
    rules |= {f"For {name}": config.access_of(name) for name in config.requesters}
    gate = config.policy
    rounded = f"Counts under {gate.min_cell} are hidden, and others leave as intervals of {gate.round_to}."
    print("Exact counts leave: the data are marked as public." if gate.public_data else rounded)
    print(f"Model fits {'leave' if gate.share_models or gate.public_data else 'do not leave'}.")
    print(f"Staff on this machine {'may' if gate.console or gate.public_data else 'may not'} see rows in the console.")
    with closing(Store.open(folder)) as store:
        for heading, access in rules.items():
            names = names_of(store, access.excluded_concepts)
            print(f"\n{plain(heading)}", *(f"  {plain(line)}" for line in _lines(store, access, names)), sep="\n")
            slips += [
                f"The vocabulary lacks the excluded concept {one}, so none of its descendants or codes is excluded."
                for one in access.excluded_concepts
                if one not in names
            ]
    for slip in dict.fromkeys(slips):
        remark(f"Warning: {slip}")
    raise typer.Exit(1 if slips else 0)


def _lines(store: "Store", access: "Access", names: dict[int, str]) -> Iterator[str]:
    from site_agent.compile.vocabulary import kin

    yield f"{_REVIEW[access.review]}, up to {access.daily_quota:,} a day."
    for what, allowed in (("Analyses", access.analyses), ("Tables", access.tables)):
        yield f"{what}: {'all' if allowed is None else ', '.join(allowed) or 'none'}."
    for one in access.excluded_concepts:
        more = len(kin(store, [one])) - 1
        yield f"Excluded: {one} {names.get(one, '(unknown)')}; its descendants and codes: {more:,}."
