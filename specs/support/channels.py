"""Sends a text by webhook or e-mail. No error repeats a URL, a password or what a server or library said."""

import logging
import re
from contextlib import closing, suppress
from dataclasses import dataclass, field
from urllib.parse import SplitResult, unquote, urlsplit

from specs.errors import FedError, InvalidInput
from specs.support.secrets import INDIRECT, secret_at
from specs.support.urls import is_loopback, split

WEBHOOK = "the webhook"
_SECONDS = 20
_ADDRESS = re.compile(r"[\w+'=%-]+(\.[\w+'=%-]+)*@[\w-]+(\.[\w-]+)*", re.ASCII)


@dataclass(frozen=True)
class Channels:
    """Where texts go. It holds no secret, only where each is found: `env:NAME` or `file:PATH`."""

    webhook: str | None = None
    emails: list[str] = field(default_factory=list)
    smtp: str | None = None
    smtp_password: str | None = None
    sender: str | None = None

    def called(self, setting: str) -> str:
        """What the user knows one of these fields as, for an error."""
        return "--email" if setting == "emails" else f"--{setting.replace('_', '-')}"

    @property
    def recipients(self) -> list[str]:
        return [WEBHOOK] * bool(self.webhook) + list(dict.fromkeys(self.emails))

    def check(self, secrets: bool = True) -> None:
        """Raises InvalidInput for a setting that cannot work. Without `secrets`, none of those is looked up."""
        emails, smtp, password = map(self.called, ("emails", "smtp", "smtp_password"))
        if self.webhook is not None and secrets:
            _webhook(self)
        for address in [*self.emails, *filter(None, [self.sender])]:
            if not _ADDRESS.fullmatch(address):
                raise InvalidInput(f"'{address[:80]}' is no e-mail address.", "Give each alone, as name@example.org.")
        if not self.emails:
            if self.smtp or self.smtp_password or self.sender:
                raise InvalidInput("There are mail settings, and nobody to write to.", f"Add {emails} ADDRESS.")
        elif bool(_server(self).username) != bool(self.smtp_password):
            raise InvalidInput(
                "A mail login needs both a user and a password.", f"Give {smtp} smtp://USER@HOST and {password}."
            )
        elif self.smtp_password and not self.smtp_password.startswith(INDIRECT):
            raise InvalidInput(f"{password} takes the place of the password.", "Write env:NAME or file:PATH.")
        elif self.smtp_password and secrets:
            _password(self)

    def send(self, recipient: str, key: str, text: str) -> None:
        """The first line is a mail's subject. `key` stays the same in a repeat, so that a receiver can spot one."""
        if recipient == WEBHOOK:
            _post(_webhook(self), key, text)
        else:
            _mail(self, recipient, key, text)


def _webhook(channels: Channels) -> SplitResult:
    url = secret_at(channels.webhook or "", channels.called("webhook"))
    parts = split(url, "The webhook", "https://HOST/PATH, or env:NAME or file:PATH")
    if not parts.scheme.startswith("http"):
        raise InvalidInput("The webhook must start with https://.", "Copy its address again.")
    return parts


def _password(channels: Channels) -> str:
    return secret_at(channels.smtp_password or "", channels.called("smtp_password"))


def _server(channels: Channels) -> SplitResult:
    url, (emails, smtp, password) = channels.smtp, map(channels.called, ("emails", "smtp", "smtp_password"))
    with suppress(ValueError):
        parts = urlsplit(url if url and "://" in url else f"smtp://{url or ''}")
        if parts.password is not None:
            raise InvalidInput(f"{smtp} holds a password.", f"Give it apart: {password} env:NAME.")
        if parts.scheme in ("smtp", "smtps") and parts.hostname and parts.port != 0 and not parts.path.strip("/"):
            return parts
    raise InvalidInput(f"{emails} needs a mail server.", f"Give {smtp} smtp://[USER@]HOST[:PORT], or smtps:// for TLS.")


def _post(url: SplitResult, key: str, text: str) -> None:
    import html

    import httpx2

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


def _mail(channels: Channels, recipient: str, key: str, text: str) -> None:
    import smtplib
    import ssl
    from email.message import EmailMessage
    from email.utils import formatdate

    server, sender = _server(channels), channels.sender or channels.emails[0]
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
                smtp.login(unquote(server.username), _password(channels))
            smtp.send_message(message)
            with suppress(OSError):  # it has been taken, and must not be sent again
                smtp.quit()
    except smtplib.SMTPResponseException as error:
        what = "the login" if isinstance(error, smtplib.SMTPAuthenticationError) else "it"
        raise FedError(f"The mail server refused {what}, with code {error.smtp_code}.") from None
    except (OSError, ValueError) as error:
        raise FedError(f"The mail server did not take it ({type(error).__name__}).") from None
