"""Has cron or a systemd timer call `fed schedule run`. One entry serves all the schedules of a FED_HOME."""

import hashlib
import os
import shlex
import subprocess
import sys
from pathlib import Path

from fedcli.network.sites import RemoteSite, load_sites
from fedcli.schedules import book
from specs.errors import FedError, InvalidInput
from specs.support.files import make_folder, write_whole
from specs.support.home import fed_home

MINUTES = 5
_COMMAND = (sys.executable, "-P", "-m", "fedcli", "schedule", "run")
_OTHERWISE = "Try the other --with, add what --print shows by hand, or use `fed schedule serve`."


def cron_line() -> str:
    settings = " ".join(f"{key}={shlex.quote(value)}" for key, value in _environment().items())
    command = f"{settings} {shlex.join(_COMMAND)} >> {shlex.quote(str(log_file()))} 2>&1"
    return f"*/{MINUTES} * * * * " + command.replace("%", "\\%") + f" # {_unit()}"


def log_file() -> Path:
    return fed_home() / "schedules.log"


def install_cron(remove: bool = False) -> None:
    """Adds or removes fed's line in the user's crontab. Every other line stays as it is."""
    listed = _call("crontab", "-l", check=False)
    if listed.returncode and "no crontab" not in listed.stderr.lower() and "no such file" not in listed.stderr.lower():
        raise FedError(f"The crontab cannot be read, so it was left alone: {listed.stderr.strip()}", _OTHERWISE)
    lines = [line for line in listed.stdout.splitlines() if not line.endswith(f" # {_unit()}")]
    make_folder(fed_home())
    _call("crontab", "-", given="".join(f"{line}\n" for line in lines + [cron_line()] * (not remove)))


def systemd_units() -> dict[Path, str]:
    def quoted(word: str) -> str:
        return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'

    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd", "user")
    settings = " ".join(quoted(f"{key}={value}") for key, value in _environment().items())
    return {
        folder / f"{_unit()}.service": "[Unit]\nDescription=Run the fed schedules that are due\n\n"
        f"[Service]\nType=oneshot\nEnvironment={settings}\nExecStart={' '.join(map(quoted, _COMMAND))}\n"
        "SuccessExitStatus=3\n",
        folder / f"{_unit()}.timer": "[Unit]\nDescription=Look for fed schedules that are due\n\n"
        f"[Timer]\nOnCalendar=*:0/{MINUTES}\nPersistent=true\n\n[Install]\nWantedBy=timers.target\n",
    }


def install_systemd(remove: bool = False) -> None:
    _call("systemctl", "--user", "daemon-reload")  # so that nothing is written where there is no systemd
    units = systemd_units()
    if remove and any(path.exists() for path in units):
        _call("systemctl", "--user", "disable", "--now", f"{_unit()}.timer")
    for path, text in units.items():
        if remove:
            path.unlink(missing_ok=True)
        else:
            make_folder(path.parent)
            write_whole(path, text, 0o644)
    _call("systemctl", "--user", "daemon-reload")
    if not remove:
        _call("systemctl", "--user", "enable", "--now", f"{_unit()}.timer")


def variables_needed() -> list[str]:
    """The environment variables that hold the schedules' secrets. A timer does not inherit them from the shell."""
    needed: set[object] = set()
    for schedule in map(book.load, book.names()):
        places = (schedule.alerting.webhook, schedule.alerting.smtp_password)
        needed.update(place.removeprefix("env:") for place in places if place and place.startswith("env:"))
        file = Path(schedule.sites_file or "")
        for site in load_sites(file) if file.is_file() else ():
            if isinstance(site, RemoteSite):
                needed.update([site.token, site.relay and site.relay_token])
    return sorted(name for name in needed if isinstance(name, str))


def _unit() -> str:
    return f"fed-schedules-{hashlib.sha256(os.fsencode(fed_home())).hexdigest()[:8]}"


def _environment() -> dict[str, str]:
    settings = {"FED_HOME": str(fed_home()), "PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin"}
    if not all(value.isprintable() for value in settings.values()):
        raise InvalidInput("The path of FED_HOME or of Python holds a control character.", "Use another folder.")
    return settings


def _call(*words: str, given: str = "", check: bool = True) -> subprocess.CompletedProcess[str]:
    english = os.environ | {"LC_ALL": "C"}
    try:
        done = subprocess.run(
            words, input=given, capture_output=True, encoding="utf-8", errors="surrogateescape", env=english
        )
    except OSError as error:
        raise FedError(f"{words[0]} cannot be run: {error.strerror}.", _OTHERWISE) from None
    if check and done.returncode:
        raise FedError(f"`{' '.join(words)}` failed: {done.stderr.strip()}", _OTHERWISE)
    return done
