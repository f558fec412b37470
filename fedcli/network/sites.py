"""The sites file: which hospitals to ask, and how each is reached."""

import difflib
import os
import re
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from fedcli.network.secrets import RELAY_VARIABLE, Secret
from specs.errors import FedError, InvalidInput
from specs.protocol.wire.addresses import Relay
from specs.protocol.wire.tls import is_pin
from specs.protocol.wire.tokens import fits_a_header
from specs.support.files import read_text
from specs.support.home import demo_folder
from specs.support.pasted import blaming_punctuation, with_plain_spaces
from specs.support.urls import split

MAX_SITES = 500

_TLS_KEYS = ("pins", "ca", "certificate", "key", "relay")
_KEYS = ("url", "command", "token_env", "token_file", "token", *_TLS_KEYS, "relay_token_env", "relay_token_file")
_FORM = 'A site is a table [sites.NAME] with url = "https://…/mcp" and token_env = "VARIABLE", or with command = […].'


@dataclass(frozen=True)
class RemoteSite:
    name: str
    url: str
    token: Secret
    pins: tuple[str, ...] = ()
    ca: Path | None = None
    certificate: Path | None = None  # the researcher's own
    key: Path | None = None
    relay: Relay | None = None
    relay_token: Secret = RELAY_VARIABLE


@dataclass(frozen=True)
class LocalSite:
    name: str
    command: tuple[str, ...]
    folder: Path  # in which the command runs


SiteEntry = RemoteSite | LocalSite


def load_sites(path: Path) -> list[SiteEntry]:
    return parse_sites(with_plain_spaces(read_text(path)), str(path), path.absolute().parent)


def demo_sites() -> list[SiteEntry]:
    """Three synthetic hospitals, built on first use."""
    folder = demo_folder()
    command = [sys.executable, "-P", "-m", "site_agent", "demo", str(folder)]
    built = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, encoding="utf-8", check=False)
    if built.returncode:
        raise FedError(f"The demo sites could not be built in {folder}.", "Set FED_HOME to use another folder.")
    return parse_sites(built.stdout, "the demo's sites file", folder)


def parse_sites(text: str, source: str, folder: Path, may_be_empty: bool = False) -> list[SiteEntry]:
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        refusal = InvalidInput(
            f"{source} is not valid TOML: {error}.",
            f"{_FORM} Name each site once, and put a Windows path in 'single quotes'.",
        )
        raise blaming_punctuation(refusal, text) from None
    entries = data.pop("sites", {})
    if data:
        raise InvalidInput(f"{source}: unknown key '{next(iter(data))}' outside [sites.NAME].", _FORM)
    if not isinstance(entries, dict) or not (entries or may_be_empty):
        raise InvalidInput(f"{source} names no site.", _FORM)
    if len(entries) > MAX_SITES:
        raise InvalidInput(f"{source} names more than {MAX_SITES} sites.", "Split it.")
    sites = []
    for name, entry in entries.items():
        try:
            sites.append(_site(name, entry, folder))
        except InvalidInput as error:
            raise InvalidInput(
                f"{source}, site '{name}': {error.message.removesuffix('.')}.", error.suggestion
            ) from None
    return sites


def _site(name: str, entry: Any, folder: Path) -> SiteEntry:
    if name.lower() == "pooled":
        raise InvalidInput("this name is reserved for the answer of all sites together", "Give the site another name.")
    if not re.fullmatch(r"\w[^<>]{0,63}", name) or not name.isprintable() or name != name.strip():
        raise InvalidInput("this cannot be a name", "Use up to 64 plain characters, starting with a letter or digit.")
    if not isinstance(entry, dict):
        raise InvalidInput("it is not a table", _FORM)
    for key in entry:
        if key not in _KEYS:
            near = difflib.get_close_matches(key.lower(), _KEYS, 1)
            raise InvalidInput(f"unknown key '{key}'" + (f" (did you mean '{near[0]}'?)" if near else ""), _FORM)
    if "command" in entry:
        if len(entry) > 1:
            raise InvalidInput("a site with a command takes no url or other key", _FORM)
        return LocalSite(name, _command(entry["command"]), folder)
    if "url" not in entry:
        raise InvalidInput("it has neither a url nor a command", _FORM)
    return _remote(name, entry, folder)


def _remote(name: str, entry: dict[str, Any], folder: Path) -> RemoteSite:
    scheme = split(entry["url"], "url", 'url = "https://HOST:PORT/mcp"').scheme
    if scheme.startswith("ws") or (scheme == "http" and any(key in entry for key in _TLS_KEYS)):
        raise InvalidInput("its url must start with https://", "Copy the entry from the site's invitation.")
    pins = [entry["pins"]] if isinstance(entry.get("pins"), str) else entry.get("pins", [])
    if "pins" in entry and not (isinstance(pins, list) and pins and all(map(is_pin, pins))):
        raise InvalidInput('pins must be a list such as ["sha256//…="]', "Copy them from the site's invitation.")
    if pins and "ca" in entry:
        raise InvalidInput("it has both pins and a ca", "Keep the one by which the site is to be known.")
    if "key" in entry and "certificate" not in entry:
        raise InvalidInput("it has a key and no certificate", 'Add certificate = "FILE".')
    return RemoteSite(
        name,
        entry["url"],
        _secret(entry, "token", folder),
        tuple(pins),
        _file(entry, "ca", folder),
        _file(entry, "certificate", folder),
        _file(entry, "key", folder),
        Relay.parse(entry["relay"]) if "relay" in entry else None,
        _secret(entry, "relay_token", folder, RELAY_VARIABLE),
    )


def _command(words: Any) -> tuple[str, ...]:
    if not (isinstance(words, list) and words and all(isinstance(w, str) and w and "\0" not in w for w in words)):
        raise InvalidInput(
            "command must be a list of quoted words", 'Write: command = ["site-agent", "serve", "DIR", "--stdio"]'
        )
    return tuple(words)


def _file(entry: dict[str, Any], key: str, folder: Path) -> Path | None:
    if key not in entry:
        return None
    if not (isinstance(entry[key], str) and entry[key] and entry[key].isprintable()):
        raise InvalidInput(
            f"{key} must be the path of a file",
            "Write it from the sites file's folder, and a Windows path in 'single quotes'.",
        )
    return Path(folder, os.path.expanduser(entry[key]))  # noqa: PTH111 - Path's raises for an unknown user


def _secret(entry: dict[str, Any], key: str, folder: Path, variable: object = None) -> Secret:
    """The token, or the file or variable that holds it. No message repeats a value, which may be the token itself."""
    if len(given := [one for one in (key, f"{key}_env", f"{key}_file") if one in entry]) > 1:
        raise InvalidInput(f"it has both {given[0]} and {given[1]}", "Keep one.")
    if file := _file(entry, f"{key}_file", folder):
        return file
    if key in entry:
        if not (isinstance(entry[key], str) and fits_a_header(entry[key])):
            raise InvalidInput(f"{key} is no token", "Copy it from the site's invitation.")
        return SecretStr(entry[key])
    variable = entry.get(f"{key}_env", variable)
    if not isinstance(variable, str) or not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", variable):
        raise InvalidInput(
            f"{key}_env must name the environment variable that holds the token",
            f'Write, for example, {key}_env = "NORTH_TOKEN", and set that variable to the token.',
        )
    return variable
