"""Adds the entry that `site-agent invite` printed to a sites file, and keeps its token out of that file."""

import hashlib
import os
import tomllib
from pathlib import Path

import tomlkit

from fedcli.network.home import fed_home
from fedcli.network.secrets import RELAY_VARIABLE
from fedcli.network.sites import RemoteSite, parse_sites
from specs.errors import InvalidInput
from specs.files import unwritable, write_whole
from specs.load import read_text

_INVITED = {"url", "pins", "relay", "token"}


def add_site(path: Path, invitation: str, name: str | None, own: dict[str, Path], replace: bool) -> RemoteSite:
    """`own` are the researcher's files, by their keys. Comments and other entries stay as they are."""
    entry, invited_as = _entry(invitation, path)
    name = name or invited_as
    written = read_text(path) if path.exists() else ""
    known = [site.name for site in parse_sites(written, str(path), path.parent, may_be_empty=True)]
    if name in known and not replace:
        raise InvalidInput(f"{path} already has a site '{name}'.", "Give --replace, or another name with --name.")

    tokens = {"token_file": str(entry.pop("token"))}
    if "relay" in entry and os.environ.get(RELAY_VARIABLE):
        tokens["relay_token_file"] = os.environ[RELAY_VARIABLE].strip()
    files = {
        key: fed_home() / "tokens" / hashlib.sha256(token.encode()).hexdigest()[:8] for key, token in tokens.items()
    }
    document = tomlkit.parse(written)
    sites = document.setdefault("sites", tomlkit.table(is_super_table=True))
    sites[name] = entry | {key: str(file.absolute()) for key, file in (files | own).items()}
    text = tomlkit.dumps(document)
    (added,) = [site for site in parse_sites(text, str(path), path.parent) if site.name == name]
    assert isinstance(added, RemoteSite)

    for key, file in files.items():
        try:
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise unwritable(file, error) from None
        write_whole(file, tokens[key] + "\n")
    write_whole(path.resolve(), text, path.stat().st_mode if path.exists() else 0o644)
    return added


def _entry(invitation: str, path: Path) -> tuple[dict[str, object], str]:
    """Someone else wrote it, so it may name no command, and no file or variable whose content would be sent."""
    site, *more = parse_sites(invitation, "The invitation", path.parent)
    entry = tomllib.loads(invitation)["sites"][site.name]
    if more or "token" not in entry or not _INVITED.issuperset(entry):
        raise InvalidInput(
            f"This is no invitation, which has one site, with a token and no keys but {', '.join(sorted(_INVITED))}.",
            "Ask the site's staff for the output of: site-agent invite DIR YOUR_NAME",
        )
    return entry, site.name
