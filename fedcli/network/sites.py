"""The sites file: which hospitals to ask, and how each is reached."""

import difflib
import ipaddress
import re
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from fedcli.network.home import fed_home
from specs.errors import FedError, InvalidInput
from specs.load import read_text

MAX_SITES = 500

_KEYS = ("url", "token_env", "command")
_FORM = 'A site is a table [sites.NAME] with url = "https://…/mcp" and token_env = "VARIABLE", or with command = […].'


@dataclass(frozen=True)
class RemoteSite:
    name: str
    url: str
    token_env: str


@dataclass(frozen=True)
class LocalSite:
    name: str
    command: tuple[str, ...]
    folder: Path  # in which the command runs


Site = RemoteSite | LocalSite


def load_sites(path: Path) -> list[Site]:
    return _parse(read_text(path), str(path), path.absolute().parent)


def demo_sites() -> list[Site]:
    """Three synthetic hospitals, built on first use."""
    folder = fed_home() / "demo"
    command = [sys.executable, "-P", "-m", "site_agent", "demo", str(folder)]
    built = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, encoding="utf-8", check=False)
    if built.returncode:
        raise FedError(f"The demo sites could not be built in {folder}.", "Set FED_HOME to use another folder.")
    return _parse(built.stdout, "the demo's sites file", folder)


def _parse(text: str, source: str, folder: Path) -> list[Site]:
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(
            f"{source} is not valid TOML: {error}.",
            f"{_FORM} Name each site once, and put a Windows path in 'single quotes'.",
        ) from None
    entries = data.pop("sites", None)
    if data:
        raise InvalidInput(f"{source}: unknown key '{next(iter(data))}' outside [sites.NAME].", _FORM)
    if not isinstance(entries, dict) or not entries:
        raise InvalidInput(f"{source} names no site.", _FORM)
    if len(entries) > MAX_SITES:
        raise InvalidInput(f"{source} names more than {MAX_SITES} sites.", "Split it.")
    sites = []
    for name, entry in entries.items():
        try:
            sites.append(_site(name, entry, folder))
        except InvalidInput as error:
            raise InvalidInput(f"{source}, site '{name}': {error.message}.", error.suggestion) from None
    return sites


def _site(name: str, entry: Any, folder: Path) -> Site:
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
            raise InvalidInput("a site with a command takes no url or token_env", _FORM)
        return LocalSite(name, _command(entry["command"]), folder)
    if "url" not in entry:
        raise InvalidInput("it has neither a url nor a command", _FORM)
    return RemoteSite(name, _url(entry["url"]), _token_env(entry.get("token_env")))


def _command(words: Any) -> tuple[str, ...]:
    if not (isinstance(words, list) and words and all(isinstance(w, str) and w and "\0" not in w for w in words)):
        raise InvalidInput(
            "command must be a list of quoted words", 'Write: command = ["site-agent", "serve", "DIR", "--stdio"]'
        )
    return tuple(words)


def _url(url: Any) -> str:
    malformed = InvalidInput("url is not a web address", 'Write it in full: url = "https://HOST:PORT/mcp"')
    if not isinstance(url, str) or not url.isprintable() or " " in url:
        raise malformed
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise malformed
    except ValueError:
        raise malformed from None
    if parts.username is not None:
        raise InvalidInput("url holds a user name or password", "Remove it. The token comes from token_env.")
    if parts.scheme == "http" and not is_loopback(parts.hostname):
        raise InvalidInput("plain http would send the token unencrypted to another machine", "Use https.")
    return url


def _token_env(variable: Any) -> str:
    # The value is never repeated in the message: it may be the token itself.
    if not isinstance(variable, str) or not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", variable):
        raise InvalidInput(
            "token_env must name the environment variable that holds the token",
            'Write, for example, token_env = "NORTH_TOKEN", and set that variable to the token.',
        )
    return variable


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
