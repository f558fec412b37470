"""Sends an alert by webhook or e-mail. No message repeats a URL, a password or what a server or library said."""

import logging
import re
from contextlib import closing, suppress
from dataclasses import replace
from urllib.parse import SplitResult, unquote, urlsplit

from fedcli.schedules.book import Alerting, own_file
from specs.errors import FedError, InvalidInput
from specs.support.files import write_whole
from specs.support.secrets import INDIRECT, anchored, secret_at

WEBHOOK = "the webhook"
_SECONDS = 20
_ADDRESS = re.compile(r"[\w+'=%-]+(\.[\w+'=%-]+)*@[\w-]+(\.[\w-]+)*", re.ASCII)


def recipients(alerting: Alerting) -> list[str]:
    return [WEBHOOK] * bool(alerting.webhook) + list(dict.fromkeys(alerting.emails))


def check(alerting: Alerting) -> None:
    if alerting.webhook is not None:
        _webhook(alerting.webhook)
    for address in [*alerting.emails, *filter(None, [alerting.sender])]:
        if not _ADDRESS.fullmatch(address):
            raise InvalidInput(f"'{address[:80]}' is no e-mail address.", "Give each alone, as name@example.org.")
    if not alerting.emails:
        if alerting.smtp or alerting.smtp_password or alerting.sender:
            raise InvalidInput("There are mail settings, and nobody to write to.", "Add --email ADDRESS.")
    elif bool(_server(alerting.smtp).username) != bool(alerting.smtp_password):
        raise InvalidInput(
            "A mail login needs both a user and a password.", "Give --smtp smtp://USER@HOST and --smtp-password."
        )
    elif alerting.smtp_password:
        if not alerting.smtp_password.startswith(INDIRECT):
            raise InvalidInput("--smtp-password takes the place of the password.", "Write env:NAME or file:PATH.")
        secret_at(alerting.smtp_password, "--smtp-password")


def without_secrets(name: str, alerting: Alerting) -> Alerting:
    """The settings as they are stored: a webhook's URL moves to a file for its owner alone, and paths are absolute."""
    if (webhook := alerting.webhook) and not webhook.startswith(INDIRECT):
        write_whole(file := own_file(name, "webhook"), webhook)
        webhook = f"file:{file}"
    elif anchored(webhook) != f"file:{own_file(name, 'webhook')}":
        own_file(name, "webhook").unlink(missing_ok=True)
    return replace(alerting, webhook=anchored(webhook), smtp_password=anchored(alerting.smtp_password))


def send(alerting: Alerting, recipient: str, key: str, text: str) -> None:
    """Sends one alert. `key` stays the same if it is sent again, so that a receiver can spot the repeat."""
    if recipient == WEBHOOK:
        _post(_webhook(alerting.webhook or ""), key, text)
    else:
        _mail(alerting, recipient, key, text)


def _webhook(place: str) -> SplitResult:
    from specs.protocol.wire.addresses import split

    parts = split(secret_at(place, "--webhook"), "The webhook", "https://HOST/PATH, or env:NAME or file:PATH")
    if not parts.scheme.startswith("http"):
        raise InvalidInput("The webhook must start with https://.", "Copy its address again.")
    return parts


def _server(url: str | None) -> SplitResult:
    with suppress(ValueError):
        parts = urlsplit(url if url and "://" in url else f"smtp://{url or ''}")
        if parts.password is not None:
            raise InvalidInput("--smtp holds a password.", "Give it apart: --smtp-password env:NAME or file:PATH.")
        if parts.scheme in ("smtp", "smtps") and parts.hostname and parts.port != 0 and not parts.path.strip("/"):
            return parts
    raise InvalidInput("--email needs a mail server.", "Give --smtp smtp://[USER@]HOST[:PORT], or smtps:// for TLS.")


def _post(url: SplitResult, key: str, text: str) -> None:
    import html

    import httpx2

    from specs.protocol.wire.addresses import is_loopback

    logging.getLogger("httpx2").setLevel(logging.WARNING)  # it would log the URL
    body = {"text": html.escape(text, quote=False), "mrkdwn": False}  # Slack reads <…> as a mention or a link
    remote = not is_loopback(url.hostname or "")
    try:
        reply = httpx2.post(
            url.geturl(), json=body, headers={"Idempotency-Key": key}, timeout=_SECONDS, trust_env=remote
        )
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError) as error:
        raise FedError(f"It could not be reached ({type(error).__name__}).") from None
    if not reply.is_success:
        raise FedError(f"It answered with status {reply.status_code}.")


def _mail(alerting: Alerting, recipient: str, key: str, text: str) -> None:
    import smtplib
    import ssl
    from email.message import EmailMessage
    from email.utils import formatdate

    from specs.protocol.wire.addresses import is_loopback

    server, sender = _server(alerting.smtp), alerting.sender or alerting.emails[0]
    host, tls = server.hostname or "", ssl.create_default_context()
    message = EmailMessage()
    message["From"], message["To"] = sender, recipient
    message["Subject"] = text.splitlines()[0][:150].replace("=?", "= ?")  # which would be decoded, to line breaks too
    message["Date"], message["Message-ID"] = formatdate(), f"<{key}@{sender.partition('@')[2]}>"
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(text, cte="quoted-printable")
    try:
        with closing(
            smtplib.SMTP_SSL(host, server.port or 465, timeout=_SECONDS, context=tls)
            if server.scheme == "smtps"
            else smtplib.SMTP(host, server.port or (587 if server.username else 25), timeout=_SECONDS)
        ) as smtp:
            smtp.ehlo()
            offered, login = smtp.has_extn("starttls"), bool(server.username)
            # A mail server on this machine seldom has a certificate that can be checked.
            if server.scheme == "smtp" and ((offered and login) if is_loopback(host) else (offered or login)):
                smtp.starttls(context=tls)
            if server.username:
                smtp.login(unquote(server.username), secret_at(alerting.smtp_password or "", "--smtp-password"))
            smtp.send_message(message)
            with suppress(OSError):  # it has been taken, and must not be sent again
                smtp.quit()
    except smtplib.SMTPResponseException as error:
        what = "the login" if isinstance(error, smtplib.SMTPAuthenticationError) else "it"
        raise FedError(f"The mail server refused {what}, with code {error.smtp_code}.") from None
    except (OSError, ValueError) as error:
        raise FedError(f"The mail server did not take it ({type(error).__name__}).") from None
