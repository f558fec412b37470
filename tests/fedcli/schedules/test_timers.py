"""`fed schedule install`. PATH holds only stand-ins, so no test can reach the real crontab or systemd."""

import subprocess

import pytest

from fedcli.schedules import timers
from tests.commands import command

CRONTAB = """#!/bin/sh
if [ "$1" = - ]; then /bin/cat > "$0.table"
elif [ -e "$0.table" ]; then /bin/cat "$0.table"
else echo "no crontab for ann" >&2; exit 1; fi
"""


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    folder = tmp_path / "bin"
    folder.mkdir()
    for name, script in {"crontab": CRONTAB, "systemctl": '#!/bin/sh\necho "$@" >> "$0.calls"\n'}.items():
        (folder / name).write_text(script)
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("FED_HOME", str(tmp_path / "Ann's 100% home"))
    return folder


def install(*words):
    return command("fed", "schedule", "install", *words)


def test_cron_gets_one_line_and_keeps_the_others(programs):
    table = programs / "crontab.table"
    assert install().returncode == 0
    table.write_text("0 1 * * * backup\n" + table.read_text())
    install()
    assert table.read_text() == "0 1 * * * backup\n" + install("--print").stdout
    install("--remove")
    assert table.read_text() == "0 1 * * * backup\n"


def test_a_crontab_that_cannot_be_read_is_left_alone(programs):
    (programs / "crontab").write_text(CRONTAB.replace("no crontab for ann", "Permission denied"))
    assert (install().returncode, (programs / "crontab.table").exists()) == (1, False)


def test_the_line_runs_what_is_due_without_the_users_environment(team):
    team.add()
    assert "NORTH_TOKEN, SOUTH_TOKEN" in install().stderr
    line = install("--print").stdout.split(" ", 5)[5]
    assert "%" not in line.replace("\\%", "")
    subprocess.run(["/bin/sh", "-c", line.replace("\\%", "%")], env=team.north.env | team.south.env, check=True)
    assert team.statuses() == [["ok", "ok"]] and "weekly: run" in timers.log_file().read_text()


def test_systemd_gets_a_timer_and_loses_it_again(programs, tmp_path):
    (programs / "crontab").unlink()
    assert install().returncode == 0
    service, timer = sorted((tmp_path / "config/systemd/user").iterdir())
    assert "Ann's 100%% home\"" in service.read_text()
    assert (programs / "systemctl.calls").read_text().endswith(f"--user enable --now {timer.name}\n")
    install("--remove")
    assert not service.exists() and not timer.exists()
