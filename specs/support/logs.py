"""A server's log, on stderr: one JSON object a line, or plain lines at a terminal.

An engine's error text can quote a patient row. It appears only under `exception`, so a log shipper can drop it.
"""

import datetime
import json
import logging
import sys

from specs.support.terminal import plain

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}


def configure(package: str | None = None) -> None:
    """What a call passes as `extra` becomes keys of its line.

    Only `package` logs more than warnings: a library's other lines can hold a request.
    """
    handler = logging.StreamHandler()
    handler.setFormatter(_Plain() if sys.stderr.isatty() else _Json())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    if package:
        logging.getLogger(package).setLevel(logging.INFO)
    logging.captureWarnings(True)


def _extra(record: logging.LogRecord) -> dict[str, object]:
    return {key: value for key, value in vars(record).items() if key not in _STANDARD}


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.datetime.fromtimestamp(record.created, datetime.UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": record.getMessage(),
            **_extra(record),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)


class _Plain(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        facts = "".join(f" {key}={value}" for key, value in _extra(record).items())
        lines = [f"{self.formatTime(record, '%H:%M:%S')} {record.levelname:<7} {record.getMessage()}{facts}"]
        if record.exc_info:
            lines += self.formatException(record.exc_info).split("\n")
        return "\n".join(map(plain, lines))
