"""Adds the entry that `site-agent invite` printed to a sites file, and keeps its token out of that file."""

import hashlib
import os
import re
import tomllib
from contextlib import suppress
from pathlib import Path

import tomlkit

from fedcli.network.failures import SiteFailure
from fedcli.network.secrets import RELAY_VARIABLE, reveal
from fedcli.network.sites import RemoteSite, parse_sites
from specs.errors import InvalidInput
from specs.protocol.wire.tokens import token_in
from specs.support.files import make_folder, read_text, write_whole
from specs.support.home import fed_home
from specs.support.pasted import with_plain_spaces

_INVITED = {"url", "pins", "relay", "token"}
_AS_TYPED = str.maketrans("\u201c\u201d\xa0", '"" ')  # mail programs curl quotes, and harden spaces


def add_site(path: Path, invitation: str, name: str | None, own: dict[str, Path], replace: bool) -> RemoteSite:
    """`own` holds the researcher's `certificate` and `key` files. A replaced entry keeps its own, and comments stay."""
    entry, invited = _entry(invitation, path)
    name = name or invited.name
    written = with_plain_spaces(read_text(path)) if path.exists() else ""
    known = {site.name: site for site in parse_sites(written, str(path), path.parent, may_be_empty=True)}
    if name in known and not replace:
        raise InvalidInput(f"{path} already has a site '{name}'.", "Give --replace, or another name with --name.")

    entries = tomllib.loads(written).get("sites", {})
    if invited.url.startswith("https"):
        lasting = ([] if invited.pins else ["ca"]) + ([] if "certificate" in own else ["certificate", "key"])
        entry |= {key: value for key, value in entries.get(name, {}).items() if key in lasting}
    tokens = {"token_file": str(entry.pop("token"))}
    if invited.relay:
        relayed = [site for site in known.values() if isinstance(site, RemoteSite) and site.relay]
        same = [site for site in relayed if site.relay and site.relay.origin == invited.relay.origin]
        variable = _relay_variable(invited.relay.origin, [site for site in relayed if site not in same])
        if token := token_in(os.environ.get(variable, "")):
            tokens["relay_token_file"] = token
        elif same:
            entry |= {key: value for key, value in entries[same[-1].name].items() if key.startswith("relay_token")}
        elif variable != RELAY_VARIABLE:
            entry["relay_token_env"] = variable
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
        make_folder(file.parent, 0o700)
        write_whole(file, tokens[key] + "\n")
    write_whole(path.resolve(), text, path.stat().st_mode if path.exists() else 0o644)
    return added


def _relay_variable(origin: str, elsewhere: list[RemoteSite]) -> str:
    """The variable with this relay's token. An invitation picks its relay, which must not get another's token."""
    token = token_in(os.environ.get(RELAY_VARIABLE, ""))
    for site in elsewhere:
        with suppress(SiteFailure):
            if site.relay_token == RELAY_VARIABLE or reveal(site.relay_token, "") == token:
                return RELAY_VARIABLE + re.sub(r"[^A-Z0-9]+", "_", origin.partition(":")[2].upper())
    return RELAY_VARIABLE


def _entry(invitation: str, path: Path) -> tuple[dict[str, object], RemoteSite]:
    """Parses an invitation. It is untrusted, so it may name no command, and no file or variable to be sent."""
    mend = "Save the output of `site-agent invite` as it is, from [sites.NAME] to the token, or ask the site for it."
    try:
        site, *more = parse_sites(invitation := invitation.translate(_AS_TYPED), "The invitation", path.parent)
    except InvalidInput as error:
        raise InvalidInput(error.message, mend) from None
    entry = tomllib.loads(invitation)["sites"][site.name]
    if more or not isinstance(site, RemoteSite) or "token" not in entry or not _INVITED.issuperset(entry):
        raise InvalidInput(
            f"This is no invitation, which has one site, with a token and no keys but {', '.join(sorted(_INVITED))}.",
            mend,
        )
    return entry, site
