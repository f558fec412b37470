import csv
import hashlib
import io

import pytest

from site_agent.steward.audit import AUDIT_FILE, AuditLog, verify
from specs.protocol.cells import Cell, to_arrow
from specs.protocol.counts import Bounds
from tests.commands import command


@pytest.fixture
def log(tmp_path):
    audit = AuditLog(tmp_path)
    audit.write("accepted", requester="ann", study_id="r1", spec={"title": ' =HYPERLINK("x")\x1b[2J'})
    audit.write_release(b"cells", requester="ann", study_id="r1")
    audit.write("login_failed")
    audit.write("refused", requester="bo", study_id="r2", by="sam", reason="No")
    return tmp_path / AUDIT_FILE


@pytest.mark.parametrize("n", range(4))
def test_any_line_that_is_edited_removed_or_moved_shows(log, n):
    lines = log.read_bytes().splitlines(keepends=True)
    head, others = verify(log.parent).head, lines[:n] + lines[n + 1 :]
    edits = [lines[n].replace(b'"event": "', b'"event": "un'), lines[n].replace(b'n": 2', b'n": 1'), b"gone\n"]
    moved = [*others, lines[n]] if n < 3 else [lines[n], *others]
    for changed in [*([*lines[:n], edit, *lines[n + 1 :]] for edit in edits), moved]:
        log.write_bytes(b"".join(changed))
        assert verify(log.parent).fault
    log.write_bytes(b"".join(others))
    assert bool(verify(log.parent).fault) == (n < 3)
    assert verify(log.parent, head).fault


def test_a_line_torn_by_a_power_cut_is_told_from_an_edit(log):
    head = verify(log.parent).head
    log.write_bytes(log.read_bytes() + b'{"version": 2, "ti')
    AuditLog(log.parent).write("login_failed")
    verdict = verify(log.parent, head)
    assert (verdict.fault, verdict.lines, verdict.torn) == (None, 6, 1)


def test_the_command_lists_exports_and_verifies(log):
    def audit(*options):
        return command("site-agent", "audit", log.parent, *options)

    lines = log.read_text().splitlines()
    listed = audit("--requester", "ann").stdout
    assert len(listed.splitlines()) == 2 and "5 bytes" in listed and "\x1b" not in listed
    assert audit("--event", "refused", "--since", "2020-01-01", "--format", "jsonl").stdout == lines[3] + "\n"
    rows = list(csv.DictReader(io.StringIO(audit("--format", "csv").stdout)))
    assert [one["note"] for one in rows] == ['\' =HYPERLINK("x")[2J', "5 bytes", "", "No"]
    assert hashlib.sha256(lines[3].encode()).hexdigest() in audit("--verify").stdout
    assert audit("--head", "mistyped").returncode == 2
    AuditLog(log.parent).write_release(to_arrow([Cell("count", "members", {"sex": "male"}, Bounds(0, 10))]))
    cells = audit("--event", "released", "--format", "cells").stdout.splitlines()
    assert "cannot be read" in cells[1] and cells[3] == "    count, members, sex male: 0 to 10 persons"
    log.write_text("\n".join(lines[1:]) + "\n")
    assert audit("--verify").returncode == 1
