"""When a cron line next falls due. Times are compared in UTC, where no hour is skipped or comes twice."""

from collections.abc import Callable
from datetime import UTC, datetime
from difflib import get_close_matches
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from specs.errors import InvalidInput

Clock = Callable[[], datetime]

_SHORT = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}
_FORM = 'Give minute, hour, day, month and weekday, in quotes: --cron "0 6 * * 1" is 06:00 on Mondays.'


def system_clock() -> datetime:
    return datetime.now(UTC)


def next_due(cron: str, zone: str, after: datetime) -> datetime:
    line = _SHORT.get(cron.strip().lower(), cron)
    try:
        if len(line.split()) != 5:
            raise CronSimError("it needs five fields")
        times = (time.astimezone(UTC) for time in CronSim(line, after.astimezone(ZoneInfo(zone))))
        due = next((time for time in times if time > after), None)
    except (CronSimError, ValueError) as error:
        raise InvalidInput(f"'{cron[:80]}' is no cron line: {str(error).lower()}.", _FORM) from None
    if due is None:
        raise InvalidInput(f"The cron line '{cron[:80]}' names no day that will come.", _FORM)
    return due


def zone_named(name: str | None) -> str:
    """The time zone's proper name, or without a name, that of this machine's zone."""
    if name is None:
        from tzlocal import get_localzone_name

        try:
            name = get_localzone_name() or "UTC"
        except (LookupError, ValueError, OSError):
            raise InvalidInput("This machine's time zone has no name.", "Give one: --timezone Europe/London") from None
    zones = {zone.lower(): zone for zone in available_timezones()}
    if name.lower() not in zones:
        near = get_close_matches(name.lower(), zones, 1)
        example = zones[near[0]] if near else "Europe/London"
        raise InvalidInput(f"'{name[:80]}' is no time zone.", f"Write it as in: --timezone {example}")
    return zones[name.lower()]


def local(time: datetime, zone: str) -> str:
    return f"{time.astimezone(ZoneInfo(zone)):%Y-%m-%d %H:%M}"
