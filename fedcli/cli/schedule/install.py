"""`fed schedule install`."""

from typing import Annotated, Literal

import typer

from specs.errors import InvalidInput
from specs.support.terminal import remark


def install(
    timer: Annotated[
        Literal["cron", "systemd"] | None, typer.Option("--with", help="By default cron, if it is installed.")
    ] = None,
    only_print: Annotated[bool, typer.Option("--print", help="Print the entry, and change nothing.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take the entry out again.")] = False,
) -> None:
    """Have cron or systemd run what is due, every five minutes.

    \b
    Examples:
      fed schedule install --print
      fed schedule install --with systemd
    """
    import shutil

    from fedcli.schedules import timers

    if only_print and remove:
        raise InvalidInput("Both --print and --remove were given.", "Choose one.")
    timer = timer or ("systemd" if shutil.which("systemctl") and not shutil.which("crontab") else "cron")
    if only_print and timer == "cron":
        print(timers.cron_line())
    elif only_print:
        print("\n".join(f"# {path}\n{text}" for path, text in timers.systemd_units().items()), end="")
    elif timer == "cron":
        timers.install_cron(remove)
        done = f"It is in your crontab, and logs to {timers.log_file()}."
        remark("It is no longer in your crontab." if remove else done)
    else:
        timers.install_systemd(remove)
        done = "The timer is on. `loginctl enable-linger` keeps it on while you are logged out."
        remark("The timer is removed." if remove else done)
    if not remove and (needed := timers.variables_needed()):
        mend = "Keep those secrets in files instead: token_file in the sites file, or file:PATH for an alert."
        remark(f"Warning: {timer} will not have your shell's {', '.join(needed)}. {mend}")
