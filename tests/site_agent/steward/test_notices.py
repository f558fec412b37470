"""The steward is told of what waits."""

import pytest

from site_agent.config import load_config
from site_agent.health import notices
from site_agent.privacy.allowance import Allowances
from site_agent.steward.ledger import Ledger
from site_agent.steward.notifier import Notifier
from specs.errors import InvalidInput
from tests.network import count_of, until
from tests.receivers import PASSWORD
from tests.steward import configure

NOON = 1_800_000_000


@pytest.fixture
def hooked(west, webhook, monkeypatch):
    monkeypatch.setenv("HOOK", webhook.url)
    configure(west, notices={"webhook": "env:HOOK"})
    return webhook


def hold(folder, *ids):
    ledger = Ledger(folder)
    with ledger.transaction():
        for one in ids:
            ledger.accept("ann", one, "digest", spec="{}")
            ledger.move(ledger.find("ann", one), "held_before_run")


def test_a_held_study_is_told_without_the_requesters_words(west, send, hooked):
    reply = send(count_of().replace(title="OWN words"), "OWN-id", precision="precise", schedule="OWN schedule")
    assert reply["status"] == "held"
    (text,) = until(lambda: hooked.posts)
    assert text.startswith("Site west: 1 study waits for the steward\n\nStudy 1 waits to run, from (local)\n")
    assert "OWN" not in text and "diabetes" not in text


def test_a_webhook_that_hangs_holds_up_no_study(west, send, hooked, monkeypatch):
    monkeypatch.setattr("site_agent.steward.notifier._PARTING_SECONDS", 0)
    hooked.open.clear()
    assert send(count_of(), "waits", precision="precise")["status"] == "held"
    assert hooked.reached.wait(30)
    assert send(count_of(), "runs", precision="noisy")["status"] == "ok" and not hooked.posts


def test_a_flood_is_gathered_and_nothing_is_told_twice(west, hooked):
    hold(west, "first")
    for second in range(0, 900, 30):
        Notifier(west).tell(NOON + second)
        hold(west, f"at-{second}")
    assert len(hooked.posts) == 1
    for later in (900, 9000):
        Notifier(west).tell(NOON + later)
    assert len(hooked.posts) == 2
    assert "31 studies wait" in hooked.posts[1] and "and 21 earlier ones" in hooked.posts[1]


def test_a_failure_is_logged_shown_and_tried_again_ever_less_often(west, hooked, caplog):
    hold(west, "first")
    hooked.status, tries = 503, []
    for second in (0, 59, 60, 179, 180):
        Notifier(west).tell(NOON + second)
        tries.append(len(hooked.keys))
    assert tries == [1, 1, 2, 2, 3] and len(set(hooked.keys)) == 1
    assert "status 503" in caplog.text and "SECRETPATH" not in caplog.text
    assert [(check.level, "503" in check.finding) for check in notices(west)] == [("warning", True)]
    hooked.status = 200
    Notifier(west).tell(NOON + 420)
    assert len(hooked.posts) == 1 and [check.level for check in notices(west)] == ["ok"]


def test_a_suspension_is_mailed_though_the_webhooks_secret_is_missing(west, mail, monkeypatch):
    monkeypatch.setenv("MAIL", PASSWORD)
    server = {"smtp": f"smtp://agent@127.0.0.1:{mail.port}", "smtp_password": "env:MAIL"}
    configure(west, notices={"webhook": "env:UNSET_HOOK", "emails": ["sam@example.org"], **server})
    allowances = Allowances(west)
    with allowances.transaction():
        allowances.reserve("ann", "stopped", 0.02)
    allowances.suspend("ann", "stopped")
    Notifier(west).tell(NOON)
    (message,) = mail.messages
    assert (message["To"], message["Subject"]) == ("sam@example.org", "Site west: 1 requester is suspended")
    assert "ann can get no answers" in message.get_content() and mail.logins == ["agent"]
    assert "notices.webhook names is missing" in next(notices(west)).finding


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"webhook": "https://hooks.example.org/SECRET"}, 'write "env:NAME"'),
        ({"emails": ["sam@example.org"]}, "notices.emails needs a mail server"),
        ({"emails": ["sam@example.org"], "smtp": "smtp://a:SECRET@mail"}, "notices.smtp holds a password"),
        ({"emails": ["sam@example.org\nBcc: x"], "smtp": "mail"}, "is no e-mail address"),
    ],
)
def test_a_setting_that_cannot_work_is_named(west, settings, told):
    configure(west, notices=settings)
    with pytest.raises(InvalidInput, match=told) as raised:
        load_config(west)
    assert "SECRET" not in str(raised.value)
