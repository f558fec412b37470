import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedcli.runs.database import database_file
from fedcli.schedules import outbox
from fedcli.schedules.alerts import Watched, news
from fedcli.schedules.book import Alerting
from fedcli.schedules.history import PastRun
from fedcli.schedules.measures import Figure, Measure, least_change
from specs.errors import InvalidInput
from tests.commands import command
from tests.fedcli.schedules.team import SPEC, SUNDAY
from tests.receivers import PASSWORD


def figure(low, high):
    return Figure(f"{low}–{high}", (low + high) / 2, low, high)


def told(*runs, **alerting):
    """The news after each run. A run has each site's bounds, or None where it was down."""
    watched, entries, found = Watched(), [], []
    for number, run in enumerate(runs, 1):
        up = {site: bounds for site, bounds in zip("ab", run, strict=True) if bounds}
        up["pooled"] = tuple(map(sum, zip(*up.values(), strict=True)))
        measure = Measure("persons", "count", {site: figure(*bounds) for site, bounds in up.items()})
        statuses = {site: "ok" if site in up else "unreachable" for site in "ab"}
        entries.append(PastRun(number, str(number), SUNDAY, SUNDAY, 0, statuses, [measure]))
        found.append(list(news(watched, entries, Alerting(**alerting))))
    return found


@given(st.lists(st.integers(0, 30), min_size=4, max_size=4))
def test_the_change_is_the_smallest_that_the_true_counts_can_have_made(ends):
    (a, b), (c, d) = sorted(ends[:2]), sorted(ends[2:])
    possible = [after - before for before in range(a, b + 1) for after in range(c, d + 1)]
    assert least_change(figure(a, b), figure(c, d)) == min(possible, key=abs)


def test_a_step_to_the_next_range_is_no_news_but_a_slow_drift_is():
    hidden = (0, 10)
    assert told(
        ((31, 35), hidden), ((36, 40), hidden), ((31, 35), (11, 15)), ((36, 40), hidden), ((41, 45), hidden)
    ) == [
        *[[]] * 4,
        ["a: persons rose by at least 6, from 31–35 to 41–45."],
    ]


def test_an_exact_count_moves_by_one_unless_more_is_asked_for():
    runs = ((7, 7), (1, 1)), ((6, 6), (1, 1))
    assert told(*runs)[1] == ["a: persons fell by 1, from 7–7 to 6–6."]
    assert told(*runs, min_change=2)[1] == []


def test_a_refusal_is_told_with_its_reason():
    entry = PastRun(1, "1", SUNDAY, SUNDAY, 0, {"a": "refused"}, [], refusals={"a": "It needs an upgrade."})
    (line,) = news(Watched(), [entry], Alerting())
    assert line == "a is not answering (refused). Its figures are unknown, not 0. It needs an upgrade."


def test_a_target_is_passed_only_when_that_is_certain_and_never_lost_to_a_missing_site():
    a = (51, 55)
    found = told((a, (46, 50)), (a, (51, 55)), (a, None), (a, (46, 50)), (a, (31, 35)), target=100, min_change=99)
    assert found == [
        [],
        ["The target of 100 is reached: 102–110 persons at 2 of 2 sites."],
        ["b has stopped answering (unreachable). Its figures are unknown, not 0."],
        ["b answers again."],
        ["The total is below the target of 100 again: 82–90 persons at 2 of 2 sites."],
    ]


def test_refreshed_files_and_an_outage_reach_the_webhook_and_the_mailbox_once(team, webhook, mail):
    team.add(webhook=webhook.url, emails=["team@example.org"], smtp=f"127.0.0.1:{mail.port}", target=80)
    team.after(days=1)
    team.refresh(team.north, 58)
    team.after(weeks=1)
    team.down(team.north)
    team.after(weeks=1)
    team.after(minutes=5)
    assert [post.splitlines()[1:-1] for post in webhook.posts] == [
        [
            "north: persons rose by at least 21, from 31–35 to 56–60.",
            "The target of 80 is reached: 87–95 persons at 2 of 2 sites.",
        ],
        ["north has stopped answering (unreachable). Its figures are unknown, not 0."],
    ]
    assert [one.get_content().splitlines() for one in mail.messages] == [post.splitlines() for post in webhook.posts]


@pytest.mark.parametrize(("enrolling", "reached"), [(0.5, True), (0.25, False)])
def test_a_trials_target_allows_for_those_who_would_not_enrol(team, enrolling, reached):
    team.spec.write_text(SPEC.replace("kind: count", f"kind: feasibility, target: 30, enrolling: {enrolling}"))
    team.add()
    assert team.news(days=1) == ["The target of 60 is reached: 62–70 eligible patients at 2 of 2 sites."] * reached


def test_a_failed_alert_waits_even_while_paused_and_no_secret_is_shown(team, webhook, mail, monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    monkeypatch.setenv("MAIL_SECRET", "WRONGSECRET")
    server = f"smtp://ann%40example.org@127.0.0.1:{mail.port}"
    team.add(webhook=webhook.url, emails=["team@example.org"], smtp=server, smtp_password="env:MAIL_SECRET", target=1)
    webhook.status = 500
    (turn,) = team.after(days=1)
    assert ["status 500" in turn.unsent[0], "refused the login" in turn.unsent[1]] == [True, True]
    listed = [command("fed", "schedule", "list", "--format", form).stdout for form in ("table", "json")]
    assert "Alerts not yet sent: 2" in listed[0]
    shown = "".join([*turn.unsent, *listed, caplog.text, database_file().read_text("latin-1")])
    assert "SECRETPATH" not in shown and "WRONGSECRET" not in shown
    assert (database_file().parent / "schedules/weekly.webhook").stat().st_mode & 0o077 == 0
    command("fed", "schedule", "pause", "weekly")
    webhook.status = 200
    monkeypatch.setenv("MAIL_SECRET", PASSWORD)
    team.after(weeks=1)
    team.after(minutes=5)
    assert (len(team.runs()), len(webhook.posts), len(mail.messages)) == (1, 1, 1)
    assert webhook.keys == webhook.keys[:1] * 2 and mail.logins[-1] == "ann@example.org"


def test_what_waited_for_a_mistyped_address_goes_to_the_corrected_one(team, mail):
    settings = {"smtp": f"127.0.0.1:{mail.port}", "target": 1}
    team.add(emails=["typo@example.org"], **settings)
    team.after(days=1)
    team.add(emails=["team@example.org"], replacing=True, **settings)
    team.after(minutes=5)
    assert ([one["To"] for one in mail.messages], outbox.waiting("weekly")) == (["team@example.org"], [])


def test_text_stays_text_in_slack_and_in_mail_headers(team, webhook, mail):
    title = "<!channel> & Sjögren =?utf-8?q?=0D=0ABcc:_other@example.org?="
    team.spec.write_text(SPEC.replace("title: Diabetes", f'title: "{title}"'), encoding="utf-8")
    team.add(webhook=webhook.url, emails=["team@example.org"], smtp=f"127.0.0.1:{mail.port}", target=1)
    team.after(days=1)
    assert "&lt;!channel&gt; &amp; Sjögren" in webhook.posts[0]
    (message,) = mail.messages
    assert (message["Bcc"], message["Subject"]) == (None, f"fed schedule 'weekly': {title.replace('=?', '= ?')}")


@pytest.mark.parametrize(
    "alerting",
    [
        {"webhook": "hooks/SECRET"},
        {"webhook": "env:SECRET_THAT_IS_UNSET"},
        {"emails": ["a@example.org\nBcc: b@example.org"], "smtp": "localhost"},
        {"emails": ["a@example.org"]},
        {"emails": ["a@example.org"], "smtp": "smtp://ann:SECRET@localhost"},
        {"emails": ["a@example.org"], "smtp": "smtp://ann@localhost", "smtp_password": "SECRET"},
    ],
)
def test_bad_settings_are_refused_without_repeating_a_secret(team, alerting):
    with pytest.raises(InvalidInput) as refused:
        team.add(**alerting)
    assert "SECRET" not in str(refused.value)
