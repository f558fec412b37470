from datetime import UTC, datetime

import pytest

from fedcli.schedules.timing import next_due, zone_named
from specs.errors import InvalidInput


def times(cron, zone, after, count):
    time, found = datetime.fromisoformat(after).replace(tzinfo=UTC), []
    for _ in range(count):
        time = next_due(cron, zone, time)
        found.append(f"{time:%m-%d %H:%M}")
    return found


# New York's clocks went from 02:00 to 03:00 on 10 March 2024, and from 02:00 to 01:00 on 3 November.
@pytest.mark.parametrize(
    ("cron", "after", "in_utc"),
    [
        ("0 6 * * 1", "2024-03-01", ["03-04 11:00", "03-11 10:00"]),
        ("30 2 * * *", "2024-03-09", ["03-09 07:30", "03-10 07:00", "03-11 06:30"]),
        ("30 1 * * *", "2024-11-02", ["11-02 05:30", "11-03 05:30", "11-04 06:30"]),
        ("30 1 * * *", "2024-11-03 06:10", ["11-04 06:30"]),
        ("@hourly", "2024-11-03 04:30", ["11-03 05:00", "11-03 06:00", "11-03 07:00"]),
    ],
)
def test_a_skipped_or_repeated_hour_neither_loses_nor_doubles_a_run(cron, after, in_utc):
    assert times(cron, "America/New_York", after, len(in_utc)) == in_utc


@pytest.mark.parametrize("cron", ["", "weekly", "61 * * * *", "0 6 * *", "0 0 6 * * 1", "0 0 30 2 *", "*/0 * * * *"])
def test_a_bad_line_is_refused(cron):
    with pytest.raises(InvalidInput, match="cron line"):
        times(cron, "UTC", "2024-01-01", 1)


def test_a_zone_is_found_in_any_case_and_a_slip_gets_a_suggestion():
    assert zone_named("europe/paris") == "Europe/Paris"
    with pytest.raises(InvalidInput, match="Europe/Berlin"):
        zone_named("Europe/Berln")
